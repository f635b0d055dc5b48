"""The peers' environments, each installed under runs/ when a benchmark first needs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

RUNS = Path(__file__).resolve().parents[1] / "runs"


class Environment(NamedTuple):
    name: str
    from_conda_forge: str
    from_pypi: str

    def program(self, name: str) -> Path:
        """Its `python` or `Rscript`. An unfinished environment, or one of other pins, is redone."""
        folder = (RUNS / self.name).resolve()
        record, pins = folder / "pins.txt", f"{self.from_conda_forge}\n{self.from_pypi}\n"
        if not record.exists() or record.read_text() != pins:
            self._install(folder)
            record.write_text(pins)
        return folder / "bin" / name

    def _install(self, folder: Path) -> None:
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if not conda:
            sys.exit("The peers are installed with micromamba or conda. Install either.")
        print(f"Installing peers in {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        create = [conda, "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, *self.from_conda_forge.split()], check=True, stdout=sys.stderr)
        pip = [folder / "bin/python", "-m", "pip", "install", "-q", "--no-build-isolation"]
        subprocess.run(
            [*pip, "--no-cache-dir", *self.from_pypi.split()],
            check=True,
            stdout=sys.stderr,
            env=os.environ | {"PATH": "/usr/bin:/bin"},  # somoclu must not see a CUDA compiler
        )


PEERS = Environment(
    "peers",
    "python=3.12 pip numpy setuptools r-kohonen=3.0.13 r-class=7.3_24 r-jsonlite",
    "minisom==2.3.6 xpysom==1.0.7 somoclu==1.7.6",
)
FAISS = Environment("faiss", "python=3.12 pip", "faiss-cpu==1.15.1")
# sklvq needs names that later versions of scikit-learn and NumPy lack. R's packages hold tables.
SKLVQ = Environment(
    "sklvq",
    "python=3.11 pip r-dslabs=0.9.1 r-mlbench=2.1_8",
    "sklvq==0.1.2 scikit-learn==1.5.2 numpy==1.23.5 scipy==1.13.1",
)
