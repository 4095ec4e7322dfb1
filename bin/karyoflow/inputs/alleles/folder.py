"""The files in a folder of cellsnp-lite."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from karyoflow.errors import InputError

NEEDED = ("cellSNP.base.vcf", "cellSNP.samples.tsv", "cellSNP.tag.DP.mtx", "cellSNP.tag.AD.mtx")
NAMES = (*NEEDED, "cellSNP.tag.OTH.mtx")
SUFFIXES = (".gz", "")

Finder = Callable[[str], Path | None]  # It gives the file of an origin, if there is one.


class CellsnpFiles(NamedTuple):
    """The matrices are sites x cells."""

    sites: Path
    cells: Path
    depth: Path  # reads of REF or ALT
    alt: Path
    other: Path | None  # reads of neither


def candidates(folder: str) -> list[str]:
    """The places where the folder's files may be."""
    return [f"{folder}/{name}{suffix}" for name in NAMES for suffix in SUFFIXES]


def in_place(origin: str) -> Path | None:
    return Path(origin) if Path(origin).is_file() else None


def find_files(folder: str, find: Finder = in_place) -> CellsnpFiles:
    spellings = ([find(f"{folder}/{name}{suffix}") for suffix in SUFFIXES] for name in NAMES)
    sites, cells, depth, alt, other = found = [next(filter(None, paths), None) for paths in spellings]
    if sites and cells and depth and alt:
        return CellsnpFiles(sites, cells, depth, alt, other)
    missing = [name for name, path in zip(NEEDED, found, strict=False) if not path]
    raise InputError(
        f"{folder}: has no {', '.join(missing)}. Under alleles, give the folder that cellsnp-lite wrote with "
        "-O."
    )
