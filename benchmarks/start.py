"""How long the first fit takes, with the loop yet to be compiled and with it on disk."""

import sys
import tempfile

from common import measure


def report() -> None:
    script = (
        "import time, vqlib; data = vqlib.datasets.load('wine'); start = time.perf_counter();"
        "vqlib.FSNG().fit(*data); print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as cache:
        first, later = (
            measure(sys.executable, "-c", script, NUMBA_CACHE_DIR=cache)[0] for _ in "12"
        )
    print(f"\nFirst fit after installing: {first:.1f} s. In a later process: {later:.2f} s.")
