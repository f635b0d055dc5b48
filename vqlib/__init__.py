"""Semi-supervised vector quantization: a reproducible companion to two papers of 2011."""

import importlib
from typing import Any

from vqlib import datasets, dissimilarities, equations, extend
from vqlib.classifier.prototype_classifier import PrototypeClassifier
from vqlib.core.topologies import Topology, graph, grid, tree, tree_from_children
from vqlib.datasets import read_table
from vqlib.models.cluster_then_label import ClusterThenLabel
from vqlib.models.few_labels import LabeledKFold, hide_labels
from vqlib.models.forerunners import FLNG, FLSOM, LASSO
from vqlib.models.fsng import FSNG, FSSOM
from vqlib.models.lvq import GLVQ, LVQ1
from vqlib.models.pipelines import codebook
from vqlib.models.quantizers import SOM, TTOSOM, NeuralGas
from vqlib.storage import load, save

__version__ = "0.2.0"
__all__ = [
    "FLNG",
    "FLSOM",
    "FSNG",
    "FSSOM",
    "GLVQ",
    "LASSO",
    "LVQ1",
    "SOM",
    "TTOSOM",
    "ClusterThenLabel",
    "LabeledKFold",
    "NeuralGas",
    "PrototypeClassifier",
    "Topology",
    "analyze",
    "codebook",
    "datasets",
    "dissimilarities",
    "equations",
    "extend",
    "graph",
    "grid",
    "hide_labels",
    "load",
    "read_table",
    "save",
    "tree",
    "tree_from_children",
]
# These and `analyze` load at first use: they bring in Matplotlib, or much of scikit-learn.
_LATE_MODULES = ("analysis", "baselines", "course", "exercises", "experiments", "plot", "report")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, *_LATE_MODULES})


def __getattr__(name: str) -> Any:
    if name == "analyze":
        return importlib.import_module("vqlib.analysis").analyze
    if name in _LATE_MODULES:
        return importlib.import_module(f"vqlib.{name}")
    raise AttributeError(f"module 'vqlib' has no attribute {name!r}")
