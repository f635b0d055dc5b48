"""Is an update the gradient of its cost? Section 2.3 of Kästner and Villmann (2011), in numbers.

On a finite sample a tiny step changes no rank, so finite differences agree with any way of
ranking, right or wrong. The report's claim is about the places where ranks swap, so the cost is
integrated here over a continuous density, piece by piece between those places.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from vqlib import equations
from vqlib.core import Array
from vqlib.core.limits import check_choice, check_count, check_number
from vqlib.core.neighborhoods import ByRank, OnMap
from vqlib.core.rules import AddedLabelCost, Product, Pulls, Weigh

PARTS = ("prototypes", "labels")
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(16)  # exact for polynomials up to degree 31
REACH = 0.05  # 2σ_g² of continuous FLNG: g spans about the gap between four prototypes on [0, 1]
STEP = 1e-6  # of a central difference: small for its own error, and large for that of rounding
BETA_FACTOR = 105  # 1/B(3, 5), which makes v²(1 − v)⁴ a density
# The remainders are integrated on an even grid: a point for each width of the sigmoid, and these.
MORE_POINTS, MAX_POINTS = 1000, 300_000


class Points(NamedTuple):
    """Samples, their label vectors, and their weights in an integral."""

    V: Array
    C: Array
    weights: Array


Method = str | Callable[[Array, Array], Pulls]


@dataclass(frozen=True, eq=False)
class GradientCheck:
    """Prototypes and parameters at which an update is compared with the slope of its cost.

    Unless `points` are given, the data are two equally likely classes on [0, 1], with the
    densities Beta(3, 5) and Beta(5, 3). A `method` is one of `METHODS` or `CONTROLS`, or a function
    from d and δ to `vqlib.extend.Pulls`. Those named are the rules that `fit` runs.

    Parameters
    ----------
    W, Y : ndarray of shape (n_prototypes, n_features) and (n_prototypes, 2)
        The prototypes and their labels.
    gamma, eps_label, eps_data : float
        γ, ε_δ and ε_d of eq. (11).
    lam : float
        λ of the rank neighborhood; also σ of FSSOM, whose map is a chain.

    Examples
    --------
    >>> check = vqlib.experiments.GradientCheck.random(0)
    >>> check.errors("FSNG") < 1e-7  # for prototypes and for labels
    array([ True,  True])
    >>> check.errors("FSNG ranked by d") < 1e-7
    array([False,  True])
    """

    W: Array
    Y: Array
    gamma: float = 0.5
    eps_label: float = 0.3
    eps_data: float = 0.05
    lam: float = 1.0

    METHODS = ("FSNG", "FSSOM", "continuous FLNG")
    CONTROLS = (
        "discrete FLNG",
        "FSNG ranked by d",
        "FSSOM with Kohonen's winner",
        "(22) as printed",
        "(33), (34) as printed",
    )

    @classmethod
    def random(cls, seed: int) -> Self:
        """Four prototypes on [0, 1], their labels and all four parameters, drawn at random."""
        rng = np.random.RandomState(seed)
        W, share = rng.rand(2, 4, 1)
        # The two ε never meet: where they are equal, the misprint in (22) does no harm.
        parameters = rng.uniform([0.1, 0.2, 0.01, 0.5], [0.9, 1.0, 0.1, 2.0])
        return cls(W, np.hstack([share, 1 - share]), *parameters.tolist())

    @property
    def parameters(self) -> dict[str, float]:
        """The keywords of D in `vqlib.equations`."""
        return {"gamma": self.gamma, "eps_label": self.eps_label, "eps_data": self.eps_data}

    @property
    def kernel(self) -> Array:
        """FSSOM's neighborhoods, one row for each winner."""
        nodes = np.arange(len(self.W), dtype=float)
        return OnMap(abs(nodes[:, None] - nodes)).kernel(self.lam)

    @staticmethod
    def density(v: Array) -> Array:
        """P(v, class), with a row for each class."""
        return BETA_FACTOR / 2 * (v * (1 - v)) ** 2 * np.array([(1 - v) ** 2, v**2])

    def compare(self, V: Array, C: Array) -> tuple[Array, Array, Array]:
        """d, δ and D, each with a row for each sample and a column for each prototype."""
        d, delta = (((A[:, None] - B) ** 2).sum(axis=-1) for A, B in [(V, self.W), (C, self.Y)])
        return d, delta, equations.product_dissimilarity(d, delta, **self.parameters)

    def pulls(self, method: Method, V: Array, C: Array) -> Pulls:
        """What `method` makes of each sample. A control changes one thing in a correct rule."""
        d, delta, _ = self.compare(V, C)
        if callable(method):
            return method(d, delta)
        check_choice("method, unless a function,", method, RULES)
        return RULES[method](self, d, delta)

    def by_rank(self, D: Array) -> Array:
        """FSNG's neighborhood."""
        return ByRank()(D, self.lam)

    def by_heskes_winner(self, D: Array) -> Array:
        """FSSOM's neighborhood."""
        return self.kernel[equations.heskes_winner(D, self.kernel)]

    def quadrature(self) -> Points:
        """Gauss–Legendre nodes between all the places where a rank or a winner can change."""
        if self.W.shape[1:] != (1,) or self.Y.shape != (len(self.W), 2):
            raise ValueError("The density has one feature and two classes; for others give points.")
        pieces, (i, j) = [], np.triu_indices(len(self.W), 1)
        for label, c in enumerate(np.eye(2)):
            # All that competes is a parabola in v, so three values fix the difference of any two.
            d, delta, D = self.compare(np.array([[-1.0], [0.0], [1.0]]), np.tile(c, (3, 1)))
            added = (1 - self.gamma) * d + self.gamma * delta  # eq. (9)
            rivals = (d, D, added, equations.local_costs(D, self.kernel))
            left, middle, right = np.hstack([x[:, i] - x[:, j] for x in rivals])
            swaps = _roots((left + right) / 2 - middle, (right - left) / 2, middle)
            edges = np.unique([0, 1, *swaps[(swaps > 0) & (swaps < 1)]])
            half = np.diff(edges)[:, None] / 2
            v = (edges[:-1, None] + half * (1 + NODES)).ravel()
            weights = (half * NODE_WEIGHTS).ravel() * self.density(v)[label]
            pieces.append((v[:, None], np.tile(c, (len(v), 1)), weights))
        return Points(*map(np.concatenate, zip(*pieces, strict=True)))

    @staticmethod
    def sample(n: int, seed: int) -> Points:
        """`n` random samples from the density."""
        rng = np.random.RandomState(seed)
        label = rng.randint(2, size=n, dtype=np.int64)
        v = rng.beta(3 + 2 * label, 5 - 2 * label)
        return Points(v[:, None], np.eye(2)[label], np.full(n, 1 / n))

    @staticmethod
    def square(n: int) -> Points:
        """`n` points spread evenly over the unit square, with the fuzzy labels (1 − v₁, v₁)."""
        x = (np.arange(n) + 0.5) / n
        y = (np.arange(n) + 0.5) * (5**0.5 - 1) / 2 % 1  # the golden ratio leaves no gaps
        return Points(np.c_[x, y], np.c_[1 - x, x], np.full(n, 1 / n))

    def cost(self, method: Method, points: Points | None = None) -> float:
        """The cost E of `method`: eq. (10) for FSNG."""
        V, C, weights = points or self.quadrature()
        return float(np.sum(weights * self.pulls(method, V, C).cost.sum(axis=1)))

    def gradient(self, method: Method, points: Points | None = None) -> list[Array]:
        """What `method` takes for ∂E/∂W and ∂E/∂Y: minus its mean update."""
        points = points or self.quadrature()
        pulls = self.pulls(method, points.V, points.C)
        return self._chain_rule(points, pulls.data, 0 if pulls.label is None else pulls.label)

    def slope(self, cost: Callable[[Self], Any], step: float = STEP) -> list[Array]:
        """∂E/∂W and ∂E/∂Y by central differences of `cost`, a function of a `GradientCheck`.

        If that gives a list of costs, their slopes lie along a last axis.
        """
        check_number("step", step, zero=False)
        slopes = []
        for name, at in (("W", self.W), ("Y", self.Y)):
            nudges = step * np.eye(at.size).reshape(-1, *at.shape)
            up, down = (
                [cost(replace(self, **{name: at + sign * nudge})) for nudge in nudges]
                for sign in (1, -1)
            )
            rises = np.subtract(up, down)
            slopes.append(rises.reshape(at.shape + rises.shape[1:]) / (2 * step))
        return slopes

    def errors(self, method: Method, points: Points | None = None, step: float = STEP) -> Array:
        """‖gradient − slope‖ / ‖slope‖, for the prototypes and for the labels."""
        return self._errors([method], points, step)[0]

    def _errors(self, methods: Sequence[Method], points: Points | None, step: float) -> Array:
        """A row for each method. They share the quadratures, which take most of the time."""

        def costs(moved: Self) -> list[float]:
            shared = points or moved.quadrature()
            return [moved.cost(method, shared) for method in methods]

        by_W, by_Y = self.slope(costs, step)
        errors, norm = [], np.linalg.norm
        for k, method in enumerate(methods):
            pairs = zip(self.gradient(method, points), (by_W[..., k], by_Y[..., k]), strict=True)
            errors.append([norm(a - b) and norm(a - b) / norm(b) for a, b in pairs])
        return np.array(errors)

    def remainders(self, tau: float, ranked_by: str = "D") -> tuple[list[Array], list[Array]]:
        """R₁ and R₂ of section 2.3, each for W and for Y, with Θ a sigmoid of width `tau`."""
        widths = round(1 / check_number("tau", tau, zero=False))
        n = check_count("1/tau", widths, 0, MAX_POINTS) + MORE_POINTS
        v = (np.arange(n) + 0.5) / n
        points = Points(np.r_[v, v][:, None], np.eye(2).repeat(n, 0), self.density(v).ravel() / n)
        d, delta, D = self.compare(points.V, points.C)
        if check_choice("ranked_by", ranked_by, ("D", "d")) == "D":
            ranked, factors = D, equations.product_derivatives(d, delta, **self.parameters)
        else:
            ranked, factors = d, (1, 0)
        # Entry [j, l] is Θ(Δ_jl). A prototype does not race against itself: l = j is left out.
        Theta = expit((ranked[:, :, None] - ranked[:, None]) / tau) * (1 - np.eye(len(self.W)))
        theta = Theta * (1 - Theta) / tau
        h_prime = -equations.rank_neighborhood(Theta.sum(axis=2), self.lam) / self.lam
        terms = (h_prime * D)[:, :, None] * theta
        own, others = terms.sum(axis=2), -terms.sum(axis=1)
        R1, R2 = (self._chain_rule(points, x * factors[0], x * factors[1]) for x in (own, others))
        return R1, R2

    def _chain_rule(self, points: Points, by_d: Array, by_delta: Array | float) -> list[Array]:
        """From derivatives by d and δ to the integrals of those by W and Y: eqs. (20) and (21)."""
        return [
            np.tensordot(points.weights, np.asarray(pull)[..., None] * -2 * (A[:, None] - B), 1)
            for pull, A, B in [(by_d, points.V, self.W), (by_delta, points.C, self.Y)]
        ]


