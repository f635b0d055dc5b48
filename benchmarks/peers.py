"""Whole fits and predictions beside other packages, each in a process of its own."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from common import HERE, curved_sheet, header, measure, row
from environments import FAISS, PEERS

import vqlib

ONLINE = {"threads": 1}
SMALL = ONLINE | {"rows": 5000, "features": 30, "grid": (8, 16), "radius": 5, "steps": 50_000}
LARGE = ONLINE | {"rows": 10_000, "features": 64, "grid": (32, 32), "radius": 9, "steps": 100_000}
BATCH = {"threads": 2, "rows": 100_000, "features": 64, "grid": (32, 32), "radius": 9, "passes": 5}
SEARCH = {"threads": 2, "rows": 1_000_000, "features": 30, "grid": (32, 32)}
JOBS: list[tuple[str, str, dict[str, Any], list[str]]] = [
    ("bubble SOM, 128 x 30", "bubble", SMALL, ["R kohonen", "MiniSom"]),
    ("Gaussian SOM, 128 x 30", "gaussian", SMALL, ["R kohonen", "MiniSom"]),
    ("bubble SOM, 1024 x 64", "bubble", LARGE, ["R kohonen"]),
    ("Gaussian SOM, 1024 x 64", "gaussian", LARGE, ["R kohonen"]),
    ("neural gas, 128 x 30", "NeuralGas", SMALL, ["our NumPy loop"]),
    ("FSNG, 128 x 30", "FSNG", SMALL, ["our NumPy loop"]),
    ("LVQ1, 128 x 30", "LVQ1", SMALL, ["R class"]),
    ("batch SOM, 1024 x 64", "batch", BATCH, ["xpysom", "somoclu"]),
    ("nearest of 1024 x 30", "nearest", SEARCH, ["KMeans.predict"]),
]


class Outcome(NamedTuple):
    seconds: float
    megabytes: float
    result: Any  # the prototypes, flattened, or the winners of a search


def command_of(contender: str) -> list[Any]:
    if contender.startswith("R "):
        return [PEERS.program("Rscript"), HERE / "contenders.R"]
    if contender in ("vqlib", "our NumPy loop", "KMeans.predict"):
        return [sys.executable, HERE / "contenders.py"]
    return [(FAISS if contender == "faiss" else PEERS).program("python"), HERE / "contenders.py"]


def contend(contender: str, job: dict[str, Any], X: Any, y: Any, W: Any) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job.json").write_text(json.dumps(job))
        for file, array in {"X": X, "W": W, "y": y}.items():
            array.tofile(folder / file)
        numbers = measure(*command_of(contender), contender, folder, threads=job["threads"])
        return Outcome(*numbers, np.fromfile(folder / "result"))


def quantization_error(method: str, result: Any, X: Any, W: Any) -> float:
    if method == "nearest":
        return ((X - W[result.astype(int)]) ** 2).sum(axis=1).mean()
    trained = vqlib.NeuralGas(len(W), init=result.reshape(W.shape), n_steps=0).fit(X)
    return trained.quantization_error(X)


def peak_rate() -> float:
    """Operations a second in a matrix product on one core."""
    product = "import numpy, time, timeit; A = numpy.ones((1500, 1500))"
    best = "print(min(timeit.repeat(lambda: A @ A, timer=time.process_time, number=1, repeat=9)))"
    return 2 * 1500**3 / measure(sys.executable, "-c", f"{product}; {best}")[0]


def report() -> None:
    PEERS.program("python")  # install before the table begins
    peak, shares = peak_rate(), []
    header("job", "contender", "seconds", "ratio", "peak MB", "quantization error")
    for title, method, size, rivals in JOBS:
        job = size | {"method": method}
        X, y = curved_sheet(job["rows"], job["features"])
        W = X[: np.prod(job["grid"])]
        for contender in ["vqlib", *rivals]:
            seconds, megabytes, result = contend(contender, job, X, y, W)
            if contender == "vqlib":
                ours, first_cell, ratio = seconds, title, ""
            else:
                first_cell, ratio = "", f"{seconds / ours:.1f}"
            error = quantization_error(method, result, X, W)
            row(first_cell, contender, f"{seconds:.3f}", ratio, round(megabytes), f"{error:.3f}")
        if "steps" in job:  # comparing takes 3 operations a number; moving all prototypes, 3 more
            operations = job["steps"] * W.size * (3 if method in ("bubble", "LVQ1") else 6)
            shares.append(f"{title}: {operations / ours / peak:.0%}")
    print(f"\nShare of one core's {peak / 1e9:.0f} GFLOP/s: {'; '.join(shares)}.")
