"""BAM and CRAM files: their headers, and their records as a stream of BAM bytes."""

import os
import re
import struct
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import IntFlag
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import IO

from karyoflow.errors import InputError
from karyoflow.reads.bam.bgzf import END, EOF_BLOCK, MAX_BLOCK_BYTES, DamageError, inflate
from karyoflow.reads.bam.htslib import start_tool
from karyoflow.reads.bam.index import contig_starts
from karyoflow.store.reading import reading

SUFFIXES = (".bam", ".cram")
UNPLACED = "*"  # stands for the records that have no contig
CRAM_EOF = b"\xe0EOF"  # the position of the container that ends every CRAM file since version 2.1
TAIL_BYTES = 38  # the size of that container, and more than BGZF's last block
HEADER_CELL = re.compile(rb"^@CO\tCB:([^\t\r\n]+)", re.MULTILINE)  # how DLP+ lists its cells
SEQUENCE_LINE = re.compile(rb"^@SQ\t.*", re.MULTILINE)

Runs = Iterator[list[bytearray]]


class Fields(IntFlag):
    """What is decoded of a CRAM record, as htslib's sam_fields. A BAM record is always whole."""

    PLACE = 0xFE  # These are FLAG, RNAME, POS, MAPQ, CIGAR, RNEXT and PNEXT, which need no reference.
    TAGS = 0x800  # They take longer to decode than all of those.
    BASES = 0x601  # These are QNAME, SEQ and QUAL.
    ALL = 0x1FFF


@dataclass(frozen=True)
class Header:
    contigs: dict[str, int]  # name to length, in the file's order; shared between files, so read-only
    text: bytes

    @property
    def cells(self) -> list[str]:
        return [name.decode(errors="replace") for name in HEADER_CELL.findall(self.text)]


def is_alignment(origin: str) -> bool:
    return origin.lower().endswith(SUFFIXES)


@contextmanager
def open_alignments(path: Path, *, whole: bool = True) -> Iterator[tuple[IO[bytes], bool]]:
    """Open a file and say whether it is CRAM. Damage, also if it is found later, names the file."""
    with reading(path), path.open("rb") as stream:
        magic = stream.read(4)
        is_cram = magic == b"CRAM"
        if not is_cram and magic != EOF_BLOCK[:4]:
            found = "not a BAM or CRAM file" if magic else "empty"
            raise InputError(f"{path}: {found}. Give aligned reads; `samtools view -b` converts SAM.")
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - TAIL_BYTES))
        tail = stream.read()
        if whole and not (CRAM_EOF in tail if is_cram else tail.endswith(EOF_BLOCK)):
            raise InputError(f"{path}: truncated (no end-of-file marker). Copy or make the file again.")
        stream.seek(0)
        try:
            yield stream, is_cram
        except DamageError as error:
            raise InputError(f"{path}: damaged ({error}). Copy or make it and its index again.") from error


def read_header(path: Path, *, whole: bool = True) -> Header:
    """A file's header. With `whole`, a truncated file is refused."""
    with open_alignments(path, whole=whole) as (stream, is_cram):
        if not is_cram:
            return split_header(inflate(stream, read_bytes=MAX_BLOCK_BYTES // 8))[0]
        from karyoflow.reads.bam.cram import open_cram  # BAM headers do not wait for numba to load.

        with open_cram(path) as cram:
            return text_header(cram.header_text)


@contextmanager
def open_records(
    path: Path,
    threads: int = 1,
    index: Path | None = None,
    contigs: Collection[str] = (),
    reference: Path | None = None,
    fields: Fields = Fields.PLACE | Fields.TAGS,
) -> Iterator[tuple[Header, Runs]]:
    """The header and the records' bytes: all of them or, given an index, those of `contigs`.

    The records of a CRAM file have `fields` and, with a `reference` from `prepare_reference`, their bases.
    """
    with open_alignments(path) as (stream, is_cram):
        if is_cram:
            with cram_records(path, threads, index, contigs, reference, fields) as decoded:
                yield decoded
        elif index is None:
            yield split_header(inflate(stream, threads=threads))
        else:
            header = read_header(path)
            spans = contig_spans([*header.contigs, UNPLACED], contig_starts(index), contigs)
            yield header, chain.from_iterable(read_span(stream, *span, threads) for span in spans)


def contig_spans(names: list[str], starts: list[int], chosen: Collection[str]) -> list[tuple[int, int]]:
    """The spans of virtual offsets that hold the chosen contigs.

    The spans of all contigs tile the file, so no record is lost or read twice even if the index is stale.
    The last contig that has records takes the unplaced ones with it.
    """
    filled = [(name, start) for name, start in zip(names, starts, strict=False) if start != END]
    edges = [0, *(start for _, start in filled[1:]), END]
    if len(starts) != len(names) - 1 or edges != sorted(edges):
        raise DamageError("its index belongs to another file")
    spans: list[tuple[int, int]] = []
    for (name, _), start, stop in zip(filled or [(UNPLACED, 0)], edges, edges[1:], strict=False):
        if name in chosen:
            spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, stop))
    return spans


