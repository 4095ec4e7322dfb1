"""Which columns of a wide table are cells, and what the cells are called."""

import re
import unicodedata
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.file_names import distinct_names, file_stem, names_from_path
from karyoflow.inputs.matrices.header import ANNOTATIONS, LONG_COLUMNS, NOT_CELLS, SCORE_OR_CELL
from karyoflow.inputs.text import MISSING, TableHeader, column_key, has_row_names, read_rows
from karyoflow.progress import log
from karyoflow.reads.bam.alignments import is_alignment

PREVIEWED_ROWS = 50  # These show which columns hold words or fractions.
NUMERIC = re.compile(r"[-+]?[\d\s.,']*\d[\d\s.,']*([eE][-+]?\d+)?")  # It may be a badly formatted count.
FRACTION = re.compile(r"0?[.,]\d+|[01]([.,]0+)?")

SAMPLED_BINS = 2_000  # So many pairs of neighbours measure a column's noise to within a few percent.
FEW_BINS = 10  # In fewer, counts may be steady or rising by chance.
STEADY_SHARE = 0.9  # Counts above 0 repeat from bin to bin a third of the time at most.
NOISE_BINS = 200  # With so many, the measured noise of true counts never falls to LEAST_NOISE.
LEAST_NOISE = 0.4  # Counts vary at least as a Poisson distribution does, which is 1 on this scale.
MAX_ANNOTATIONS = 5  # If more columns than this, and most, are no counts, the matrix is not of counts.


def candidate_cells(path: Path, header: TableHeader) -> list[int]:
    """The places of the columns that may be cells, by their names and their first values."""
    keys = header.keys
    places = [place for place, name in enumerate(header.names) if name and keys[place] not in NOT_CELLS]
    rows = [
        fields[has_row_names(header, fields) :]
        for _, fields in islice(read_rows(path, header), PREVIEWED_ROWS)
    ]
    reasons = {}
    for place in places:
        values = {
            value for row in rows for value in row[place : place + 1] if value.casefold() not in MISSING
        }
        if values and not any(map(NUMERIC.fullmatch, values)):
            reasons[place] = "holds words"
        elif header.is_written and all(map(FRACTION.fullmatch, values)) and any(map(has_decimals, values)):
            reasons[place] = "holds fractions"  # Without a header, such a column hints at an unknown layout.
    if known := [name for name, key in zip(header.names, keys, strict=True) if key in ANNOTATIONS]:
        log.info("%s: annotation that is not used: %s.", path, some(known, len(known)))
    kept = without(path, header.names, places, reasons)
    if not kept:
        raise InputError(f"{path}: no cells. Expected a named column for each, after the bins' columns.")
    return kept


def has_decimals(value: str) -> bool:
    return not float(value.replace(",", ".")).is_integer()


def counted_cells(
    path: Path, names: list[str], counts: np.ndarray, start: np.ndarray, end: np.ndarray
) -> list[int]:
    """The rows of `counts`, (columns, bins) in the file's order, that vary as counts of reads do."""
    first = np.arange(0, counts.shape[1] - 1, max(1, counts.shape[1] // SAMPLED_BINS))
    pairs = np.stack([first, first + 1])  # (2, pairs) of neighbouring bins
    sampled, start, end = counts.take(pairs, axis=1), start[pairs], end[pairs]
    found = {column: why_no_counts(values.astype(float), start, end) for column, values in enumerate(sampled)}
    found |= dict.fromkeys(sums_of_others(sampled[:, 0]), "is the sum of the others")
    reasons = {column: reason for column, reason in found.items() if reason}
    if names[0] == SCORE_OR_CELL and not counts[0].any():
        reasons[0] = "is 0 throughout, like the score of a BED file"
    return without(path, names, list(range(len(counts))), reasons)


def sums_of_others(counts: np.ndarray) -> list[int]:
    """The rows of (columns, bins) that hold half of each bin's total, unless only two hold anything."""
    if counts.shape[1] < FEW_BINS or np.count_nonzero(counts.any(axis=1)) <= 2:
        return []
    return np.flatnonzero((counts == counts.sum(axis=0) / 2).all(axis=1)).tolist()


def why_no_counts(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> str:
    """What a column is, if not counts. Each argument is (2, pairs), for pairs of neighbouring bins."""
    step, filled = values[1] - values[0], values[1] > 0
    if filled.any() and (np.abs(values - (end - start)) <= 1).all():
        return "equals the bins' width"
    if np.count_nonzero(filled) < FEW_BINS - 1:
        return ""
    patterns = {
        "hardly changes from bin to bin": step[filled] == 0,
        "is a running number or position": step > 0,
        "follows the bins' position": step == start[1] - start[0],
    }
    for reason, fits in patterns.items():
        if fits.mean() > STEADY_SHARE:
            return reason
    noise = np.mean(step**2) / (2 * values.mean())
    is_measured = np.count_nonzero(filled) >= NOISE_BINS and values.mean() >= 1
    return "is smoother than counts can be" if is_measured and noise < LEAST_NOISE else ""


def without(path: Path, names: list[str], places: list[int], reasons: Mapping[int, str]) -> list[int]:
    """`places` without those that have a reason not to be a cell. The log names each."""
    kept = [place for place in places if place not in reasons]
    if reasons and (not kept or len(reasons) > max(MAX_ANNOTATIONS, len(kept))):
        first = min(reasons)
        raise InputError(
            f"{path}: not raw counts: the column {names[first]!r} {reasons[first]}, and {len(reasons):,} of "
            f"{len(places):,} are no counts. Give the reads per bin, not ratios or called copy numbers."
        )
    for place, reason in reasons.items():
        log.warning("%s: the column %r %s, so it is not taken as a cell.", path, names[place], reason)
    return kept


def cell_names(path: Path, header: TableHeader, headings: list[str]) -> list[str]:
    """The headings, but a cell that is headed by its BAM file is named as if that file had been counted."""
    if not header.is_written:
        log.warning(
            "%s has no header, so its cells are called cell1, cell2 and so on, from left to right.", path
        )
        return [f"cell{number + 1}" for number in range(len(headings))]
    if generic := [name for name in headings if column_key(name) in LONG_COLUMNS["reads"]]:
        if len(headings) > 1:
            raise InputError(
                f"{path}: has the column {generic[0]!r}, like a table of one cell, but also "
                f"{some([name for name in headings if name != generic[0]])}. Remove those that are no cells."
            )
        return [file_stem(path.name)]
    typed = [unicodedata.normalize("NFC", name) for name in headings]
    return distinct_names([names_from_path(name) if is_alignment(name) else [name] for name in typed])
