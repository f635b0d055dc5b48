"""How time and memory grow with the rows. `scale_fit.py` makes each fit."""

import sys

from common import HERE, header, measure, row


def report() -> None:
    header(
        "model", "solver", "100,000 rows, s", "1,000,000 rows, s", "growth", "MB beyond the data"
    )
    for model in ("SOM", "NeuralGas", "FSNG"):
        for solver in ("online", "batch"):
            command = sys.executable, HERE / "scale_fit.py", model, solver
            (few, _), (many, memory) = (measure(*command, n, threads=2) for n in (10**5, 10**6))
            row(model, solver, f"{few:.2f}", f"{many:.1f}", f"{many / few:.1f}", round(memory))
    command = sys.executable, HERE / "scale_fit.py", "SOM", "online", 10**5
    few, many = (measure(*command, steps)[1] for steps in (10**5, 10**7))
    print(f"\nMB beyond the data with 100,000 and 10,000,000 steps: {few:.0f} and {many:.0f}.")
