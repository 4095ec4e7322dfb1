"""The bases that BAM records show at given sites, and which records are of one fragment."""

import numpy as np
from numba import njit
from numba.extending import register_jitable

from karyoflow.reads.bam.records import FIXED_BYTES, ON_REFERENCE, PAIRED, int32, uint16

ON_READ = 0b110010011  # CIGAR operations as bits: M, I, S, =, X
LETTERS = np.frombuffer(b"=AC.G...T.......", np.uint8)  # by a base's four bits; the dots are ambiguous
AS_REFERENCE, AMBIGUOUS = b"=."
MIXER = np.uint64(0xFF51AFD7ED558CCD)  # This is the multiplier of MurmurHash3's last step.


@njit(cache=True, nogil=True)
def bases_at_sites(
    content: np.ndarray,
    offsets: np.ndarray,
    first_sites: np.ndarray,
    stop_sites: np.ndarray,
    positions: np.ndarray,
    min_quality: int,
    found: np.ndarray,
) -> int:
    """Fill `found`, (3, room), with the record, site and letter of each good base. Return how many there are.

    They may be more than there is room for. Record r can cover only the sites `first_sites[r]:stop_sites[r]`,
    of which none lies before it. `positions` are 1-based.
    """
    n = 0
    for row in range(len(offsets)):
        at, site, stop = offsets[row], first_sites[row], stop_sites[row]
        cigar, n_operations = at + FIXED_BYTES + content[at + 12], uint16(content, at + 16)
        packed, n_bases = cigar + 4 * n_operations, int32(content, at + 20)
        qualities = packed + (n_bases + 1) // 2
        in_genome, in_read = int32(content, at + 8) + 1, 0  # where the next operation starts
        for step in range(n_operations):
            operation = int32(content, cigar + 4 * step) & 0xFFFFFFFF
            kind, length = 1 << (operation & 15), operation >> 4
            while kind & ON_REFERENCE and site < stop and positions[site] < in_genome + length:
                base = in_read + positions[site] - in_genome
                if kind & ON_READ and base < n_bases and content[qualities + base] >= min_quality:
                    letter = LETTERS[content[packed + base // 2] >> (0 if base % 2 else 4) & 15]
                    if letter != AMBIGUOUS and n < found.shape[1]:
                        found[0, n], found[1, n], found[2, n] = row, site, letter
                    n += letter != AMBIGUOUS
                site += 1
            in_genome += length if kind & ON_REFERENCE else 0
            in_read += length if kind & ON_READ else 0
    return n


@njit(cache=True, nogil=True)
def fragment_names(content: np.ndarray, offsets: np.ndarray, contigs: np.ndarray) -> np.ndarray:
    """A 64-bit hash for each record, which mates on one contig share.

    A single read is known by its position too, so its name need not be unique.
    """
    names = np.empty(len(offsets), np.int64)
    for row in range(len(offsets)):
        at = offsets[row]
        code = mixed(np.uint64(1), contigs[row])
        if not uint16(content, at + 18) & PAIRED:
            code = mixed(code, int32(content, at + 8))
        first, stop = at + FIXED_BYTES, at + FIXED_BYTES + content[at + 12]
        whole_words = first + (stop - first) // 4 * 4
        for word in range(first, whole_words, 4):
            code = mixed(code, int32(content, word))
        for byte in range(whole_words, stop):
            code = mixed(code, content[byte])
        names[row] = code
    return names


@register_jitable
def mixed(code: np.uint64, value: int) -> np.uint64:
    code = (code + np.uint64(value)) * MIXER
    return code ^ code >> np.uint64(32)
