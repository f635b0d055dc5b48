"""CPU seconds for one fit of PrototypeClassifier, beside a random forest, on one thread."""

import time

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

import vqlib

SIZES = (1500, 10_000, 100_000)
MAX_FOREST_ROWS = 10_000  # beyond, the forest takes minutes


def seconds(model, X, y) -> float:
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start


if __name__ == "__main__":
    ours, forest = vqlib.PrototypeClassifier(random_state=0), RandomForestClassifier(random_state=0)
    table = {}
    with threadpool_limits(1):
        for n in SIZES:
            X, y = make_classification(n, 20, n_informative=8, n_classes=3, random_state=0)
            table[n] = {
                "all labels": seconds(ours, X, y),
                "10% of them": seconds(ours, X, vqlib.hide_labels(y, keep=0.1, random_state=0)),
                "forest, all labels": seconds(forest, X, y) if n <= MAX_FOREST_ROWS else None,
            }
    print(pd.DataFrame(table).T.rename_axis("rows").round(1))
