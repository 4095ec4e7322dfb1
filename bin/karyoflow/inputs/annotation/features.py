"""The lines of BED, GTF and GFF files."""

from collections.abc import Iterator
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.text import open_text


def feature_lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and fields of each line of a BED, GTF or GFF file that describes a feature."""
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.startswith("##FASTA"):
                return
            if line.strip() and not line.startswith(("#", "track ", "browser ")):
                yield number, [field.strip() for field in line.split("\t" if "\t" in line.strip() else None)]


def read_bed(path: Path) -> Iterator[tuple[str, int, int, str]]:
    """Contig, start (0-based), end and name (or "") of each region."""
    for number, fields in feature_lines(path):
        if fields[0].casefold() in ("chr", "chrom", "chromosome"):
            continue
        try:
            start, end = (int(float(field)) for field in fields[1:3])  # R writes 1e+06
            if not 0 <= start <= end:
                raise ValueError
        except (ValueError, OverflowError) as error:
            found = " ".join(fields[:3])[:80]
            raise InputError(
                f"{path}, line {number}: {found!r} is not BED. Expected contig, start and end, tab-separated."
            ) from error
        yield fields[0], start, end, "".join(fields[3:4])
