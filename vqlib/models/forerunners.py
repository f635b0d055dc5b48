"""The earlier ways to learn labels that Kästner and Villmann (2011) set FSNG against."""

from vqlib.core.limits import check_choice, check_number
from vqlib.core.neighborhoods import Neighborhood
from vqlib.core.rules import AddedLabelCost, Concatenated, Rule
from vqlib.core.schedules import Schedule, ScheduleLike
from vqlib.models.base import estimator
from vqlib.models.label_learners import Balanced, LabelLearner
from vqlib.models.loop_models import GasModel, MapModel, gas_layout


def _positive(name: str, given: float | None, default: float) -> float:
    return check_number(name, default if given is None else given, zero=False)


@estimator
class FuzzyLabeled(Balanced):
    """Training ranks by d, and a cost for wrong labels is added.

    Parameters
    ----------
    form : {"discrete", "continuous"}, default="discrete"
        Labels learn by the prototypes' own neighborhood, or by g = exp(−d/(2·sigma²)). Only in the
        continuous form do labels move prototypes: a wrong one pushes its prototype away.
    sigma : float, optional
        σ_g of the continuous form. By default σ_g² is a quarter of the typical d between
        neighbors: from a row to its second nearest starting prototype.
    label_weight : float, optional
        A factor on δ. The report has 1, which ties the balance to the data's unit. By default it is
        that same quarter; much more, and the continuous form pushes prototypes out of the data.
    """

    form: str = "discrete"
    sigma: float | None = None
    label_weight: float | None = None

    def _rule(self, mean_d: float, near_d: float) -> Rule:
        continuous = check_choice("form", self.form, ("discrete", "continuous")) == "continuous"
        reach = 2 * _positive("sigma", self.sigma, (near_d / 4) ** 0.5) ** 2
        return AddedLabelCost(
            _positive("label_weight", self.label_weight, near_d / 4), reach * continuous
        )


@estimator
class FLNG(FuzzyLabeled, GasModel):
    """Fuzzy Labeled Neural Gas: eqs. (7) to (9) of Kästner and Villmann (2011).

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> vqlib.FLNG(16, form="continuous", random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """


@estimator
class FLSOM(FuzzyLabeled, MapModel):
    """Fuzzy Labeled SOM: FLNG's label cost on a Gaussian map with Heskes's winner.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> vqlib.FLSOM(vqlib.grid(4, 4), random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """


@estimator
class LASSO(LabelLearner, MapModel):
    """Learning of associations by self-organization (no relation to the regression method).

    A Kohonen map, or a neural gas, on samples with their labels appended; recall is from the data
    part alone. See section 2.1.2 of Kästner and Villmann (2011).

    Parameters
    ----------
    n_prototypes : int, optional
        Give this in place of `topology` for a neural gas.
    lam : (start, end), number or function, optional
        The gas's neighborhood, as in `NeuralGas`.
    label_weight : float, optional
        A factor on δ. The report has 1, which ties the balance to the data's unit. By default it is
        the mean d from a row to the mean row.

    Examples
    --------
    >>> X, y = vqlib.datasets.load("iris")
    >>> vqlib.LASSO(n_prototypes=16, random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    n_prototypes: int | None = None
    lam: ScheduleLike | None = None
    label_weight: float | None = None

    def _layout(self, **_: bool) -> tuple[int, Neighborhood, Schedule]:
        if self.n_prototypes is None and self.lam is None:
            return super()._layout(heskes=False)
        if self.n_prototypes is None or self.topology is not None or self.radius is not None:
            raise ValueError(
                "Give LASSO topology and radius for a map, or n_prototypes and lam for a gas."
            )
        return gas_layout(self.n_prototypes, self.lam)

    def _rule(self, mean_d: float, near_d: float) -> Rule:
        return Concatenated(_positive("label_weight", self.label_weight, mean_d))
