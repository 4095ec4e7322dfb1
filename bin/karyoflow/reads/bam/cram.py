"""CRAM records as BAM bytes, decoded by the htslib that comes with pysam.

pysam makes a Python object of each record, and a pipe from samtools costs as much as the decoding. So a
compiled loop calls htslib's public C interface (sam.h, hts.h), without the interpreter's lock.
"""

import ctypes
import os
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pysam
from numba import njit

from karyoflow.reads.bam.bgzf import DamageError

RUN_BYTES = 1 << 19  # This stays in the processor's cache.
END_OF_FILE = -1  # A read that fails returns less.
MAX_OPERATIONS = 0xFFFF  # The CIGAR field of BAM holds no more.

# This is the start of htslib's bam1_t.
DECODED = np.dtype(
    [
        ("position", "i8"), ("contig", "i4"), ("bin", "u2"), ("mapq", "u1"), ("name_padding", "u1"),
        ("flag", "u2"), ("name_bytes", "u2"), ("operations", "u4"), ("bases", "i4"), ("mate_contig", "i4"),
        ("mate_position", "i8"), ("insert", "i8"), ("id", "u8"), ("data", "i8"), ("data_bytes", "i4"),
    ]
)  # fmt: skip
FIXED_WORDS = 9  # A BAM record starts with so many integers of four bytes.

HTSLIB = ctypes.CDLL(pysam.libchtslib.__file__)
ADDRESS = ctypes.c_ssize_t  # Compiled code takes addresses as numbers.
INT, TEXT = ctypes.c_int, ctypes.c_char_p


def declare(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, HTSLIB))


hts_open = declare("hts_open", ADDRESS, TEXT, TEXT)
hts_close = declare("hts_close", INT, ADDRESS)
hts_opt_add = declare("hts_opt_add", INT, ctypes.POINTER(ADDRESS), TEXT)
hts_opt_apply = declare("hts_opt_apply", INT, ADDRESS, ADDRESS)
hts_opt_free = declare("hts_opt_free", None, ADDRESS)
sam_hdr_read = declare("sam_hdr_read", ADDRESS, ADDRESS)
sam_hdr_str = declare("sam_hdr_str", TEXT, ADDRESS)
sam_hdr_destroy = declare("sam_hdr_destroy", None, ADDRESS)
sam_index_load2 = declare("sam_index_load2", ADDRESS, ADDRESS, TEXT, TEXT)
hts_idx_destroy = declare("hts_idx_destroy", None, ADDRESS)
sam_itr_regarray = declare("sam_itr_regarray", ADDRESS, ADDRESS, ADDRESS, ctypes.POINTER(TEXT), INT)
hts_itr_destroy = declare("hts_itr_destroy", None, ADDRESS)
bam_init1 = declare("bam_init1", ADDRESS)
bam_destroy1 = declare("bam_destroy1", None, ADDRESS)
sam_read1 = declare("sam_read1", INT, ADDRESS, ADDRESS, ADDRESS)
hts_itr_multi_next = declare("hts_itr_multi_next", INT, ADDRESS, ADDRESS, ADDRESS)
memcpy = declare("memcpy", ADDRESS, ADDRESS, ADDRESS, ADDRESS)


class CramFile:
    """An open file. `cleanup` frees all that htslib allocates for it."""

    def __init__(self, path: Path, settings: Collection[str], cleanup: ExitStack) -> None:
        self.name, self.cleanup = os.fsencode(path.absolute()), cleanup
        self.file = self.own(hts_open(self.name, b"r"), hts_close)
        chain = ADDRESS()
        for setting in settings:
            hts_opt_add(ctypes.byref(chain), os.fsencode(setting))
        cleanup.callback(hts_opt_free, chain)
        if hts_opt_apply(self.file, chain):
            raise DamageError("htslib cannot open it")
        self.header = self.own(sam_hdr_read(self.file), sam_hdr_destroy)
        self.header_text: bytes = sam_hdr_str(self.header) or b""

    def own(self, address: int, free: Callable[[int], object]) -> int:
        if not address:
            raise DamageError("htslib cannot open it")
        self.cleanup.callback(free, address)
        return address

    def runs(self, index: Path | None, regions: Collection[str]) -> Generator[list[bytearray]]:
        """All records or, given an index, those of `regions`. Close this before the file."""
        if index is None:
            yield from self.decode(sam_read1, self.header)
            return
        entries = self.own(sam_index_load2(self.file, self.name, os.fsencode(index)), hts_idx_destroy)
        for region in regions:  # One iterator over several contigs takes five times as long.
            iterator = sam_itr_regarray(entries, self.header, ctypes.byref(TEXT(region.encode())), 1)
            yield from self.decode(hts_itr_multi_next, self.own(iterator, hts_itr_destroy))

    def decode(self, read: Callable[[int, int, int], int], source: int) -> Iterator[list[bytearray]]:
        """All that `read` gives. Its `source` is the header or an iterator."""
        record = self.own(bam_init1(), bam_destroy1)
        decoded = np.frombuffer(memoryview((ctypes.c_char * DECODED.itemsize).from_address(record)), DECODED)
        status = read(self.file, source, record)
        while status >= 0:
            run = bytearray(RUN_BYTES + int(decoded["data_bytes"][0]))
            used, status = fill_run(np.frombuffer(run, np.uint8), decoded, read, self.file, source, memcpy)
            if not used:
                raise DamageError(f"a read has over {MAX_OPERATIONS:,} CIGAR operations, which need BAM")
            del run[used:]
            yield [run]
        if status != END_OF_FILE:
            raise DamageError("htslib cannot decode it")


@contextmanager
def open_cram(path: Path, settings: Collection[str] = ()) -> Iterator[CramFile]:
    """`settings` are those of samtools' --input-fmt-option."""
    pysam.set_verbosity(0)  # Our own messages name the file and the remedy.
    with ExitStack() as cleanup:
        yield CramFile(path, settings, cleanup)


@njit(cache=True, nogil=True)
def fill_run(
    run: np.ndarray, decoded: np.ndarray, read: Any, file: int, source: int, copy: Any
) -> tuple[int, int]:
    """Write the decoded record and the next ones while they fit. Return their bytes and the last status."""
    record, fixed = decoded[0], np.empty(FIXED_WORDS, np.int32)
    start, used, status = np.int64(run.ctypes.data), 0, 0
    while status >= 0 and used + fixed.nbytes + record["data_bytes"] <= len(run):
        if record["operations"] > MAX_OPERATIONS:
            break
        name_bytes = np.int64(record["name_bytes"]) - record["name_padding"]
        later_bytes = np.int64(record["data_bytes"]) - record["name_bytes"]
        fixed[0] = fixed.nbytes - 4 + name_bytes + later_bytes
        fixed[1], fixed[2] = record["contig"], record["position"]
        fixed[3] = record["bin"] << 16 | record["mapq"] << 8 | name_bytes
        fixed[4] = record["flag"] << 16 | record["operations"]
        fixed[5], fixed[6] = record["bases"], record["mate_contig"]
        fixed[7], fixed[8] = record["mate_position"], record["insert"]
        copy(start + used, np.int64(fixed.ctypes.data), fixed.nbytes)
        used += fixed.nbytes
        copy(start + used, record["data"], name_bytes)
        copy(start + used + name_bytes, record["data"] + record["name_bytes"], later_bytes)
        used += name_bytes + later_bytes
        status = read(file, source, np.int64(decoded.ctypes.data))
    return used, status