def read_span(stream: IO[bytes], start: int, stop: int, threads: int) -> Runs:
    stream.seek(0)
    runs = inflate(stream, start, stop, threads)
    yield from runs if start else split_header(runs)[1]


@contextmanager
def cram_records(
    path: Path,
    threads: int,
    index: Path | None,
    contigs: Collection[str],
    reference: Path | None,
    fields: Fields,
) -> Iterator[tuple[Header, Runs]]:
    from karyoflow.reads.bam.cram import open_cram

    settings = [f"required_fields={fields | Fields.BASES if reference else fields:d}"]
    settings += [] if fields == Fields.ALL else ["decode_md=0"]
    settings += [f"reference={reference.absolute()}"] if reference else []
    settings += [f"nthreads={threads}"] if threads > 1 else []
    regions = [name if name == UNPLACED else f"{{{name}}}" for name in contigs]  # Names may hold colons.
    try:
        with open_cram(path, settings) as cram, closing(cram.runs(index, regions)) as runs:
            yield text_header(cram.header_text), runs
    except DamageError as error:
        if not reference:
            raise
        raise InputError(
            f"{path}: htslib cannot restore its bases from --fasta. Give the very genome that it was "
            "written with. If that is the one, the file is damaged."
        ) from error


def trusted_index(path: Path, index: Path, scratch: Path) -> Path:
    """An index with which no record of `path` is lost.

    Any index of a BAM file will do, because of `contig_spans`. htslib reads only what a CRAM's index lists,
    and says nothing if that is not all. A new one is made without decoding the records.
    """
    with open_alignments(path) as (_, is_cram):
        if not is_cram:
            return index
        fresh = scratch / "reads.crai"
        with start_tool("samtools", "index", str(path.absolute()), str(fresh)) as process:
            if process.wait():
                raise DamageError("it has an index, but htslib cannot index it; is it sorted by position?")
    return fresh


def split_header(runs: Runs) -> tuple[Header, Runs]:
    """Take the header off the front of a BAM stream."""
    content = bytearray()
    for run in runs:
        content += b"".join(run)
        if len(content) < 12:
            continue
        if not content.startswith(b"BAM\1"):
            raise DamageError("it is compressed like BAM but holds something else")
        text_end = 8 + int.from_bytes(content[4:8], "little")
        try:
            contigs_end = end_of_contigs(content, text_end)
        except struct.error:  # the header goes on in the next run
            continue
        contigs = parse_contigs(bytes(content[text_end:contigs_end]))
        text = bytes(content[8:text_end]).rstrip(b"\0")
        return Header(contigs, text), chain([[content[contigs_end:]]], runs)
    raise DamageError("it ends inside its header")


def end_of_contigs(content: bytearray, at: int) -> int:
    unpack = struct.Struct("<I").unpack_from
    (n_contigs,) = unpack(content, at)
    for _ in range(n_contigs):
        at += 8 + unpack(content, at + 4)[0]
    unpack(content, at)
    return at + 4


@lru_cache(maxsize=8)  # the files of a run share a list of up to thousands of contigs
def parse_contigs(content: bytes) -> dict[str, int]:
    contigs, at = {}, 4
    while at < len(content):
        (size,) = struct.unpack_from("<I", content, at)
        name, length = struct.unpack_from(f"<{size}sI", content, at + 4)
        contigs[name[:-1].decode(errors="replace")] = length
        at += 8 + size
    return contigs


def text_header(text: bytes) -> Header:
    """A CRAM header, which lists its contigs only as text."""
    return Header(parse_sequence_lines(tuple(SEQUENCE_LINE.findall(text))), text)


@lru_cache(maxsize=8)
def parse_sequence_lines(lines: tuple[bytes, ...]) -> dict[str, int]:
    """htslib has checked that each has a name and a length."""
    entries = ({field[:2]: field[3:] for field in line.split(b"\t")} for line in lines)
    return {entry[b"SN"].decode(errors="replace"): int(entry[b"LN"]) for entry in entries}
