"""Sets karyoflow up in .venv, then runs it. It needs only Python 3.11 or newer.

python3 quickstart.py demo [OPTIONS]   any other karyoflow command works too
python3 quickstart.py test [OPTIONS]   the tests, with pytest's options
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


def set_up(with_tests: bool) -> None:
    """Install the checkout, unless this pyproject.toml has been installed before."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    records = [VENV / "installed.toml"]
    if with_tests:
        records.append(VENV / "installed-tests.toml")
    if all(record.exists() and record.read_bytes() == wanted for record in records):
        return
    print(f"Installing karyoflow in {VENV}. The first time, PyTorch is a download of a few GB.", flush=True)
    if not (VENV / "bin" / "pip").exists():
        venv.create(VENV, symlinks=True, with_pip=True)
    package = ".[test]" if with_tests else "."
    pip = subprocess.run([PYTHON, "-m", "pip", "install", "--editable", package], cwd=ROOT, check=False)
    if pip.returncode:
        sys.exit(pip.returncode)
    for record in records:
        record.write_bytes(wanted)


def main(command: str = "", *options: str) -> None:
    if not command:
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036 - this file is what meets an older Python
        sys.exit(f"karyoflow needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    set_up(with_tests=command == "test")
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"
    if command == "test":
        os.chdir(ROOT)
        os.execv(PYTHON, [str(PYTHON), "-m", "pytest", *options])
    os.execv(PYTHON, [str(PYTHON), "-m", "karyoflow", command, *options])


if __name__ == "__main__":
    main(*sys.argv[1:])
