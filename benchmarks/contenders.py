"""One contender on one job, in a process of its own: contenders.py NAME FOLDER

Each function takes the job, the rows, their classes and the starting prototypes, and returns the
trained prototypes (or, for a search, the winners). Peers run in their own environment, so each
function imports what it needs.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

Job = dict[str, Any]


def vqlib_(job: Job, X: Any, y: Any, W: Any, backend: str = "auto") -> Any:
    import vqlib

    common = {"n_steps": job.get("steps", 0), "backend": backend, "random_state": 0}
    if job["method"] == "nearest":
        return vqlib.NeuralGas(len(W), init=W, **common).fit(W[:1]).predict(X)
    if job["method"] == "batch":
        passes = {"solver": "batch", "max_iter": job["passes"], "radius": (job["radius"], 1)}
        model = vqlib.SOM(vqlib.grid(*job["grid"]), init=W, **passes)
    elif job["method"] in ("bubble", "gaussian"):
        start = job["radius"]
        radius = (
            (start, 0) if job["method"] == "bubble" else lambda done: start + (1 - start) * done
        )
        model = vqlib.SOM(vqlib.grid(*job["grid"]), init=W, neighborhood=job["method"], **common)
        model.set_params(learning_rate=(0.5, 0), radius=radius)
    else:  # LVQ1 draws its own start, one row for each prototype's class
        model = getattr(vqlib, job["method"])(len(W), **common)
    return model.fit(X, y).prototypes_


def numpy_loop(job: Job, X: Any, y: Any, W: Any) -> Any:
    return vqlib_(job, X, y, W, backend="numpy")


def kmeans(job: Job, X: Any, y: Any, W: Any) -> Any:
    from sklearn.cluster import KMeans

    return KMeans(len(W), init=W, n_init=1, max_iter=1).fit(W).predict(X)


def faiss(job: Job, X: Any, y: Any, W: Any) -> Any:
    from faiss import IndexFlatL2

    index = IndexFlatL2(X.shape[1])
    index.add(W.astype("f"))
    return index.search(X.astype("f"), 1)[1]


def minisom(job: Job, X: Any, y: Any, W: Any) -> Any:
    from minisom import MiniSom

    som = MiniSom(
        *job["grid"], X.shape[1], job["radius"], 0.5, "linear_decay_to_zero", job["method"],
        sigma_decay_function="linear_decay_to_one", random_seed=0,
    )  # fmt: skip
    som.get_weights()[:] = W.reshape(*job["grid"], -1)
    som.train(X, job["steps"], random_order=True)
    return som.get_weights()


def xpysom(job: Job, X: Any, y: Any, W: Any) -> Any:
    from xpysom import XPySom

    som = XPySom(*job["grid"], X.shape[1], job["radius"], 1, std_coeff=1, xp=np)
    som.get_weights()[:] = W.reshape(*job["grid"], -1)
    som.train(X, job["passes"])
    return som.get_weights()


def somoclu(job: Job, X: Any, y: Any, W: Any) -> Any:
    from somoclu import Somoclu

    som = Somoclu(*job["grid"], W.astype("f"), compactsupport=False, std_coeff=1)
    som.train(X.astype("f"), job["passes"], job["radius"], 1, "exponential", scale0=1, scaleN=1)
    return som.codebook


CONTENDERS = {
    "vqlib": vqlib_,
    "our NumPy loop": numpy_loop,
    "KMeans.predict": kmeans,
    "faiss": faiss,
    "MiniSom": minisom,
    "xpysom": xpysom,
    "somoclu": somoclu,
}


def peak_megabytes() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


if __name__ == "__main__":
    contender, folder = CONTENDERS[sys.argv[1]], Path(sys.argv[2])
    job = json.loads((folder / "job.json").read_text())
    X, W = (np.fromfile(folder / name).reshape(-1, job["features"]) for name in "XW")
    y = np.fromfile(folder / "y").astype(int)
    contender(job | {"steps": 100}, X[:3000], y[:3000], W)  # warm up
    clock = time.process_time if job["threads"] == 1 else time.perf_counter
    times: list[float] = []
    while sum(times) < 4 and len(times) < 15:
        start = clock()
        result = contender(job, X, y, W)
        times.append(clock() - start)
    print(min(times), peak_megabytes())
    np.asarray(result, dtype=float).tofile(folder / "result")
