"""A genome's bins, with what is known about each before any read is counted."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.contigs import bare, match_contigs, some
from karyoflow.genome.recognition import matching_lengths
from karyoflow.genome.sex import SHARED_ROLES, SINGLE_SEX_ROLES, SexContigs, assumed_sex_contigs

if TYPE_CHECKING:
    import pandas as pd  # Planning and counting start sooner without it.

GAP_BP = 1_000_000  # The unmappable core of a centromere is longer.
MAX_BINS = 4_000_000  # A human genome at 1 kb has 3.1 million.


def changes(values: np.ndarray, opens_contig: np.ndarray) -> np.ndarray:
    """The places along the last axis where a contig begins or any of `values` changes."""
    differs = np.atleast_2d(values[..., 1:] != values[..., :-1]).any(axis=0)
    return np.flatnonzero(opens_contig | np.r_[True, differs])


@dataclass(frozen=True)
class Bins:
    """Bins sorted by contig and start, 1-based and inclusive like every coordinate in karyoflow.

    A partition of the bins is given as the first bin of each part: its `starts`.
    """

    names: np.ndarray  # (contigs,) str
    contig_lengths: np.ndarray  # (contigs,) 0 if unknown, as in a matrix
    contig: np.ndarray  # (bins,) place in `names`
    start: np.ndarray  # (bins,)
    end: np.ndarray  # (bins,)
    gc: np.ndarray  # (bins,) NaN if unknown
    mappability: np.ndarray  # (bins,) NaN if unknown
    blacklisted: np.ndarray  # (bins,) bases
    missing: np.ndarray | int = 0  # (bins,) bases that the finer bins of a coarsened matrix left out
    assembly: str = ""
    sex_contigs: SexContigs = field(default_factory=dict)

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
        before = np.concatenate([np.arange(n) * size for n in n_bins])
        end = np.minimum(before + size, bases[contig])
        unknown = np.full(len(end), np.nan)
        return cls(names, bases, contig, before + 1, end, unknown, unknown, np.zeros(len(end)))

    @classmethod
    def of(cls, var: pd.DataFrame, uns: Mapping[str, Any]) -> Self:
        """The bins of a result's `var`, or of some of its rows."""
        contig, distinct = var["chr"].factorize()
        names, about = np.asarray(distinct, str), uns.get("input", {})
        # The results of release 0.1.0 name no sex contigs. It knew them by their names.
        sex_contigs = about.get("sex_contigs", assumed_sex_contigs(names, names))
        return cls(
            names,
            np.zeros(len(names), int),
            contig,
            start=var["start"].to_numpy(),
            end=var["end"].to_numpy(),
            gc=var["gc"].to_numpy(),
            mappability=var["map"].to_numpy(),
            blacklisted=np.zeros(len(var)),
            assembly=about.get("genome", ""),
            sex_contigs={role: list(contigs) for role, contigs in sex_contigs.items()},
        )

    def only(self, contigs: list[str]) -> tuple[Self, np.ndarray]:
        """The bins of some contigs in that order, and their places among these bins."""
        rows = [np.arange(len(self))[self.rows[name]] for name in contigs]
        kept, places = np.concatenate(rows), [self.names.tolist().index(name) for name in contigs]
        columns = ("start", "end", "gc", "mappability", "blacklisted")
        return replace(
            self,
            names=self.names[places],
            contig_lengths=self.contig_lengths[places],
            contig=np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows))),
            **{column: getattr(self, column)[kept] for column in columns},
        ), kept

    def table(self) -> pd.DataFrame:
        """The bins as the first columns of a result's `var`."""
        import pandas as pd

        names = self.names.tolist()
        spans = zip(self.contig.tolist(), self.start.tolist(), self.end.tolist(), strict=True)
        labels = [f"{names[contig]}:{start}-{end}" for contig, start, end in spans]
        places = {"chr": pd.Categorical.from_codes(self.contig, names), "start": self.start, "end": self.end}
        return pd.DataFrame(places | {"gc": self.gc, "map": self.mappability}, index=labels)

    @cached_property
    def width(self) -> np.ndarray:
        """The bases in each bin."""
        return self.end - self.start + 1

    @cached_property
    def relative_width(self) -> np.ndarray:
        """The bases that were counted in each bin, over those of a usual bin."""
        return (self.width - self.missing) / np.median(self.width)

    @cached_property
    def size(self) -> int:
        """The width of a tiling's whole bins."""
        return int(self.width.max())

    @cached_property
    def bin_bp(self) -> int:
        """The width of a typical bin."""
        return int(np.median(self.width))

    @cached_property
    def rows(self) -> dict[str, slice]:
        """Each contig's bins."""
        edges = np.searchsorted(self.contig, np.arange(len(self.names) + 1)).tolist()
        return dict(zip(self.names.tolist(), map(slice, edges[:-1], edges[1:], strict=True), strict=True))

    @cached_property
    def digest(self) -> str:
        """Equal for bins with equal coordinates."""
        columns = (self.contig, self.start, self.end)
        return hashlib.sha256(b"".join(column.astype("<i8").tobytes() for column in columns)).hexdigest()

    def chromosome(self, contig: str) -> str:
        """The name that all spellings and aliases of a contig share."""
        return load_assembly(self.assembly).chromosome(contig) if self.assembly else bare(contig)

    def match(self, contigs: Iterable[str]) -> dict[str, str]:
        """Each of another file's `contigs` that has bins, with the name that it has here."""
        return match_contigs(contigs, self.rows, self.chromosome)

    def spellings(self, lengths: Mapping[str, int], source: object) -> dict[str, str]:
        """The name that `source` has for each contig. It must have all of them, at equal lengths."""
        ours = dict(zip(self.rows, self.contig_lengths.tolist(), strict=True))
        spelt = matching_lengths(ours, lengths, source, self.assembly)
        if missing := [name for name in ours if name not in spelt]:
            raise InputError(
                f"{source}: has no contig {some(missing)}; it has {some(lengths)}. Use files of one genome, "
                "or name the contigs that they share with --contigs."
            )
        return spelt

    def overlapping(self, regions: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The bins `first:stop` that each row of `chr`, `start` and `end` overlaps. There may be none."""
        first, stop = np.zeros((2, len(regions)), int)
        contig, names = regions["chr"].factorize()
        start, end = regions["start"].to_numpy(), regions["end"].to_numpy()
        for number, name in enumerate(names):
            if bins := self.rows.get(name):
                here = contig == number
                first[here] = bins.start + self.end[bins].searchsorted(start[here])
                stop[here] = bins.start + self.start[bins].searchsorted(end[here], "right")
        return first, stop

    def within(self, regions: pd.DataFrame) -> np.ndarray:
        """Whether each bin overlaps any row of `chr`, `start` and `end`."""
        inside = np.zeros(len(self), bool)
        for first, stop in zip(*self.overlapping(regions), strict=True):
            inside[first:stop] = True
        return inside

    def on_sex_contigs(self, roles: str) -> np.ndarray:
        contigs = {contig for role in roles for contig in self.sex_contigs.get(role, [])}
        return np.array([name in contigs for name in self.rows])[self.contig]

    @cached_property
    def on_x(self) -> np.ndarray:
        """Whether each bin lies on a sex chromosome that both sexes have: X or Z."""
        return self.on_sex_contigs(SHARED_ROLES)

    @cached_property
    def on_y(self) -> np.ndarray:
        """Whether each bin lies on a sex chromosome that only one sex has: Y or W."""
        return self.on_sex_contigs(SINGLE_SEX_ROLES)

    @cached_property
    def autosomal(self) -> np.ndarray:
        """Whether each bin is off the sex chromosomes. All are, in a genome that has nothing else."""
        autosomal = ~(self.on_x | self.on_y)
        return autosomal if autosomal.any() else ~autosomal

    @cached_property
    def opens_contig(self) -> np.ndarray:
        """Whether each bin is the first of its contig."""
        return np.diff(self.contig, prepend=-1) != 0

    @cached_property
    def follows_gap(self) -> np.ndarray:
        """Whether a long stretch without bins, such as a centromere, lies before each bin."""
        previous_end = np.where(self.opens_contig, 0, np.roll(self.end, 1))
        return self.start - previous_end > GAP_BP

    def bins_in(self, span_bp: float) -> int:
        """The number of bins, at least one, that covers about `span_bp`."""
        return max(1, round(span_bp / self.bin_bp))

    def lengths(self, starts: np.ndarray) -> np.ndarray:
        """The number of bins in each part."""
        return np.diff(starts, append=len(self))

    def windows(self, width: int, within: np.ndarray | None = None) -> np.ndarray:
        """Starts of near-equal windows of about `width` bins that cross no contig, nor part of `within`."""
        starts = np.flatnonzero(self.opens_contig) if within is None else within
        lengths = self.lengths(starts)
        pieces = np.maximum(1, np.rint(lengths / width).astype(int))
        part = np.repeat(np.arange(len(starts)), pieces)
        rank = np.arange(len(part)) - (pieces.cumsum() - pieces)[part]
        return starts[part] + rank * lengths[part] // pieces[part]

    def runs(self, values: np.ndarray) -> np.ndarray:
        """Starts of the stretches of a contig over which `values`, (..., bins), stay the same."""
        return changes(values, self.opens_contig)

    def spread(self, values: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """(..., parts) to (..., bins)."""
        return np.repeat(values, self.lengths(starts), axis=-1)

    def labels(self, starts: np.ndarray) -> np.ndarray:
        """The part that each bin lies in."""
        return self.spread(np.arange(len(starts)), starts)
