"""The bases of each bin, from one pass over a genome that is never held in memory."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import IO

import numpy as np
from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.inputs.annotation.builds import check_lengths
from karyoflow.inputs.text import first_line
from karyoflow.store.reading import reading

READ_BYTES = 1 << 18  # A piece and the masks made of it stay in the processor's cache.
LOWER_CASE = 0x20  # This bit alone tells the cases of a letter apart.
STRONG, WEAK = b"gcs", b"atw"  # S stands for G or C, and W for A or T.


def count_bases(fasta: Path, bins: Bins) -> tuple[np.ndarray, np.ndarray]:
    """The G and C, and all bases other than N, in each bin."""
    if not first_line(fasta).startswith(">"):
        raise InputError(f"{fasta}: not a FASTA file, which starts with '>'. A GC track goes to --gc.")
    strong, weak = np.zeros((2, len(bins)))
    lengths: dict[str, int] = {}
    with reading(fasta), xopen(fasta, "rb", threads=0) as stream:
        for (_, contig), pieces in groupby(sequence_pieces(stream), itemgetter(0)):
            name = bins.match([contig]).get(contig)
            rows = bins.rows[name] if name else slice(0)
            strong[rows], weak[rows], lengths[contig] = count_contig(
                map(itemgetter(1), pieces), bins.start[rows] - 1, bins.end[rows]
            )
    check_lengths(fasta, lengths, bins)
    bins.spellings(lengths, fasta)
    return strong, strong + weak


def sequence_pieces(stream: IO[bytes]) -> Iterator[tuple[tuple[int, str], bytes]]:
    """Pieces of sequence without line ends, each with the number and the name of its contig."""
    number, name = 0, ""
    while text := stream.read(READ_BYTES):
        while text:
            sequence, mark, text = text.partition(b">")
            if number:
                yield (number, name), sequence.replace(b"\n", b"").replace(b"\r", b"")
            if mark:
                title, line_end, text = text.partition(b"\n")
                title += b"" if line_end else stream.readline()
                number, name = number + 1, b"".join(title.split()[:1]).decode(errors="replace")
                yield (number, name), b""


def count_contig(
    pieces: Iterator[bytes], starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """The strong and the weak bases of a contig's 0-based, half-open bins, and its length."""
    strong, weak = np.zeros((2, len(starts)))
    length = 0
    for piece in pieces:
        letters = np.frombuffer(piece, np.uint8) | LOWER_CASE
        is_strong, is_weak = is_among(letters, STRONG), is_among(letters, WEAK)
        for row in range(ends.searchsorted(length, "right"), starts.searchsorted(length + len(piece))):
            part = slice(max(int(starts[row]) - length, 0), int(ends[row]) - length)
            strong[row] += np.count_nonzero(is_strong[part])
            weak[row] += np.count_nonzero(is_weak[part])
        length += len(piece)
    return strong, weak, length


def is_among(letters: np.ndarray, three: bytes) -> np.ndarray:
    """Comparisons run on vectors of letters, and are many times faster than a look-up table."""
    return (letters == three[0]) | (letters == three[1]) | (letters == three[2])
