"""Pictures of data, models and training, all in one style."""

from vqlib.plot.style import COLORS, use_style

__all__ = [
    "COLORS",
    "use_style",
]
