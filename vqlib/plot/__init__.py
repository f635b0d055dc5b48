"""Pictures of data, models and training, all in one style."""

from vqlib.plot.ranks import critical_difference
from vqlib.plot.style import COLORS, use_style

__all__ = [
    "COLORS",
    "critical_difference",
    "use_style",
]
