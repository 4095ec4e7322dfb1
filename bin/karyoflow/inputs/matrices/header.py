"""Telling a count matrix by its first lines, without the libraries that read it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.regions import REGION_COLUMNS, as_position, as_region, find_roles
from karyoflow.inputs.text import TableHeader, find_header, first_line, possible_headers, split_fields
from karyoflow.store.reading import reading

HDF5_MAGIC = b"\x89HDF"
BIN_COLUMNS = REGION_COLUMNS | {
    "gc": ("gc", "gc_content", "gccontent", "pct_gc", "gc_percent", "gc_pct", "percent_gc", "gc_fraction"),
    "map": ("mappability", "map", "mapp"),
    "width": ("width", "length", "seq_len"),
}
LONG_COLUMNS = {
    "cell": ("cell_id", "cell", "cell_name", "barcode", "sample_id", "sample"),
    "reads": ("reads", "counts", "count", "readcount", "read_count", "bincount", "bincounts"),
}
# The other columns that each program writes beside the counts.
ANNOTATION_COLUMNS = {
    "featureCounts": "geneid strand",
    "QDNAseq": "feature bases blacklist residual use",
    "CopyKit": "abspos arm bin_length gene_count cgi_count dist_telomere",
    "bedtools": "name score pct_at num_a num_c num_g num_t num_n num_oth",
    "AneuFinder": "mcounts pcounts state mstate pstate copy_number mcopy_number pcopy_number",
    "HMMcopy": "valid ideal cor_gc cor_map copy multiplier modal_curve modal_quantile is_low_mappability",
    "R and pandas": "row_names rownames rn index level_0 unnamed_0",
    "people": "bin bin_id id region band cytoband gene genes pos position mid midpoint size total sum mean",
}
ANNOTATIONS = {key for keys in ANNOTATION_COLUMNS.values() for key in keys.split()}
NOT_CELLS = ANNOTATIONS.union(*BIN_COLUMNS.values())
SCORE_OR_CELL = "column 5"  # Without a header, this is what follows a BED file's name.
BIN_LABEL = re.compile(r"(?P<chr>[^\s,;]+?)[:_](?P<start>\d+)[-_:](?P<end>\d+)")  # An example is chr1:1-500.
NUC_COLUMNS = ("pct_at", "pct_gc", "num_A", "num_C", "num_G", "num_T", "num_N", "num_oth", "seq_len")


def is_anndata(path: Path) -> bool:
    with reading(path), path.open("rb") as stream:
        return stream.read(4) == HDF5_MAGIC


def roles(keys: Sequence[str]) -> dict[str, int]:
    """The place of each column that describes the bins, or that makes a table a long one."""
    return find_roles(keys, BIN_COLUMNS | LONG_COLUMNS)


def matrix_header(path: Path) -> TableHeader:
    def has(*needed: str) -> TableHeader | None:
        return find_header(path, lambda keys: roles(list(keys)).keys() >= set(needed))

    header = (
        has("chr", "start", "end")
        or has("chr", "gc", "map")  # scTCA writes no positions.
        or has("chr", "start")  # CopyKit's forerunner, varbin, writes no ends.
        or has("chr", "end")  # Ginkgo's bins have no starts.
        or header_from_rows(path)
    )
    if header is None:
        raise InputError(
            f"{path}: found no header; the file starts with {first_line(path)!r}. A samplesheet needs the "
            "columns sample and path. A count matrix needs chrom, start and end, then one column per cell."
        )
    return replace(header, names=[unquoted(name) for name in header.names])


def unquoted(name: str) -> str:
    """A name without the single quotes of deepTools."""
    return name[1:-1] if len(name) > 2 and name[0] == name[-1] == "'" else name


def header_from_rows(path: Path) -> TableHeader | None:
    """A header for a table that does not name its bins' columns, made from its first row."""
    for row in possible_headers(path):
        above = split_fields(row.preamble[-1], row.delimiter) if row.preamble else []
        if len(row.names) > 1 and BIN_LABEL.fullmatch(row.names[0]) and len(above) >= len(row.names) - 1:
            cells = above[len(above) - len(row.names) + 1 :]
            return TableHeader(row.preamble[:-1], row.delimiter, ["chrom", *cells])
        if as_region(row.names) and len(row.names) > 3:
            is_bare = all(line.startswith(("#", "track ")) or not line.strip() for line in row.preamble)
            return replace(row, names=bedtools_names(row.names), is_written=False) if is_bare else None
    return None


def bedtools_names(fields: list[str]) -> list[str]:
    """Names for a row of `bedtools multicov`: those of BED and `bedtools nuc`, and numbers for the rest."""
    names = ["chrom", "start", "end", *[""] * (len(fields) - 3)]
    if fields[5:6] in (["+"], ["-"], ["."]):
        names[3:6] = "name", "score", "strand"
    elif re.search(r"[^\d.e+-]|^\.$", fields[3]):
        names[3] = "name"
    for first in range(3, len(fields) - len(NUC_COLUMNS) + 1):
        at, gc, *bases, length = fields[first : first + len(NUC_COLUMNS)]
        counts = [as_position(count) or 0 for count in bases]
        if re.fullmatch(r"([01]\.\d{6}){2}", at + gc) and sum(counts) == as_position(length):
            names[first : first + len(NUC_COLUMNS)] = NUC_COLUMNS
    return [name or f"column {place + 1}" for place, name in enumerate(names)]
