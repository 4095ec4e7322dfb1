"""The header of a file that holds the reads of many cells."""

import re
import struct
from collections.abc import Iterable
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.reads.bam.alignments import SEQUENCE_LINE, read_header

CONTROL = re.compile(r"[\x00-\x1f\x7f]")
PROGRAM = re.compile(rb"^@PG(?=.*?\tID:([^\t\n]+))(.*)", re.MULTILINE)
PLATFORM = re.compile(rb"^@RG.*?(\tPL:[^\t\n]+)", re.MULTILINE)


def header_value(text: str) -> bytes:
    """A name that cannot end its field or its line."""
    return CONTROL.sub("_", text).encode()


class SharedHeader:
    """What the headers of all input files say. They must list the same contigs."""

    def __init__(self, paths: list[Path]) -> None:
        first = read_header(paths[0])
        self.contigs = first.contigs
        self.sequences = SEQUENCE_LINE.findall(first.text) or [
            f"@SQ\tSN:{name}\tLN:{length}".encode() for name, length in self.contigs.items()
        ]
        self.programs: dict[bytes, bytes] = {}  # Records may name them. The first of each ID is kept.
        self.is_sorted = len(paths) == 1 and b"\tSO:coordinate" in first.text.partition(b"\n")[0]
        platforms = set()
        for path in paths:
            header = read_header(path)
            if header.contigs is not self.contigs and [*header.contigs.items()] != [*self.contigs.items()]:
                raise InputError(
                    f"{path} and {paths[0]} list different contigs, or list them in another order, so their "
                    "reads cannot share a file. Align all cells to the same genome."
                )
            self.programs = dict(PROGRAM.findall(header.text)) | self.programs
            platforms |= set(PLATFORM.findall(header.text))
        self.platform = platforms.pop() if len(platforms) == 1 else b""

    def for_cells(self, cells: Iterable[str], sample: str) -> bytes:
        """A BAM header with a read group for each cell.

        Each is a library of its own, so that reads of different cells are not taken for duplicates.
        """
        shared = b"SM:" + header_value(sample) + self.platform
        groups = [b"@RG\tID:%b\tLB:%b\t%b" % (cell, cell, shared) for cell in map(header_value, cells)]
        programs = [b"@PG" + fields for _, fields in sorted(self.programs.items())]
        text = b"\n".join([b"@HD\tVN:1.6\tSO:coordinate", *self.sequences, *groups, *programs, b""])
        parts = [b"BAM\1", counted(text), struct.pack("<I", len(self.contigs))]
        for name, length in self.contigs.items():
            parts += [counted(name.encode() + b"\0"), struct.pack("<I", length)]
        return b"".join(parts)


def counted(content: bytes) -> bytes:
    return struct.pack("<I", len(content)) + content
