"""The benchmarks never time a peer of another version than they name."""

import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "benchmarks/environments.py"


def test_peers_are_installed_again_if_the_pins_changed_or_an_install_failed(tmp_path):
    installed = []

    class Recorded(runpy.run_path(str(SCRIPT))["Environment"]):
        def _install(self, folder):
            installed.append(self.from_pypi)
            folder.mkdir(exist_ok=True)
            if self.from_pypi == "broken":
                raise OSError

    def python(pins):
        return Recorded(tmp_path / "peers", "python", pins).program("python")

    for _ in range(2):
        with pytest.raises(OSError):
            python("broken")
    for pins in ("peer==1", "peer==1", "peer==2"):
        assert python(pins) == tmp_path.resolve() / "peers/bin/python"
    assert installed == ["broken", "broken", "peer==1", "peer==2"]
