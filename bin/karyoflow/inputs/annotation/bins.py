"""GC content, mappability and blacklisted bases of bins, from a genome and from tracks."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.inputs.annotation.builds import Extent, check_extents, check_lengths, check_regions
from karyoflow.inputs.annotation.fasta import count_bases
from karyoflow.inputs.annotation.features import read_bed
from karyoflow.inputs.annotation.tracks import Intervals, read_track
from karyoflow.options import Options
from karyoflow.progress import log

KNOWN_SHARE = 0.9  # A bin with more N than the rest loses enough reads to pass for a copy lost of six.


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


def track_sums(path: Path, bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    """The sum of a track over each bin's bases, and how many have a value. Negative values are unknown."""
    total, covered = np.zeros((2, len(bins)))
    lengths, reaches = {}, []
    for piece in read_track(path, every_spelling(bins)):
        if piece.contig_length:
            lengths[piece.contig] = piece.contig_length
        if not len(piece.start):
            continue
        widths = piece.end - piece.start
        reaches.append((piece.contig, piece.start.max() + 1, piece.end.max(), widths.sum(), widths.max()))
        for name in bins.match([piece.contig]).values():
            rows, known = bins.rows[name], piece.value >= 0
            total[rows] += overlap(replace(piece, value=np.where(known, piece.value, 0)), bins, rows)
            covered[rows] += overlap(replace(piece, value=known), bins, rows)

    pieces = pd.DataFrame(reaches, columns=["contig", "start", "end", "bases", "step"])
    found = require_contigs(path, [*lengths, *pieces["contig"]], bins)
    if lengths:
        check_lengths(path, lengths, bins)
    else:
        reach = pieces.groupby("contig", sort=False).agg({"start": "max", "end": "max", "bases": "sum"})
        extents = {
            contig: Extent(int(start), int(end), is_tiled=bases == end)
            for contig, start, end, bases in reach.itertuples()
        }
        check_extents(path, extents, int(pieces["step"].max()), bins)
    if missing := [name for name in bins.rows if name not in found]:
        log.warning("%s has no values for %s, which cannot be called.", path, some(missing))
    return total, covered


def every_spelling(bins: Bins) -> list[str]:
    """The names of the contigs, with their accessions and numbers."""
    aliases = load_assembly(bins.assembly).aliases if bins.assembly else {}
    chromosomes = set(map(bins.chromosome, bins.rows))
    return [*bins.rows, *chromosomes, *(alias for alias in aliases if aliases[alias] in chromosomes)]


def require_contigs(path: Path, contigs: Iterable[str], bins: Bins) -> set[str]:
    """The contigs of `bins` that a file has. One that has none of them is of another genome."""
    distinct = dict.fromkeys(contigs)
    if not (found := set(bins.match(distinct).values())):
        raise InputError(
            f"{path}: its contigs ({some(distinct)}) match none of the input's ({some(bins.rows)}). "
            "Give a file for the same genome."
        )
    return found


def blacklisted_bases(path: Path, bins: Bins) -> np.ndarray:
    regions = pd.DataFrame([region[:3] for region in read_bed(path)], columns=["chr", "before", "end"])
    if len(regions) and bins.names.size > 1:  # One small contig may well have no listed region.
        require_contigs(path, regions["chr"], bins)
    check_regions(path, regions.assign(start=regions["before"] + 1), bins)
    ours = regions["chr"].map({contig: bins.match([contig]).get(contig) for contig in set(regions["chr"])})
    listed = np.zeros(len(bins))
    for name, here in regions.sort_values("before").groupby(ours):
        starts, ends = here["before"].to_numpy(copy=True), np.maximum.accumulate(here["end"].to_numpy())
        starts[1:] = np.maximum(starts[1:], ends[:-1])  # Overlaps count once.
        rows = bins.rows[name]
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
