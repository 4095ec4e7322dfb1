"""BAM files of reads that are all alike in size, written as one array and not record by record."""

import struct
import threading
from collections.abc import Mapping
from pathlib import Path

import deflate
import numpy as np
import pandas as pd
import pysam
from isal import isal_zlib

from karyoflow.reads.bam.bgzf import EOF_BLOCK

FIXED_FIELDS = [
    *[(field, "<i4") for field in ("size", "contig", "position")],
    *[("name_bytes", "u1"), ("mapq", "u1"), ("bin", "<u2"), ("operations", "<u2"), ("flag", "<u2")],
    *[(field, "<i4") for field in ("length", "mate_contig", "mate_position", "insert")],
]
BLOCK_BYTES = 0xFF00  # So much fits into a BGZF block even if it does not compress.
BASE_CODES = np.frombuffer(bytes.maketrans(b"ACGTN", bytes([1, 2, 4, 8, 15])), np.uint8)
NAME_DIGITS = 7
SAMTOOLS = threading.Lock()  # Its commands keep their state in global variables.


def bgzf_block(content: bytes, level: int | None = None) -> bytes:
    """At a `level` of libdeflate, as samtools writes it, or else as fast as can be."""
    packed = (
        isal_zlib.compress(content, 1, wbits=-15)
        if level is None
        else deflate.deflate_compress(content, level)
    )
    trailer = struct.pack("<II", deflate.crc32(content), len(content))
    size = len(packed) + len(trailer) + struct.calcsize("16sH")
    return EOF_BLOCK[:16] + struct.pack("<H", size - 1) + packed + trailer


def bam_header(lengths: Mapping[str, int], further_lines: str = "") -> bytes:
    lines = "".join(f"@SQ\tSN:{name}\tLN:{length}\n" for name, length in lengths.items())
    text = f"@HD\tVN:1.6\tSO:coordinate\n{lines}{further_lines}".encode()
    contigs = b"".join(
        struct.pack(f"<I{len(name) + 1}sI", len(name) + 1, name.encode(), length)
        for name, length in lengths.items()
    )
    return b"BAM\1" + struct.pack("<I", len(text)) + text + struct.pack("<I", len(lengths)) + contigs


def index_bins(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The smallest bin of a BAM index that holds each span of 0-based positions."""
    shifts = range(14, 29, 3)
    bins = [((1 << 29 - shift) - 1) // 7 + (first >> shift) for shift in shifts]
    return np.select([first >> shift == last >> shift for shift in shifts], bins, 0)


def records(reads: pd.DataFrame, bases: np.ndarray, quality: int) -> np.ndarray:
    length, numbers = bases.shape[1], np.arange(len(reads))[:, None]
    codes = np.pad(BASE_CODES.take(bases), ((0, 0), (0, length % 2)))
    variable = [("name", "u1", NAME_DIGITS), ("nul", "u1"), ("cigar", "<u4")]
    variable += [("bases", "u1", codes.shape[1] // 2), ("qualities", "u1", length)]
    table = np.zeros(len(reads), FIXED_FIELDS + variable)
    fields = {name: reads[name].to_numpy() for name in ("contig", "position", "flag", "mapq")}
    fields |= {"size": table.itemsize - 4, "mate_contig": -1, "mate_position": -1}
    fields |= {"bin": index_bins(fields["position"], fields["position"] + length - 1)}
    fields |= {
        "name_bytes": NAME_DIGITS + 1,
        "name": numbers // 10 ** np.arange(NAME_DIGITS)[::-1] % 10 + ord("0"),
    }
    fields |= {"operations": 1, "cigar": length << 4 | pysam.CMATCH, "length": length}
    fields |= {"bases": codes[:, ::2] << 4 | codes[:, 1::2], "qualities": quality}
    for name, values in fields.items():
        table[name] = values
    return table


def write_bam(
    path: Path, lengths: Mapping[str, int], reads: pd.DataFrame, bases: np.ndarray, quality: int
) -> None:
    """Write and index single-end `reads`, sorted rows of `contig`, 0-based `position`, `flag` and `mapq`.

    `bases`, (reads, length), holds ASCII codes.
    """
    with path.open("wb") as file:
        for content in (bam_header(lengths), records(reads, bases, quality).tobytes()):
            starts = range(0, len(content), BLOCK_BYTES)
            file.writelines(bgzf_block(content[start : start + BLOCK_BYTES]) for start in starts)
        file.write(EOF_BLOCK)
    with SAMTOOLS:
        pysam.index(str(path))
