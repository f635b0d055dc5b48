"""The equations of Kästner and Villmann (2011) as functions."""

from vqlib.core.equations import *  # noqa: F403
from vqlib.core.equations import __all__ as __all__
