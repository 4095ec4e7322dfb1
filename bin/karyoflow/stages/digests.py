"""Digests of the code that each step uses, so that an edit repeats only the steps that it can change."""

import hashlib
import re
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
IMPORT = re.compile(r"^ *from karyoflow\.?([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# Every step uses these, but not what they import: that is the API, and all the other steps.
ENTRY_POINTS = (PACKAGE / "__init__.py", PACKAGE / "cli" / "steps.py")


@cache
def code_digest(step: str) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files_used_by(step)))).hexdigest()


def files_used_by(step: str) -> set[Path]:
    """The modules that a step imports, directly or not, and the assets of their packages."""
    used, waiting = set(ENTRY_POINTS), module_files(f"stages.{step}")
    while waiting:
        if (path := waiting.pop()) not in used:
            used.add(path)
            waiting += files_needed_by(path)
    return used


@cache
def files_needed_by(path: Path) -> list[Path]:
    if path.suffix != ".py":
        return []
    needed = sorted(path.parent.glob("assets/*")) if path.name == "__init__.py" else []
    for module, names in IMPORT.findall(path.read_text(encoding="utf-8")):
        for name in re.findall(r"\w+", names):  # Each name may be a module itself.
            needed += module_files(f"{module}.{name}")
    return needed


def module_files(dotted: str) -> list[Path]:
    """The files that Python runs to import a name within the package."""
    parts = dotted.strip(".").split(".")
    places = [PACKAGE.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)]
    candidates = (path for place in places for path in (place / "__init__.py", place.with_suffix(".py")))
    return [path for path in candidates if path.is_file()]
