"""Dissimilarities between a sample and the prototypes, each a value and its gradient."""

from vqlib.core.dissimilarities import *  # noqa: F403
from vqlib.core.dissimilarities import __all__ as __all__
