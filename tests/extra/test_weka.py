"""The four baselines that Weka has built in, against Weka itself (`apt-get install weka`)."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from vqlib import baselines, datasets

JAR = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
SEED = 2011  # tests/reference has seed 1
NET = "weka.classifiers.bayes.net"
COMMANDS = {
    "BayesNet": f"bayes.BayesNet -D -Q {NET}.search.local.K2 -- -P 1 -S BAYES"
    f" -E {NET}.estimate.SimpleEstimator -- -A 0.5",
    "NaiveBayes": "bayes.NaiveBayes",
    "C45": "trees.J48 -C 0.25 -M 2",
    "KNN": "lazy.IBk -K 3",
}


def weka_predictions(command, path):
    """The true and the predicted class of each row, from 0, in the order Weka tests them."""
    assert JAR.exists(), "Install Debian's weka, or set WEKA_JAR to Weka 3.6's weka.jar."
    name, *options = command.split()
    java = ["java", "-Dfile.encoding=UTF-8", "-cp", JAR, f"weka.classifiers.{name}"]
    evaluation = ["-t", path, "-x", "10", "-s", str(SEED), "-p", "0"]
    run = subprocess.run([*java, *evaluation, *options], capture_output=True, encoding="utf-8")
    rows = [line.split() for line in run.stdout.splitlines() if line[:6].strip().isdigit()]
    assert rows, run.stderr
    return [[int(cell.split(":")[0]) - 1 for cell in row[1:3]] for row in rows]


@pytest.mark.parametrize("method", COMMANDS)
@pytest.mark.parametrize("dataset", datasets.NAMES)
def test_every_prediction_is_wekas(dataset, method, tmp_path):
    X, y = datasets.load(dataset)
    datasets.write_arff(X, y, tmp_path / "data.arff")
    X, (y, classes) = X.to_numpy(), pd.factorize(y)
    model = getattr(baselines, method)(classes=range(len(classes)))
    ours = [
        np.column_stack([y[test], model.fit(X[train], y[train]).predict(X[test])])
        for train, test in baselines.WekaFolds(seed=SEED).split(X, y)
    ]
    assert np.vstack(ours).tolist() == weka_predictions(COMMANDS[method], tmp_path / "data.arff")


def test_weka_reads_awkward_names(tmp_path):
    X = pd.DataFrame({"größe {cm}, 5% 'x'": np.arange(40.0)})
    y = np.repeat(["it's", "a,b", "50%\\", "é}"], 10)
    datasets.write_arff(X, y, tmp_path / "data.arff")
    true, _ = np.transpose(weka_predictions(COMMANDS["KNN"], tmp_path / "data.arff"))
    assert np.bincount(true).tolist() == [10] * 4
