"""The two methods that Kästner and Villmann (2011) propose."""

from vqlib.core.limits import check_number
from vqlib.core.rules import Product, Rule
from vqlib.models.base import estimator
from vqlib.models.label_learners import Balanced
from vqlib.models.loop_models import BatchOption, GasModel, MapModel


@estimator
class FuzzySupervised(Balanced):
    """Training ranks by D, the product (11) of both dissimilarities; prediction by d alone.

    Parameters
    ----------
    eps_label : float, default=1
        ε_δ, which keeps a prototype moving when its label is right. The report gives no values.
    eps_data : float, optional
        ε_d, which keeps a label moving when its prototype is in place. By default 0.05 times the
        mean d from a row to the mean row, so that the data's unit does not matter.

    Attributes
    ----------
    eps_data_ : float
    """

    eps_label: float = 1.0
    eps_data: float | None = None

    def _rule(self, mean_d: float, near_d: float) -> Rule:
        self.eps_data_ = check_number(
            "eps_data", 0.05 * mean_d if self.eps_data is None else self.eps_data
        )
        return Product(check_number("eps_label", self.eps_label, zero=False), self.eps_data_)


@estimator
class FSNG(FuzzySupervised, GasModel, BatchOption):
    """Fuzzy Supervised Neural Gas: eqs. (10) to (15) of Kästner and Villmann (2011).

    A sample prefers prototypes that are near and have its label; both their places and their
    labels descend one cost. `step="paper", relabel=False` is the method exactly as published.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> few = vqlib.hide_labels(y, keep=0.1, random_state=0)  # 15 labels
    >>> model = vqlib.FSNG(n_prototypes=16, random_state=0).fit(X, few)
    >>> model.score(X, y) > 0.85
    True
    """


@estimator
class FSSOM(FuzzySupervised, MapModel):
    """Fuzzy Supervised SOM: eqs. (33) and (34) of Kästner and Villmann (2011).

    FSNG's D on a Gaussian map with Heskes's winner. On a tree it joins the two papers.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> model = vqlib.FSSOM(vqlib.tree(2, 4), random_state=0).fit(X, y)
    >>> model.prototype_labels_.shape, model.score(X, y) > 0.9
    ((15, 3), True)
    """
