"""Time and memory on many rows, in a fresh process: scale_fit.py MODEL SOLVER ROWS [STEPS]"""

import sys
import time

import numpy as np
from contenders import peak_megabytes

import vqlib

name, solver, n_rows = sys.argv[1], sys.argv[2], int(sys.argv[3])
rng = np.random.default_rng(0)
X, y = rng.standard_normal((n_rows, 64)), rng.integers(10, size=n_rows)
X[np.arange(n_rows), y] += 4

size = vqlib.grid(16, 16) if name == "SOM" else 256
length = {"max_iter": 10} if solver == "batch" else {"n_steps": int(sys.argv[-1])}
model = getattr(vqlib, name)(size, solver=solver, **length)
start = time.perf_counter()
model.fit(X, y).predict(X)
print(time.perf_counter() - start, peak_megabytes() - X.nbytes / 1e6)
