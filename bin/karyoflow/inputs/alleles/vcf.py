"""VCF and BCF files: their headers, and their records as a stream of text."""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.text import open_encoded
from karyoflow.reads.bam.bgzf import BLOCK_START, EOF_BLOCK, MAGIC
from karyoflow.reads.bam.htslib import start_tool
from karyoflow.store.reading import reading

FIXED_COLUMNS = ["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"]
CONTIG_NAME, CONTIG_LENGTH = re.compile(r"[<,]\s*ID=([^,>]+)"), re.compile(r"[<,]\s*length=(\d+)")
UNKNOWN_LENGTHS = (0, 2**31 - 1)  # Converters write these for a contig whose length they do not know.
LINES_ABOVE = 30  # This leaves room for the log lines that a redirection of stderr puts above a header.


@dataclass(frozen=True)
class VcfHeader:
    n_lines: int
    n_columns: int
    donor: str | None  # the one sample, or None in a list of sites
    lengths: dict[str, int]  # of the contigs that state one


@contextmanager
def open_vcf(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """The bytes of a VCF and their encoding. A BCF comes as VCF."""
    with reading(path):
        refuse_truncated(path)
        with xopen(path, "rb", threads=0) as stream:
            is_binary = stream.read(3) == b"BCF"
    if not is_binary:
        with open_encoded(path) as opened:
            yield opened
        return
    with start_tool("bcftools", "view", "--no-version", "-o", "/dev/stdout", str(path.absolute())) as process:
        assert process.stdout is not None
        yield process.stdout, "utf_8"
        was_read_to_end = not process.stdout.read(1)
        if was_read_to_end and process.wait():
            raise InputError(f"{path}: damaged (htslib cannot decode it). Copy or make the file again.")


def refuse_truncated(path: Path) -> None:
    """A bgzipped file that is cut between two blocks is valid gzip, and would only lack some chromosomes."""
    with path.open("rb") as stream:
        start = stream.read(BLOCK_START.size)
        if len(start) == BLOCK_START.size and BLOCK_START.unpack(start)[:2] == MAGIC:
            stream.seek(max(0, stream.seek(0, os.SEEK_END) - len(EOF_BLOCK)))
            if stream.read() != EOF_BLOCK:
                raise InputError(f"{path}: truncated (no end-of-file marker). Copy or make the file again.")


def read_vcf_header(path: Path) -> VcfHeader:
    """The header of a file with one sample or none."""
    lengths: dict[str, int] = {}
    is_of_plink, n_other_lines = False, 0
    with open_vcf(path) as (stream, encoding):
        lines = io.TextIOWrapper(stream, encoding, "replace")
        for number, text in enumerate(lines, 1):
            line = text.strip('\ufeff" \t\r\n')
            if line.upper().startswith("#CHROM"):
                # PLINK gives the position after a contig's last variant as its length.
                return column_header(path, number, text, {} if is_of_plink else lengths)
            is_of_plink |= line.startswith("##source=PLINK")
            name, length = CONTIG_NAME.search(line), CONTIG_LENGTH.search(line)
            if line.startswith("##contig=") and name and length and int(length[1]) not in UNKNOWN_LENGTHS:
                lengths[name[1].strip()] = int(length[1])
            n_other_lines += not line.startswith("#")
            if n_other_lines > LINES_ABOVE:
                break
    raise InputError(
        f"{path}: not a VCF or BCF file, which has a header that ends in a line '#CHROM POS ...'."
    )


def column_header(path: Path, number: int, line: str, lengths: dict[str, int]) -> VcfHeader:
    columns = [name.strip('\ufeff#" ') for name in line.rstrip("\r\n").split("\t")]
    if [name.upper() for name in columns[: len(FIXED_COLUMNS)]] != FIXED_COLUMNS:
        raise InputError(
            f"{path}, line {number}: expected the columns #{', '.join(FIXED_COLUMNS)} with tabs between "
            "them. Give the VCF as its program wrote it."
        )
    samples = list(filter(None, columns[len(FIXED_COLUMNS) + 1 :]))
    if len(samples) > 1:
        raise InputError(
            f"{path}: has {len(samples):,} samples ({some(samples)}), and only one can be the donor. Keep "
            "the donor's normal with `bcftools view -s NAME` or, of a population, the sites with `bcftools "
            "view -G`."
        )
    return VcfHeader(number, len(columns), next(iter(samples), None), lengths)
