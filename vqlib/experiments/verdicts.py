"""From measurements to a verdict: one rule for each kind of claim.

Each rule takes one case or many. A claim about many cases is as good as its worst one.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

VERDICTS = ("reproduced", "reproduced with changes", "inconclusive", "not reproduced")
REPRODUCED, WITH_CHANGES, INCONCLUSIVE, NOT_REPRODUCED = VERDICTS


def decide(confirmed: Any, refuted: Any) -> str:
    """One refuted case refutes. A case that is neither, such as a NaN, leaves the claim open."""
    if not np.size(confirmed):
        raise ValueError("A verdict needs at least one measurement; a table lacks its rows.")
    return NOT_REPRODUCED if np.any(refuted) else REPRODUCED if np.all(confirmed) else INCONCLUSIVE


def holds(facts: Any) -> str:
    """A statement that is simply true or false."""
    return decide(facts, np.logical_not(facts))


def equal(measured: Any, printed: Any, tolerance: float = 0.01) -> str:
    """A deterministic number agrees to the tolerance."""
    gap = np.abs(np.subtract(measured, printed)).round(12)  # 61.22 − 61.21 is 0.01
    return decide(gap <= tolerance, gap > tolerance)


def within(printed: Any, low: Any, high: Any) -> str:
    """A random number lies in our band, the mean ± 2 standard deviations over seeds."""
    return decide((low <= printed) & (printed <= high), (printed < low) | (high < printed))


def ahead(low: Any, high: Any) -> str:
    """The paired interval of a difference lies above 0. One that includes 0 decides nothing."""
    return decide(low > 0, high < 0)


def comparable(low: Any, high: Any, margin: float) -> str:
    """The paired interval lies inside ± margin. Merely to include 0 shows no likeness."""
    if not margin > 0:
        raise ValueError(f"A margin must be above 0; got {margin!r}.")
    return decide((-margin <= low) & (high <= margin), (high < -margin) | (margin < low))


def side(low: Any, high: Any) -> Any:
    """1 for an interval above 0, -1 for one below, and 0 for one that includes it."""
    return 1 * (low > 0) - 1 * (high < 0)


def same_conclusion(first: Any, second: Any) -> str:
    """Two measures put each interval on the same `side`. Only opposite sides refute that."""
    return decide(first == second, first * second < 0)


def amended(stated: str, changed: str) -> str:
    """The verdict as the paper states it, unless the claim holds only after a change."""
    return WITH_CHANGES if stated != REPRODUCED and changed == REPRODUCED else stated


def worst(verdicts: Iterable[str]) -> str:
    """The verdict on a claim with several parts."""
    return max(verdicts, key=VERDICTS.index)
