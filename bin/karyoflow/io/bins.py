"""A genome's bins with what is known about each, and the file that keeps them between runs."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from karyoflow.errors import InputError
from karyoflow.io.atomic import atomic
from karyoflow.io.contigs import match_contigs, other_genome, some

MAX_BINS = 4_000_000  # a human genome at 1 kb has 3.1 million


@dataclass(frozen=True)
class Bins:
    """Bins sorted by contig and start. Those of a matrix have any size, and their contigs no known length."""

    names: np.ndarray  # (contigs,) str
    lengths: np.ndarray  # (contigs,) 0 if unknown
    contig: np.ndarray  # (bins,) place in `names`
    start: np.ndarray  # (bins,) 0-based
    end: np.ndarray  # (bins,) exclusive
    gc: np.ndarray  # (bins,) NaN if unknown
    mappability: np.ndarray  # (bins,) NaN if unknown
    masked: np.ndarray  # (bins,) bool

    def __len__(self) -> int:
        return len(self.start)

    @classmethod
    def tile(cls, lengths: Mapping[str, int], size: int) -> Self:
        """Equal bins over whole contigs. The last of each may be shorter."""
        n_bins = [-(-length // size) for length in lengths.values()]
        if sum(n_bins) > MAX_BINS:
            raise InputError(f"{sum(n_bins):,} bins are more than the limit, {MAX_BINS:,}. Raise --bin-size.")
        names, bases = np.array(list(lengths)), np.array(list(lengths.values()))
        contig = np.repeat(np.arange(len(names), dtype=np.int32), n_bins)
        start = np.concatenate([np.arange(n) * size for n in n_bins])
        end = np.minimum(start + size, bases[contig])
        unknown = np.full(len(start), np.nan)
        return cls(names, bases, contig, start, end, unknown, unknown, np.zeros(len(start), bool))

    @cached_property
    def size(self) -> int:
        """The width of a tiling's whole bins."""
        return int((self.end - self.start).max())

    @cached_property
    def rows(self) -> dict[str, slice]:
        """Each contig's bins."""
        edges = np.searchsorted(self.contig, np.arange(len(self.names) + 1)).tolist()
        return dict(zip(self.names.tolist(), map(slice, edges, edges[1:]), strict=False))

    @cached_property
    def digest(self) -> str:
        """Equal for bins with equal coordinates."""
        columns = (self.contig, self.start, self.end)
        return hashlib.sha256(b"".join(column.astype("<i8").tobytes() for column in columns)).hexdigest()

    def spellings(self, lengths: Mapping[str, int], source: object) -> dict[str, str]:
        """The name that `source` has for each contig. It must have all of them, at equal lengths."""
        spelt = match_contigs(self.rows, lengths)
        for name, expected in zip(self.rows, self.lengths.tolist(), strict=True):
            if expected and name in spelt and lengths[spelt[name]] != expected:
                raise InputError(other_genome(source, spelt[name], lengths[spelt[name]], expected))
        if missing := [name for name in self.rows if name not in spelt]:
            raise InputError(
                f"{source}: has no contig {some(missing)}; it has {some(lengths)}. Use files of one genome, "
                "or name the contigs that they share with --contigs."
            )
        return spelt


def write_bins(bins: Bins, out: Path) -> None:
    with atomic(out) as draft, draft.open("wb") as stream:
        np.savez(stream, **{column.name: getattr(bins, column.name) for column in fields(Bins)})


def read_bins(path: Path) -> Bins:
    try:
        with np.load(path) as stored:
            return Bins(**{column.name: stored[column.name] for column in fields(Bins)})
    except (OSError, ValueError, KeyError, EOFError, TypeError, BadZipFile) as error:
        raise InputError(f"{path}: not readable as bins. Give the bins.npz that a run wrote.") from error
