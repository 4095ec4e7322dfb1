"""BAM records as columns. Only the fields that counting needs are decoded (SAM specification, 4.2)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from numba.extending import register_jitable

from karyoflow.reads.bam.alignments import Runs
from karyoflow.reads.bam.bgzf import DamageError

FIXED_BYTES = 36  # a record's size and fixed fields; its name follows
MAX_RECORD_BYTES = 1 << 27  # thirty times the longest read sequenced
SIGN = 1 << 31
PAIRED, REVERSE = 0x1, 0x10
CLIPS = 0b000110000  # CIGAR operations as bits: S, H
ON_REFERENCE = 0b110001101  # M, D, N, =, X
VALUE_BYTES = np.zeros(256, np.int64)  # by the type of a tag
VALUE_BYTES[list(b"AcCsSiIfd")] = 1, 1, 1, 2, 2, 4, 4, 4, 8
TEXT, HEX, ARRAY = b"ZHB"


@dataclass(frozen=True)
class Records:
    """Consecutive records. Every column has the shape (records,)."""

    content: np.ndarray  # their bytes
    offset: np.ndarray  # where each starts in `content`
    contig: np.ndarray  # its place in the header, or -1
    position: np.ndarray  # 0-based
    flag: np.ndarray
    mapq: np.ndarray

    def ends(self, rows: np.ndarray) -> np.ndarray:
        """What duplicates share, (3, rows).

        The position of the first base sequenced, clipped bases included; then the lower POS of the pair and
        the size of the span to its higher POS, both 0 if there is no mate on the same contig.
        """
        return fragment_ends(self.content, self.offset[rows])

    def tag(self, name: str) -> np.ndarray:
        """Where each record's value of a text tag starts and stops in `content`, (records, 2).

        The span is empty if the record has no such tag.
        """
        return tag_spans(self.content, self.offset, int.from_bytes(name.encode(), "little"))


def read_records(runs: Runs, n_contigs: int) -> Iterator[Records]:
    """Decode a stream of records, which may cross the runs' borders anywhere."""
    rest = b""
    for run in runs:
        content = b"".join((rest, *run))
        values = np.frombuffer(content, np.uint8)
        used, columns = fixed_fields(values, n_contigs)
        if used < 0:
            raise DamageError("a record is malformed")
        rest = content[used:]
        if used:
            yield Records(values, *columns)
    if rest:
        raise DamageError("a record is cut short")


@register_jitable
def uint16(content: np.ndarray, at: int) -> int:
    """Unsigned indices spare numba its test for negative ones."""
    return content[np.uint64(at)] | content[np.uint64(at + 1)] << 8


@register_jitable
def int32(content: np.ndarray, at: int) -> int:
    return ((uint16(content, at) | uint16(content, at + 2) << 16) ^ SIGN) - SIGN


@register_jitable
def tags_start(content: np.ndarray, at: int) -> int:
    bases = int32(content, at + 20)
    return at + FIXED_BYTES + content[at + 12] + 4 * uint16(content, at + 16) + (bases + 1) // 2 + bases


@njit(cache=True, nogil=True)
def fixed_fields(content: np.ndarray, n_contigs: int) -> tuple[int, np.ndarray]:
    """The bytes that whole records take (-1 if one is malformed), and the columns of `Records`."""
    columns = np.empty((5, len(content) // FIXED_BYTES + 1), np.int32)
    at = n = 0
    while at + FIXED_BYTES <= len(content):
        stop, contig = at + 4 + int32(content, at), int32(content, at + 4)
        fits = int32(content, at + 20) >= 0 and tags_start(content, at) <= stop <= at + MAX_RECORD_BYTES
        if not fits or not -1 <= contig < n_contigs:
            return -1, columns[:, :0]
        if stop > len(content):
            break
        columns[0, n] = at
        columns[1, n] = contig
        columns[2, n] = int32(content, at + 8)
        columns[3, n] = uint16(content, at + 18)
        columns[4, n] = content[at + 13]
        at, n = stop, n + 1
    return at, columns[:, :n]


@register_jitable(inline="always")
def five_prime_end(content: np.ndarray, at: int) -> int:
    """The position of a record's first base sequenced, clipped bases included."""
    cigar = at + FIXED_BYTES + content[at + 12]
    leading = span = 0  # clipped before the alignment; aligned, and clipped after it
    for step in range(uint16(content, at + 16)):
        operation = int32(content, cigar + 4 * step) & 0xFFFFFFFF
        kind, length = 1 << (operation & 15), operation >> 4
        if kind & CLIPS and not span:
            leading += length
        elif kind & (CLIPS | ON_REFERENCE):
            span += length
    return int32(content, at + 8) + (span - 1 if uint16(content, at + 18) & REVERSE else -leading)


@njit(cache=True, nogil=True)
def fragment_ends(content: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    ends = np.zeros((3, len(offsets)), np.int64)
    for row in range(len(offsets)):
        at = offsets[row]
        position, mate, flag = int32(content, at + 8), int32(content, at + 28), uint16(content, at + 18)
        ends[0, row] = five_prime_end(content, at)
        if flag & PAIRED and mate >= 0 and int32(content, at + 24) == int32(content, at + 4):
            ends[1, row], ends[2, row] = min(position, mate), abs(position - mate) + 1
    return ends


@njit(cache=True, nogil=True)
def tag_spans(content: np.ndarray, offsets: np.ndarray, wanted: int) -> np.ndarray:
    spans = np.zeros((len(offsets), 2), np.int64)
    for row in range(len(offsets)):
        record = offsets[row]
        at, stop = tags_start(content, record), record + 4 + int32(content, record)
        while at + 3 < stop:
            name, kind = uint16(content, at), content[at + 2]
            at = value = at + 3
            if kind in (TEXT, HEX):
                while at < stop and content[np.uint64(at)]:
                    at += 1
                if name == wanted:
                    spans[row, 0], spans[row, 1] = value, at
                    break
                at += 1
            elif kind == ARRAY and at + 5 <= stop:
                at += 5 + VALUE_BYTES[content[at]] * (int32(content, at + 1) & 0xFFFFFFFF)
            else:
                at += VALUE_BYTES[kind]
    return spans
