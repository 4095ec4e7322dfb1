"""The regions of a BED file, as programs write it and as spreadsheets save it."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.regions import REGION_COLUMNS, as_region, find_roles
from karyoflow.inputs.text import (
    CODE_FENCE,
    DELIMITERS,
    TableHeader,
    find_header,
    has_row_names,
    open_text,
    read_rows,
    split_fields,
)

NAME_COLUMNS = {"name": ("gene_name", "symbol", "gene_symbol", "hgnc_symbol", "gene", "name2", "name")}
NO_FEATURE = re.compile(rf"""[\s,;"]*$|"?(#|track\s|browser\s|{CODE_FENCE})""")
# A line with a number as a field of its own, or with a range, is a damaged region and no title.
HAS_POSITION = re.compile(r"""[\t,;]\s*"?\d[\d.]*"?\s*([\t,;]|$)|^\S+ +\d+ |:[\d,]+-\d""")
HEADER = re.compile(r"\W*chr(om|omosome)?\W+(chrom)?start\W", re.IGNORECASE)

Region = tuple[str, int, int, str]


def feature_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The number and text of each line of a BED, GTF or GFF file that is not blank or a remark."""
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if line.startswith("##FASTA"):
                return
            if not NO_FEATURE.match(line):
                yield number, line.rstrip("\n")


def read_bed(path: Path) -> Iterator[Region]:
    """Contig, start (0-based), end and name (or "") of each region."""
    return (region for region, _ in stranded_regions(path))


def stranded_regions(path: Path) -> Iterator[tuple[Region, str]]:
    """Each region, with its strand or ""."""
    header = bed_header(path)
    for number, fields in named_fields(path, header) if header else plain_fields(path):
        if (region := as_region(fields)) is None:
            raise not_bed(path, number, " ".join(fields[:3]))
        name = unicodedata.normalize("NFC", "".join(fields[3:4]).strip("'"))
        yield (*region, "" if name == "." else name), "".join(fields[5:6])


def bed_header(path: Path) -> TableHeader | None:
    """A header that stands above all regions and describes the first."""
    header = find_header(
        path, lambda keys: find_roles(list(keys), REGION_COLUMNS).keys() == REGION_COLUMNS.keys()
    )
    if header is None or any(map(region_fields, header.preamble)):
        return None
    _, first = next(named_fields(path, header), (0, []))
    return header if as_region(first) else None


def region_fields(line: str) -> list[str]:
    """The fields of a line under the delimiter that makes it a region, or none."""
    splits = (split_fields(line, delimiter) for delimiter in DELIMITERS)
    return next(filter(as_region, splits), [])


def not_bed(path: Path, number: int, line: str) -> InputError:
    return InputError(
        f"{path}, line {number}: {line[:80]!r} is not BED. Expected a contig, then a start and an end "
        "as plain whole numbers in that order, tab-separated."
    )


def plain_fields(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The fields of each line, below any titles."""
    titles: list[tuple[int, str]] = []
    has_begun = False
    for number, line in feature_lines(path):
        if fields := region_fields(line):
            has_begun = True
            yield number, fields
        elif HEADER.match(line):  # Files that were joined repeat theirs.
            continue
        elif has_begun or HAS_POSITION.search(line):
            raise not_bed(path, number, line)
        else:
            titles.append((number, line))
    if titles and not has_begun:
        raise not_bed(path, *titles[0])


def named_fields(path: Path, header: TableHeader) -> Iterator[tuple[int, list[str]]]:
    """The fields of each row in BED's order, whatever order the header gives them."""
    places = find_roles(header.keys, REGION_COLUMNS | NAME_COLUMNS | {"strand": ("strand",)})
    after_end = places["end"] + 1
    if "name" not in places and header.keys[after_end : after_end + 1] not in (["width"], ["strand"]):
        places["name"] = after_end
    for number, fields in read_rows(path, header):
        if fields == header.names or (fields[0] and NO_FEATURE.match(f"{fields[0]} ")):
            continue
        is_shifted = has_row_names(header, fields) and as_region(in_bed_order(fields[1:], places))
        yield number, in_bed_order(fields[1:] if is_shifted else fields, places)


def in_bed_order(fields: list[str], places: dict[str, int]) -> list[str]:
    roles = ("chr", "start", "end", "name", "score", "strand")
    return [fields[places[role]] if places.get(role, len(fields)) < len(fields) else "" for role in roles]
