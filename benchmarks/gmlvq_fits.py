"""One package's GMLVQ on every split in a folder: gmlvq_fits.py vqlib|sklvq FOLDER

It prints each split's CPU seconds and accuracy, in the order of the files' names.
"""

import sys
import time
from pathlib import Path
from typing import Any

import numpy as np


def gmlvq(package: str, n_classes: int, per_class: int, seed: int) -> Any:
    """Each package has an environment of its own, in which the other cannot be imported."""
    if package == "sklvq":
        import sklvq

        return sklvq.GMLVQ(solver_type="lbfgs", prototype_n_per_class=per_class, random_state=seed)
    import vqlib

    return vqlib.GLVQ(n_classes * per_class, dissimilarity="quadratic_form", random_state=seed)


if __name__ == "__main__":
    package, folder = sys.argv[1], Path(sys.argv[2])
    gmlvq(package, 2, 1, 0).fit(np.eye(4), np.arange(4) % 2)  # warm up
    for file in sorted(folder.glob("*.npz")):
        split = np.load(file)
        X, y, train = split["X"], split["y"], split["train"]
        model = gmlvq(package, len(set(y)), int(split["per_class"]), int(split["seed"]))
        start = time.process_time()
        model.fit(X[train], y[train])
        seconds = time.process_time() - start
        print(seconds, 100 * np.mean(model.predict(X[~train]) == y[~train]), end=" ")
