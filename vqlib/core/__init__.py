"""The mathematics, on plain arrays: nothing here knows of pandas, files or plots."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