def _product(check: GradientCheck, d: Array, delta: Array, neighborhood: Weigh) -> Pulls:
    return Product(check.eps_label, check.eps_data)(d, delta, neighborhood, check.gamma)


def _fsng(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    return _product(check, d, delta, check.by_rank)


def _fssom(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    return _product(check, d, delta, check.by_heskes_winner)


def _continuous_flng(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    return AddedLabelCost(label_weight=1, reach=REACH)(d, delta, check.by_rank, check.gamma)


def _discrete_flng(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    return AddedLabelCost(label_weight=1, reach=0)(d, delta, check.by_rank, check.gamma)


def _fsng_ranked_by_d(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    return _product(check, d, delta, lambda D: check.by_rank(d))


def _fssom_with_kohonens_winner(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    return _product(check, d, delta, lambda D: check.kernel[D.argmin(axis=-1)])


def _printed_22(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    """ε_δ in place of ε_d."""
    right = _fsng(check, d, delta)
    return right._replace(label=right.h * (check.gamma * ((1 - check.gamma) * d + check.eps_label)))


def _printed_33_and_34(check: GradientCheck, d: Array, delta: Array) -> Pulls:
    """A sum over all nodes in place of the winner's neighborhood."""
    summed = _product(check, d, delta, lambda D: check.kernel.sum(axis=1))
    return summed._replace(cost=_fssom(check, d, delta).cost)


RULES = {
    "FSNG": _fsng,
    "FSSOM": _fssom,
    "continuous FLNG": _continuous_flng,
    "discrete FLNG": _discrete_flng,
    "FSNG ranked by d": _fsng_ranked_by_d,
    "FSSOM with Kohonen's winner": _fssom_with_kohonens_winner,
    "(22) as printed": _printed_22,
    "(33), (34) as printed": _printed_33_and_34,
}


def _roots(a: Array, b: Array, c: Array) -> Array:
    """The roots of av² + bv + c, NaN if not real, in the form that stays exact as a goes to 0."""
    with np.errstate(all="ignore"):
        q = -(b + np.copysign(np.sqrt(b * b - 4 * a * c), b)) / 2
        return np.concatenate([q / a, c / q])


def gradient_errors(
    methods: Iterable[str], n_configurations: int = 100, *, n_samples: int | None = None
) -> pd.DataFrame:
    """How far each method's mean update is from the gradient of its cost, at random places.

    Parameters
    ----------
    methods : iterable of str
        From `GradientCheck.METHODS` and `GradientCheck.CONTROLS`.
    n_configurations : int, default=100
        Configuration i is `GradientCheck.random(i)`.
    n_samples : int, optional
        Average over a finite sample of this size, in place of the continuous density.

    Returns
    -------
    DataFrame
        The relative `error` for each `method`, `seed` and `part` (prototypes or labels).

    Examples
    --------
    >>> errors = vqlib.experiments.gradient_errors(["FSSOM"], 2)
    >>> len(errors), bool(errors.error.max() < 1e-7)
    (4, True)
    """
    methods, by_seed = list(methods), []
    for seed in range(check_count("n_configurations", n_configurations, 1)):
        check = GradientCheck.random(seed)
        points = None if n_samples is None else check.sample(n_samples, seed)
        by_seed.append(check._errors(methods, points, STEP))
    rows = [
        (method, seed, part, error)
        for k, method in enumerate(methods)
        for seed, errors in enumerate(by_seed)
        for part, error in zip(PARTS, errors[k], strict=True)
    ]
    return pd.DataFrame(rows, columns=["method", "seed", "part", "error"])
