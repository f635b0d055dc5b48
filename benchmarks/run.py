"""Time vqlib beside its peers, on Linux: python benchmarks/run.py [peers] [scale] [start]"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import vqlib

HERE = Path(__file__).resolve().parent
PEERS = HERE.parent / "runs" / "peers"
SMALL = {"rows": 5000, "features": 30, "grid": (8, 16), "radius": 5, "steps": 50_000}
LARGE = {"rows": 10_000, "features": 64, "grid": (32, 32), "radius": 9, "steps": 100_000}
BATCH = {"rows": 100_000, "features": 64, "grid": (32, 32), "radius": 9, "passes": 5}
SEARCH = {"rows": 1_000_000, "features": 30, "grid": (32, 32)}
JOBS: list[tuple[str, str, dict[str, Any], dict[str, float]]] = [  # the last: {peer: target ratio}
    ("bubble SOM, 128 x 30", "bubble", SMALL, {"r_kohonen": 4, "minisom": 20}),
    ("Gaussian SOM, 128 x 30", "gaussian", SMALL, {"r_kohonen": 4, "minisom": 20}),
    ("bubble SOM, 1024 x 64", "bubble", LARGE, {"r_kohonen": 3}),
    ("Gaussian SOM, 1024 x 64", "gaussian", LARGE, {"r_kohonen": 3}),
    ("neural gas, 128 x 30", "NeuralGas", SMALL, {"numpy_loop": 6}),
    ("FSNG, 128 x 30", "FSNG", SMALL, {"numpy_loop": 6}),
    ("LVQ1, 128 x 30", "LVQ1", SMALL, {"r_class": 3}),
    ("batch SOM, 1024 x 64", "batch", BATCH, {"xpysom": 1.5, "somoclu": 1.5}),
    ("nearest of 1024 x 30", "nearest", SEARCH, {"kmeans": 1}),
]


def install_peers() -> None:
    if (PEERS / "ready").exists():
        return
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if not conda:
        sys.exit(
            "The peers include R, which is installed with micromamba or conda. Install either."
        )
    packages = ["python=3.12", "pip", "numpy", "setuptools", "r-kohonen", "r-class", "r-jsonlite"]
    create = [conda, "create", "-qy", "-p", PEERS, "--override-channels", "-c", "conda-forge"]
    subprocess.run([*create, *packages], check=True)
    # somoclu would try a GPU build if it saw a CUDA compiler, so it gets a plain PATH.
    pip = [
        PEERS / "bin/python",
        "-m",
        "pip",
        "install",
        "-q",
        "--no-build-isolation",
        "--no-cache-dir",
    ]
    pinned = ["minisom==2.3.6", "xpysom==1.0.7", "somoclu==1.7.6"]
    subprocess.run([*pip, *pinned], check=True, env=os.environ | {"PATH": "/usr/bin:/bin"})
    (PEERS / "ready").touch()


def measure(*command: Any, threads: int = 1, **variables: str) -> list[float]:
    """The numbers on the last line that a command prints."""
    variables |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
    done = subprocess.run(
        list(map(str, command)), env=os.environ | variables, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr}")
    return [float(word) for word in done.stdout.splitlines()[-1].split()]


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def curved_sheet(n_rows: int, n_features: int) -> tuple[Any, Any]:
    """Noisy rows near a surface, which a map can fit well or badly, in three classes."""
    rng = np.random.RandomState(0)
    place = rng.rand(n_rows, 2)
    X = np.sin(place @ (3 * rng.randn(2, n_features))) + 0.05 * rng.randn(n_rows, n_features)
    return X, np.floor(3 * place[:, 0])


def contend(name: str, job: dict[str, Any], folder: Path, X: Any, W: Any) -> list[float]:
    """Seconds, peak megabytes and quantization error."""
    python = sys.executable if name in ("vqlib_", "numpy_loop", "kmeans") else PEERS / "bin/python"
    command = [python, HERE / "contenders.py"]
    if name.startswith("r_"):
        command = [PEERS / "bin/Rscript", HERE / "contenders.R"]
    numbers = measure(*command, name, folder, threads=1 if "steps" in job else 2)
    result = np.fromfile(folder / "result")
    if job["method"] == "nearest":
        return [*numbers, ((X - W[result.astype(int)]) ** 2).sum(axis=1).mean()]
    trained = vqlib.NeuralGas(len(W), init=result.reshape(W.shape), n_steps=0).fit(X)
    return [*numbers, trained.quantization_error(X)]


def peers() -> None:
    install_peers()
    product = "import numpy, timeit; A = numpy.ones((1500, 1500))"
    best = "print(min(timeit.repeat(lambda: A @ A, number=1, repeat=9)))"
    peak_rate = 2 * 1500**3 / measure(sys.executable, "-c", f"{product}; {best}")[0]
    shares = []
    header("job", "contender", "seconds", "ratio", "target", "peak MB", "quantization error")
    for title, method, size, targets in JOBS:
        job = size | {"method": method}
        X, y = curved_sheet(job["rows"], job["features"])
        W = X[: np.prod(job["grid"])]
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "job.json").write_text(json.dumps(job))
            for file, array in {"X": X, "W": W, "y": y}.items():
                array.tofile(folder / file)
            ours, memory, error = contend("vqlib_", job, folder, X, W)
            row(title, "vqlib", f"{ours:.3f}", "", "", round(memory), f"{error:.3f}")
            for peer, target in targets.items():
                time, memory, error = contend(peer, job, folder, X, W)
                ratio = f"{time / ours:.1f}" + (" (missed)" if time / ours < target else "")
                row(
                    "",
                    peer.replace("_", " "),
                    f"{time:.3f}",
                    ratio,
                    target,
                    round(memory),
                    f"{error:.3f}",
                )
        if "steps" in job:  # comparing takes 3 operations a number; moving all prototypes, 3 more
            operations = job["steps"] * W.size * (3 if method in ("bubble", "LVQ1") else 6)
            shares.append(f"{title}: {operations / ours / peak_rate:.0%}")
    print(f"\nShare of one core's {peak_rate / 1e9:.0f} GFLOP/s: {'; '.join(shares)}.")


def scale() -> None:
    header(
        "model", "solver", "100,000 rows, s", "1,000,000 rows, s", "growth", "MB beyond the data"
    )
    for model in ("SOM", "NeuralGas", "FSNG"):
        for solver in ("online", "batch"):
            command = sys.executable, HERE / "scale.py", model, solver
            (few, _), (many, memory) = (measure(*command, n, threads=2) for n in (10**5, 10**6))
            row(model, solver, f"{few:.2f}", f"{many:.1f}", f"{many / few:.1f}", round(memory))
    command = sys.executable, HERE / "scale.py", "SOM", "online", 10**5
    few, many = (measure(*command, steps)[1] for steps in (10**5, 10**7))
    print(f"\nMB beyond the data with 100,000 and 10,000,000 steps: {few:.0f} and {many:.0f}.")


def start() -> None:
    script = (
        "import time, vqlib; data = vqlib.datasets.load('wine'); start = time.perf_counter();"
        "vqlib.FSNG().fit(*data); print(time.perf_counter() - start)"
    )
    with tempfile.TemporaryDirectory() as cache:
        first, later = (
            measure(sys.executable, "-c", script, NUMBA_CACHE_DIR=cache)[0] for _ in "12"
        )
    print(f"\nFirst fit after installing: {first:.1f} s. In a later process: {later:.2f} s.")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("peers", "scale", "start"):
        {"peers": peers, "scale": scale, "start": start}[part]()
