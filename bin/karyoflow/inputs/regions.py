"""How tables write a region of the genome, be it a bin of a matrix or a line of a BED file."""

import re
from collections.abc import Mapping, Sequence

# The column keys for each role, the likeliest first.
REGION_COLUMNS = {
    "chr": (
        *("chrom", "chr", "chromosome", "seqnames", "seqname", "contig", "space"),
        *("chromosome_name", "chromosome_scaffold_name"),
    ),
    "start": (
        *("start", "chromstart", "chrom_start", "bin_start", "gene_start", "start_position", "start_pos"),
        *("chrompos", "txstart"),
    ),
    "end": (
        *("end", "chromend", "chrom_end", "bin_end", "gene_end", "end_position", "end_pos"),
        *("stop", "txend"),
    ),
}
# The characters that SAM allows, and not a spreadsheet's row of totals.
CONTIG_NAME = re.compile(r"(?!(?i:total|sum|mean|average)$)[\w!#$%&+./:;?@^|~-][\w!#$%&*+./:;=?@^|~-]*")
GROUPED = "[0-9]{1,3}(?:[, '\u00a0\u202f\u2019][0-9]{3})+"  # Points are left out, as they may mark decimals.
PLAIN = re.compile(r"\d+(\.0{1,2})?|\d(\.\d+)?[eE]\+?\d\d?")  # R writes 1e+06, and pandas 1000000.0.


def find_roles(keys: Sequence[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """The place among `keys` of each role of `columns` that is there."""
    places = {role: [keys.index(key) for key in known if key in keys] for role, known in columns.items()}
    return {role: found[0] for role, found in places.items() if found}


def as_position(text: str) -> int | None:
    if re.fullmatch(GROUPED, text):
        return int(re.sub(r"\D", "", text))
    return int(float(text)) if PLAIN.fullmatch(text) and float(text).is_integer() else None


def as_region(fields: Sequence[str]) -> tuple[str, int, int] | None:
    """The contig, start and end that `fields` begin with, if they do."""
    if len(fields) < 3 or not CONTIG_NAME.fullmatch(fields[0]):
        return None
    start, end = as_position(fields[1]), as_position(fields[2])
    return None if start is None or end is None or start > end else (fields[0], start, end)
