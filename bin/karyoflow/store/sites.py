"""A sample's SNPs on its bins, and the file in which `snps` hands them to the counting tasks."""

import hashlib
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.store.atomic import atomic

COLUMNS = ("bin", "position", "ref", "alt", "genotype", "phase_set")


@dataclass(frozen=True)
class Sites:
    """SNVs in the order of the bins, one at a position. Every array has the shape (sites,)."""

    bin: np.ndarray
    position: np.ndarray  # 1-based
    ref: np.ndarray  # the ASCII code of a capital
    alt: np.ndarray
    genotype: np.ndarray  # of `Genotype`
    phase_set: np.ndarray  # the VCF's PS, or 0
    bins: str  # their digest
    source: str  # the VCF's base name
    note: str  # what was kept of it

    def __len__(self) -> int:
        return len(self.bin)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, **{name: getattr(self, name)[rows] for name in COLUMNS})

    @property
    def place(self) -> np.ndarray:
        """A number for each site that rises along the genome."""
        return self.bin.astype(np.int64) << 32 | self.position

    @cached_property
    def digest(self) -> str:
        """Equal for sites that give equal counts."""
        digest = hashlib.sha256()
        for column in (self.bin, self.position, self.ref, self.alt):
            digest.update(np.ascontiguousarray(column).data)
        return digest.hexdigest()


def write_sites(sites: Sites, out: Path) -> None:
    with atomic(out) as draft, draft.open("wb") as stream:
        np.savez(stream, **{field.name: getattr(sites, field.name) for field in fields(sites)})


def read_sites(path: Path, bins: Bins) -> Sites:
    try:
        with np.load(path) as stored:
            columns = {name: stored[name] for name in COLUMNS}
            sites = Sites(**columns, **{name: stored[name].item() for name in ("bins", "source", "note")})
    except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
        raise InputError(
            f"{path}: not readable as sites. Give the file that `karyoflow snps` wrote."
        ) from error
    if sites.bins != bins.digest:
        raise InputError(f"{path}: was made for other bins. Run `karyoflow snps` with these.")
    return sites
