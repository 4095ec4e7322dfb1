"""Telling a count matrix by its first lines, without the libraries that read it."""

from collections.abc import Iterable
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.text import TableHeader, find_header, first_line
from karyoflow.store.reading import reading

HDF5_MAGIC = b"\x89HDF"
BIN_COLUMNS = {
    "chr": ("chrom", "chr", "chromosome", "seqnames", "contig"),
    "start": ("start", "chromstart"),
    "end": ("end", "chromend", "stop"),
    "gc": ("gc", "gc_content", "gc.content"),
    "map": ("mappability", "map"),
    "width": ("width",),  # with strand, what R adds when it saves genomic ranges
    "strand": ("strand",),
}
LONG_COLUMNS = {"cell": ("cell_id",), "reads": ("reads",)}
ROLES = {key: role for role, keys in (BIN_COLUMNS | LONG_COLUMNS).items() for key in keys}


def is_anndata(path: Path) -> bool:
    with reading(path), path.open("rb") as stream:
        return stream.read(4) == HDF5_MAGIC


def roles(keys: Iterable[str]) -> dict[str, int]:
    """The place of each column that is not a cell."""
    return {ROLES[key]: place for place, key in reversed(list(enumerate(keys))) if key in ROLES}


def matrix_header(path: Path) -> TableHeader:
    def describes_bins(keys: set[str]) -> bool:
        found = roles(keys).keys()
        return found >= {"chr", "start", "end"} or (found >= {"chr", "gc", "map"} and "start" not in found)

    header = find_header(path, describes_bins)
    if header is None:
        raise InputError(
            f"{path}: found no header; the file starts with {first_line(path)!r}. A samplesheet needs the "
            "columns sample and path. A count matrix needs chrom, start and end, then one column per cell."
        )
    return header
