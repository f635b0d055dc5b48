"""The other ways to get vqlib: a wheel, pip from git, conda, and a chapter on its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BIN = "Scripts" if os.name == "nt" else "bin"
TEACHING = ["vector_quantization", "triangle_tree", "gradient_proof", "family", "dissimilarities"]
SCRIPT = """
import importlib.util, pathlib, sys
import vqlib

package = pathlib.Path(vqlib.__file__).parent
assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()
assert not importlib.util.find_spec("IPython")

rows = vqlib.experiments.table2(datasets=["iris"], n_seeds=2)
assert rows.method.nunique() == 7 and rows.regenerated.between(80, 100).all(), rows
bayes = rows[(rows.protocol == "inferred") & (rows.method == "NB")].iloc[0]
assert abs(bayes.regenerated - bayes.printed) < 0.011, bayes

X, truth = vqlib.datasets.load("iris")
X.assign(species=truth.where(truth.index % 5 == 0)).to_csv("my.csv", index=False)
X, y = vqlib.read_table("my.csv", label="species")
assert (vqlib.FSNG(random_state=0).fit(X, y).predict(X) == truth).mean() > 0.85
"""


def call(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture
def clone(tmp_path):
    """The last commit, so that a file that was never added is missed here too."""
    call("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
    return tmp_path / "clone"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_package_works_in_an_empty_environment_without_jupyter(route, clone, tmp_path):
    call(sys.executable, "-m", "venv", "empty", cwd=tmp_path)
    python, package = tmp_path / "empty" / BIN / "python", f"git+{clone.as_uri()}"
    if route == "wheel":
        call(python, "-m", "pip", "wheel", "--no-deps", clone, cwd=tmp_path)
        [package] = tmp_path.glob("vqlib-*.whl")
    call(python, "-m", "pip", "install", "--no-compile", package, cwd=tmp_path)
    call(python, "-c", SCRIPT, cwd=tmp_path)
    shutil.rmtree(tmp_path / "empty")


def test_nbval_passes_in_the_conda_environment(clone, tmp_path):
    micromamba = shutil.which("micromamba") or pytest.fail("This test needs micromamba on PATH.")
    prefix = tmp_path / "vqlib"
    call(micromamba, "create", "--yes", "--prefix", prefix, "--file", "environment.yml", cwd=clone)
    for name in ["triangle_tree", "gradient_proof"]:
        make = ["make", "nbval", f"NOTEBOOK={name}"]
        assert "as stored" in call(micromamba, "run", "--prefix", prefix, *make, cwd=clone)
    assert not (clone / ".venv").exists()
    shutil.rmtree(prefix)


@pytest.mark.parametrize("name", TEACHING)
def test_a_teaching_chapter_runs_alone_in_an_empty_folder(name, tmp_path):
    [path] = ROOT.glob(f"notebooks/*_{name}.ipynb")
    shutil.copy(path, tmp_path)
    call(sys.executable, "-m", "papermill", path.name, "executed.ipynb", cwd=tmp_path)
    assert list(tmp_path.glob("runs/*/*.png"))
