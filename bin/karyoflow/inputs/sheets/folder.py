"""Listing a folder of per-cell files without losing a plate."""

from collections.abc import Iterator
from pathlib import Path

from karyoflow.errors import InputError

SYSTEM_FOLDERS = ("lost+found", "System Volume Information", "$RECYCLE.BIN")  # A drive's root has these.
NEVER_A_PLATE = (".bam", ".cram", ".bai", ".csi", ".crai", ".md5", ".log", ".txt", ".csv", ".tsv", ".gz")


def folder_files(folder: Path) -> list[str]:
    """Every visible file under `folder`, relative to it. Plates are often linked into one folder."""
    problems: list[str] = []
    files = [path.relative_to(folder).as_posix() for path in walk(folder, [], problems)]
    if problems:
        raise InputError(*problems)
    return files


def walk(folder: Path, above: list[Path], problems: list[str]) -> Iterator[Path]:
    """The files under `folder`. Whatever may hold cells and cannot be entered is added to `problems`."""
    try:
        real = folder.resolve()
        if any(parent.is_relative_to(real) for parent in above):  # A link upwards would lead in a circle.
            return
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.name in SYSTEM_FOLDERS:
                continue
            if path.is_dir():
                yield from walk(path, [*above, real], problems)
            elif path.exists() or path.suffix.lower() in NEVER_A_PLATE:
                yield path
            else:
                problems.append(
                    f"{path}: is a link to {path.readlink()}, which does not exist. If cells lay there, they "
                    "would be missing. Mend the link or remove it."
                )
    except OSError as error:
        problems.append(
            f"{error.filename or folder}: cannot be read ({error.strerror}), so its cells would be missing. "
            "Make it readable, or move it out of the input."
        )
