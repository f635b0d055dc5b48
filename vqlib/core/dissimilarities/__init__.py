"""Dissimilarities between a sample and the prototypes, each a value and its gradient."""

from copy import deepcopy

from vqlib.core.dissimilarities.base import Dissimilarity, SquaredEuclidean
from vqlib.core.dissimilarities.divergences import (
    CauchySchwarz,
    GammaDivergence,
    ItakuraSaito,
    KullbackLeibler,
)
from vqlib.core.dissimilarities.norms import FunctionalLp, GaussianKernel, Manhattan, Sobolev
from vqlib.core.dissimilarities.relevances import (
    FunctionalRelevance,
    QuadraticForm,
    ScaledEuclidean,
)
from vqlib.core.limits import check_choice

__all__ = [
    "CauchySchwarz",
    "Dissimilarity",
    "FunctionalLp",
    "FunctionalRelevance",
    "GammaDivergence",
    "GaussianKernel",
    "ItakuraSaito",
    "KullbackLeibler",
    "Manhattan",
    "QuadraticForm",
    "ScaledEuclidean",
    "Sobolev",
    "SquaredEuclidean",
]

BY_NAME: dict[str, type[Dissimilarity]] = {
    "squared_euclidean": SquaredEuclidean,
    "manhattan": Manhattan,
    "scaled_euclidean": ScaledEuclidean,
    "functional_relevance": FunctionalRelevance,
    "quadratic_form": QuadraticForm,
    "sobolev": Sobolev,
    "functional_lp": FunctionalLp,
    "kullback_leibler": KullbackLeibler,
    "itakura_saito": ItakuraSaito,
    "cauchy_schwarz": CauchySchwarz,
    "gamma": GammaDivergence,
    "gaussian_kernel": GaussianKernel,
}


def as_dissimilarity(name: str, given: object) -> Dissimilarity:
    """A dissimilarity of the model's own, which training is free to change."""
    if isinstance(given, Dissimilarity):
        return deepcopy(given)
    return BY_NAME[check_choice(f"{name}, unless a Dissimilarity object,", given, BY_NAME)]()
