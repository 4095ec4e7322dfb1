"""What quickstart.py installs. A script that records its arguments stands in for the environment's Python."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def tools(tmp_path):
    """The programs of an environment of Python 3.98, in a checkout that asks for that version."""
    shutil.copy(ROOT / "quickstart.py", tmp_path)
    (tmp_path / "pyproject.toml").write_text("first")
    (tmp_path / ".python-version").write_text("3.98\n")
    tools = tmp_path / ".venv" / "bin"
    tools.mkdir(parents=True)
    (tools / "pip").touch()
    (tools / "python3.98").write_text('#!/bin/sh\necho "python $*"')
    (tools / "python3.98").chmod(0o755)
    (tools / "python").symlink_to("python3.98")
    return tools


def test_the_environment_is_made_by_the_python_that_the_checkout_names(tools, tmp_path):
    def demo():
        command = [sys.executable, tmp_path / "quickstart.py", "demo"]
        run = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
        return run.stdout + run.stderr

    (tmp_path / ".python-version").write_text("3.99\n")
    assert "needs python3.99, which is not on PATH" in demo()
    shutil.copy(tools / "python", tmp_path / "python3.99")
    assert "not an environment of python3.99. Delete it" in demo()
    shutil.rmtree(tools.parent)
    assert demo().startswith(f"python -m venv {tools.parent}\n")


def test_the_test_extras_are_installed_only_for_the_tests(tools, tmp_path):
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
