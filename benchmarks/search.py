"""The nearest prototype beside faiss's flat index, on one thread: time and wrong answers."""

import numpy as np
from common import curved_sheet, header, row
from environments import FAISS
from peers import contend
from scipy.spatial.distance import cdist

N_ROWS, N_FEATURES, N_PROTOTYPES = 200_000, 30, 1024
N_BLOCKS = 100  # for the true answers, so that their distances fit in memory


def report() -> None:
    FAISS.program("python")  # install before the table begins
    X, y = curved_sheet(N_ROWS, N_FEATURES)
    W = X[:N_PROTOTYPES]
    blocks = np.array_split(X, N_BLOCKS)
    truth = np.concatenate([cdist(block, W, "sqeuclidean").argmin(axis=1) for block in blocks])
    job = {"method": "nearest", "features": N_FEATURES, "threads": 1}
    outcomes = {contender: contend(contender, job, X, y, W) for contender in ("vqlib", "faiss")}
    header("contender", "seconds", "over vqlib", f"wrong answers in {N_ROWS:,}")
    for contender, (seconds, _, winners) in outcomes.items():
        ratio = seconds / outcomes["vqlib"].seconds
        row(contender, f"{seconds:.3f}", f"{ratio:.2f}", np.count_nonzero(winners != truth))
