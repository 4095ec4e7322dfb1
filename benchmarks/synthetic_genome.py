"""A gzipped genome of human size, which inflates as slowly as a real one and is written in seconds.

Every contig repeats one megabase. Deflate looks back 32 kb, so it gains nothing from that.
"""

import struct
import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np
import pysam
from isal import isal_zlib

from karyoflow.reads.bam.bgzf import EOF_BLOCK

UNIT_BASES = 10**6
LINE_BASES = 50  # as in UCSC's files
MASKED_RUN = 300  # Runs of about this length are in upper and lower case by turns, as repeats are.
GZIP_HEADER = bytes.fromhex("1f8b0800000000000003")
BLOCK_BYTES = 0xFF00


@cache
def unit() -> np.ndarray:
    rng = np.random.default_rng(0)
    bases = rng.choice(np.frombuffer(b"ACGT", np.uint8), UNIT_BASES, p=[0.295, 0.205, 0.205, 0.295])
    is_masked = np.cumsum(rng.random(UNIT_BASES) < 1 / MASKED_RUN) % 2
    return (bases | 0x20 * is_masked).astype(np.uint8)


@cache
def lines(n_bases: int) -> bytes:
    return b"".join(line.tobytes() + b"\n" for line in unit()[:n_bases].reshape(-1, LINE_BASES))


def texts(contigs: Mapping[str, int]) -> Iterator[bytes]:
    for name, length in contigs.items():
        yield f">{name}\n".encode()
        yield from (lines(min(UNIT_BASES, length - start)) for start in range(0, length, UNIT_BASES))


@cache
def deflated(text: bytes, flush: int) -> bytes:
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(text) + packer.flush(flush)


def write_gzip(path: Path, contigs: Mapping[str, int]) -> None:
    """One gzip member, which can only be read from its start."""
    checksum = size = 0
    with path.open("wb") as file:
        file.write(GZIP_HEADER)
        for text in texts(contigs):
            file.write(deflated(text, zlib.Z_FULL_FLUSH))
            checksum, size = isal_zlib.crc32(text, checksum), size + len(text)
        file.write(deflated(b"", zlib.Z_FINISH) + struct.pack("<II", checksum, size % 2**32))


def write_bgzip(path: Path, contigs: Mapping[str, int]) -> None:
    """BGZF blocks, with the indexes that htslib needs to write CRAM."""
    with path.open("wb") as file:
        for text in texts(contigs):
            for start in range(0, len(text), BLOCK_BYTES):
                content = text[start : start + BLOCK_BYTES]
                packed = deflated(content, zlib.Z_FINISH)
                trailer = struct.pack("<II", isal_zlib.crc32(content), len(content))
                file.write(EOF_BLOCK[:16] + struct.pack("<H", len(packed) + 25) + packed + trailer)
        file.write(EOF_BLOCK)
    pysam.faidx(str(path))
