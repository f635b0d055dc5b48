"""The six data sets of Table 2, synthetic shapes, and readers' own files."""

from vqlib.datasets.export import write_arff
from vqlib.datasets.tables import read_table
from vqlib.datasets.uci import NAMES, load

__all__ = ["NAMES", "load", "read_table", "write_arff"]
