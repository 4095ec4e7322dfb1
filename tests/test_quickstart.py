"""What quickstart.py installs. A script that records its arguments stands in for the environment's Python."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_test_extras_are_installed_only_for_the_tests(tmp_path):
    shutil.copy(ROOT / "quickstart.py", tmp_path)
    (tmp_path / "pyproject.toml").write_text("first")
    tools = tmp_path / ".venv" / "bin"
    tools.mkdir(parents=True)
    (tools / "pip").touch()
    (tools / "python").write_text('#!/bin/sh\necho "python $*"')
    (tools / "python").chmod(0o755)

    def calls(*arguments):
        printed = subprocess.check_output([sys.executable, tmp_path / "quickstart.py", *arguments], text=True)
        return [line.removeprefix("python -m ") for line in printed.splitlines() if line.startswith("python")]

    assert calls("demo", "--outdir", "x") == ["pip install --editable .", "karyoflow demo --outdir x"]
    assert calls("demo") == ["karyoflow demo"]
    assert calls("test", "-x") == ["pip install --editable .[test]", "pytest -x"]
    assert calls("test") + calls("demo") == ["pytest", "karyoflow demo"]
    (tmp_path / "pyproject.toml").write_text("second")
    assert calls("demo")[0] == "pip install --editable ."
    assert calls("test")[0] == "pip install --editable .[test]"
