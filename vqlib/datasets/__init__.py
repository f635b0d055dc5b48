"""The six data sets of Table 2, synthetic shapes, and readers' own files."""

from vqlib.datasets.uci import NAMES, load

__all__ = ["NAMES", "load"]
