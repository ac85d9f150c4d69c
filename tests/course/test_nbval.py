import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT


@pytest.mark.slow
def test_nbval_fails_when_a_printed_coefficient_changes(tmp_path):
    shutil.copytree(ROOT / "notebooks/examples", tmp_path / "examples")
    master = (ROOT / "solutions/03_logistic_likelihood.ipynb").read_bytes()
    assert b"intercept -10.6513" in master
    (tmp_path / "03.ipynb").write_bytes(
        master.replace(b"intercept -10.6513", b"intercept -10.6514", 1)
    )
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", "03.ipynb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed" in done.stdout and "-10.6514" in done.stdout
