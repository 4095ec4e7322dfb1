"""Sets karyoflow up in .venv, then runs it. It needs the Python that .python-version names.

python3 quickstart.py demo [OPTIONS]   any other karyoflow command works too
python3 quickstart.py test [OPTIONS]   the tests, with pytest's options
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"


def run(*command: object) -> None:
    if status := subprocess.run(list(map(str, command)), cwd=ROOT, check=False).returncode:
        sys.exit(status)


def create_environment() -> None:
    """Unless there is one of the right Python. That is the newest for which h5py has a build."""
    name = f"python{(ROOT / '.python-version').read_text().strip()}"
    if all(PYTHON.with_name(tool).exists() for tool in (name, "pip")):
        return
    if not shutil.which(name):
        sys.exit(f"karyoflow needs {name}, which is not on PATH. Install it beside your other Pythons.")
    if PYTHON.is_symlink() and not PYTHON.with_name(name).exists():
        sys.exit(f"{VENV} is not an environment of {name}. Delete it, and repeat this command.")
    run(name, "-m", "venv", VENV)


def set_up(with_tests: bool) -> None:
    """Install the checkout, unless this pyproject.toml has been installed before."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    records = [VENV / "installed.toml"]
    if with_tests:
        records.append(VENV / "installed-tests.toml")
    if all(record.exists() and record.read_bytes() == wanted for record in records):
        return
    print(f"Installing karyoflow in {VENV}. The first time, PyTorch is a download of a few GB.", flush=True)
    run(PYTHON, "-m", "pip", "install", "--editable", ".[test]" if with_tests else ".")
    for record in records:
        record.write_bytes(wanted)


def main(command: str = "", *options: str) -> None:
    if not command:
        sys.exit(__doc__)
    create_environment()
    set_up(with_tests=command == "test")
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"
    if command == "test":
        os.chdir(ROOT)
        os.execv(PYTHON, [str(PYTHON), "-m", "pytest", *options])
    os.execv(PYTHON, [str(PYTHON), "-m", "karyoflow", command, *options])


if __name__ == "__main__":
    main(*sys.argv[1:])
