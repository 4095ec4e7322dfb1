"""Numbering the barcodes of a file as they come. Number 0 stands for reads without one."""

import numpy as np
from numba import njit
from numba.extending import register_jitable

from karyoflow.errors import InputError
from karyoflow.reads.bam.records import Records
from karyoflow.reads.cells import FNV_OFFSET, FNV_PRIME
from karyoflow.reads.duplicates import SCATTER

MAX_BARCODES = 4_000_000  # in one region, and within the 22 bits of a key; 10x's list for DNA has 737,000


class Barcodes:
    """A hash table from barcode to number. A barcode is known by its 64-bit hash."""

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.count = 1
        self.hashes = np.zeros(1, np.uint64)  # by number
        self.ends = np.zeros(1, np.int64)  # of each barcode in `text`
        self.text = np.zeros(0, np.uint8)
        self.slots = np.zeros(0, np.int32)  # a number, or 0 if free

    def identify(self, records: Records) -> np.ndarray:
        """The number of each record's barcode."""
        spans = records.tag(self.tag)
        self.reserve(len(spans), len(records.content))
        table = self.slots, self.hashes, self.ends, self.text
        numbers, self.count = look_up(records.content, spans, *table, self.count)
        if self.count > MAX_BARCODES:
            raise InputError(
                f"The tag {self.tag} has over {MAX_BARCODES:,} values, too many for cell barcodes. "
                "Name the tag of the corrected barcodes with --barcode-tag."
            )
        return numbers

    def reserve(self, n_barcodes: int, n_bytes: int) -> None:
        self.text = grown(self.text, self.ends[self.count - 1] + n_bytes)
        if self.count + n_barcodes > len(self.hashes):
            self.hashes = grown(self.hashes, self.count + n_barcodes)
            self.ends = grown(self.ends, len(self.hashes))
            self.slots = np.zeros(2 * len(self.hashes), np.int32)
            place_all(self.slots, self.hashes, self.count)

    def arrays(self) -> dict[str, np.ndarray]:
        ends = self.ends[: self.count]
        return {"hashes": self.hashes[: self.count], "ends": ends, "text": self.text[: ends[-1]]}


def grown(array: np.ndarray, rows: int) -> np.ndarray:
    """`array` if it has `rows` rows, or else a copy padded with zeros to a power of two."""
    if rows <= len(array):
        return array
    larger = np.zeros((1 << int(rows - 1).bit_length(), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@register_jitable
def find_slot(slots: np.ndarray, hashes: np.ndarray, code: np.uint64) -> np.int64:
    """The slot that holds the hash `code`, or the free one where it belongs."""
    slot = np.int64(code * SCATTER >> np.uint64(32)) & (len(slots) - 1)
    while slots[slot] and hashes[slots[slot]] != code:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@njit(cache=True, nogil=True)
def place_all(slots: np.ndarray, hashes: np.ndarray, count: int) -> None:
    for number in range(1, count):
        slots[find_slot(slots, hashes, hashes[number])] = number


@njit(cache=True, nogil=True)
def barcode_codes(content: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The `barcode_hash` of each span of `content`."""
    codes = np.empty(len(spans), np.uint64)
    for row in range(len(spans)):
        code = np.uint64(FNV_OFFSET)
        for at in range(spans[row, 0], spans[row, 1]):
            code = (code ^ content[np.uint64(at)]) * np.uint64(FNV_PRIME)
        codes[row] = code
    return codes


@njit(cache=True, nogil=True)
def look_up(
    content: np.ndarray,
    spans: np.ndarray,
    slots: np.ndarray,
    hashes: np.ndarray,
    ends: np.ndarray,
    text: np.ndarray,
    count: int,
) -> tuple[np.ndarray, int]:
    codes = barcode_codes(content, spans)
    numbers = np.zeros(len(spans), np.int32)
    for row in range(len(spans)):  # a loop of its own, so that its cache misses overlap
        start, size = spans[row, 0], spans[row, 1] - spans[row, 0]
        if size:
            slot = find_slot(slots, hashes, codes[row])
            if not slots[slot]:
                slots[slot], hashes[count], ends[count] = count, codes[row], ends[count - 1] + size
                for byte in range(size):
                    text[ends[count - 1] + byte] = content[start + byte]
                count += 1
            numbers[row] = slots[slot]
    return numbers, count
