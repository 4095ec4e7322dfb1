"""GC content, mappability and blacklisted bases of bins, from a genome and from tracks."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import match_contigs, other_genome, some
from karyoflow.inputs.annotation.features import read_bed
from karyoflow.inputs.annotation.tracks import Intervals, read_track
from karyoflow.inputs.text import first_line
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.store.reading import reading

KNOWN_SHARE = 0.9  # a bin with more N than the rest loses enough reads to pass for a copy lost of six
BASE_CODES = bytes(2 if base in b"GCSgcs" else base in b"ATWatw" for base in range(256))  # 0 is unknown


def annotate(bins: Bins, options: Options) -> Bins:
    """`bins` with whatever the genome, the tracks and the blacklist of `options` say."""
    gc, mappability, width = bins.gc, bins.mappability, bins.width
    if options.gc:
        total, covered = track_sums(options.gc, bins)
        gc = as_fraction(gc_where_known(total, covered, width), options.gc)
    elif options.fasta:
        gc = gc_where_known(*count_bases(options.fasta, bins), width)
    if options.mappability:  # these tracks leave out what is unmappable
        mappability = as_fraction(track_sums(options.mappability, bins)[0] / width, options.mappability)
    listed = blacklisted_bases(options.blacklist, bins) if options.blacklist else 0
    return replace(bins, gc=gc, mappability=mappability, blacklisted=np.maximum(bins.blacklisted, listed))


def gc_where_known(strong: np.ndarray, known: np.ndarray, width: np.ndarray) -> np.ndarray:
    return np.where(known >= KNOWN_SHARE * width, strong / np.maximum(known, 1), np.nan)


def as_fraction(values: np.ndarray, source: object) -> np.ndarray:
    """Fractions, whether `values` are fractions or percentages."""
    positive = values[values > 0].round(3)
    whole = 100 if len(positive) and np.median(positive) > 1 else 1
    if (highest := positive.max(initial=0)) > whole:
        raise InputError(
            f"{source}: has values up to {highest:g}. Give all as fractions or all as percentages."
        )
    return np.minimum(values / whole, 1)


class ContigFinder:
    """Finds a file's contigs among the bins', and speaks up about those that the file lacks."""

    def __init__(self, path: Path, bins: Bins) -> None:
        self.path, self.bins = path, bins
        self.lengths = dict(zip(bins.rows, bins.contig_lengths.tolist(), strict=True))
        self.seen: dict[str, str | None] = {}

    def find(self, contig: str) -> str | None:
        if contig not in self.seen:
            self.seen[contig] = match_contigs([contig], self.bins.rows).get(contig)
        return self.seen[contig]

    def missing(self) -> list[str]:
        """The contigs never asked for. A file that has none of them is of another genome."""
        missing = [name for name in self.bins.rows if name not in self.seen.values()]
        if len(missing) == len(self.bins.rows):
            raise InputError(
                f"{self.path}: its contigs ({some(self.seen)}) match none of the input's ({some(missing)}). "
                "Give a file for the same genome."
            )
        return missing


def count_bases(fasta: Path, bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    """The G and C, and all bases other than N, in each bin."""
    import pysam

    if not first_line(fasta).startswith(">"):
        raise InputError(f"{fasta}: not a FASTA file, which starts with '>'. A GC track goes to --gc.")
    strong, known = np.zeros((2, len(bins)))
    finder, lengths = ContigFinder(fasta, bins), {}
    with reading(fasta), pysam.FastxFile(str(fasta), persist=False) as genome:
        for entry in genome:
            codes = np.frombuffer(str(entry.sequence).encode().translate(BASE_CODES), np.uint8)
            lengths[str(entry.name)] = len(codes)
            if (name := finder.find(str(entry.name))) is None:
                continue
            rows = bins.rows[name]
            expected = finder.lengths[name] or max(len(codes), bins.start[rows.stop - 1])
            if len(codes) != expected:
                raise InputError(other_genome(fasta, str(entry.name), len(codes), expected))
            for row in range(rows.start, rows.stop):
                bases = codes[bins.start[row] - 1 : bins.end[row]]
                strong[row], known[row] = np.count_nonzero(bases == 2), np.count_nonzero(bases)
    bins.spellings(lengths, fasta)
    return strong, known


def track_sums(path: Path, bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    """The sum of a track over each bin's bases, and how many have a value. Negative values are unknown."""
    total, covered = np.zeros((2, len(bins)))
    finder = ContigFinder(path, bins)
    extents: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    for piece in read_track(path, bins.rows):
        if (name := finder.find(piece.contig)) is None or not len(piece.start):
            continue
        length, rows = finder.lengths[name], bins.rows[name]
        if length and piece.contig_length not in (None, length):
            raise InputError(other_genome(path, piece.contig, piece.contig_length or 0, length))
        if length and piece.contig_length is None:
            widths = piece.end - piece.start
            extents[name].append((piece.end.max(), widths.sum(), widths.max()))
        known = piece.value >= 0
        total[rows] += overlap(replace(piece, value=np.where(known, piece.value, 0)), bins, rows)
        covered[rows] += overlap(replace(piece, value=known), bins, rows)
    for name, extent in extents.items():
        check_extent(path, name, finder.lengths[name], *np.array(extent).T)
    if missing := finder.missing():
        log.warning("%s has no values for %s, which cannot be called.", path, some(missing))
    return total, covered


def check_extent(
    path: Path, contig: str, length: int, ends: np.ndarray, bases: np.ndarray, steps: np.ndarray
) -> None:
    """A text track records no lengths, but it cannot outrun its contig, nor stop short if it has no gaps."""
    end, step = int(ends.max()), steps.max()
    if end - step >= length or (bases.sum() == end and end + step < length):
        raise InputError(other_genome(path, contig, end, length))


def blacklisted_bases(path: Path, bins: Bins) -> np.ndarray:
    finder, regions = ContigFinder(path, bins), defaultdict(list)
    for contig, start, end, _ in read_bed(path):
        regions[finder.find(contig)].append((start, end))
    if regions and bins.names.size > 1:  # one small contig may well have no listed region
        finder.missing()
    listed = np.zeros(len(bins))
    for name, rows in bins.rows.items():
        if name in regions:
            starts, ends = np.array(sorted(regions[name])).T
            ends = np.maximum.accumulate(ends)
            starts[1:] = np.maximum(starts[1:], ends[:-1])  # overlaps count once
            listed[rows] = overlap(Intervals(name, starts, ends, np.ones(len(starts))), bins, rows)
    return listed


def overlap(piece: Intervals, bins: Bins, rows: slice) -> np.ndarray:
    """The sum of value times overlap with each bin of a contig, for intervals that do not overlap."""
    order = np.argsort(piece.start, kind="stable")
    start, width, value = piece.start[order], (piece.end - piece.start)[order], piece.value[order]
    before = np.cumsum(width * value) - width * value

    def integral(position: np.ndarray) -> np.ndarray:
        last = np.maximum(np.searchsorted(start, position) - 1, 0)
        return before[last] + value[last] * np.clip(position - start[last], 0, width[last])

    return np.maximum(integral(bins.end[rows]) - integral(bins.start[rows] - 1), 0)
