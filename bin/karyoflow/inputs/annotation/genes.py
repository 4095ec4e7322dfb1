"""Gene annotations: GTF, GFF3 or BED."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from karyoflow.errors import InputError
from karyoflow.inputs.annotation.features import feature_lines, read_bed

GTF_FIELDS = 9
NAME_KEYS = [re.compile(rf'(?:^|;)\s*{key}[ =]"?([^";]+)') for key in ("gene_name", "Name", "gene_id", "ID")]
PARTS = ("transcript", "exon")  # what a GTF has in place of gene lines


def read_genes(path: Path) -> pd.DataFrame:
    """One row for each gene: `chr` as the file spells it, `start` (1-based), `end` and `name`."""
    rows = read_gtf(path) if is_gtf(path) else bed_genes(path)
    genes = pd.DataFrame(rows, columns=["chr", "start", "end", "name", "identity"])
    if genes.empty:
        raise InputError(f"{path}: no genes. Give a GTF with gene or exon lines, or a BED with names.")
    spans = genes.groupby(["chr", "identity"], sort=False).agg(
        {"start": "min", "end": "max", "name": "first"}
    )
    return spans.reset_index("chr").reset_index(drop=True)


def is_gtf(path: Path) -> bool:
    _, fields = next(feature_lines(path), (0, []))
    return len(fields) >= GTF_FIELDS and not fields[2].isdigit()


def read_gtf(path: Path) -> list[tuple[str, int, int, str, str]]:
    """The gene lines or, if there are none, the transcripts and exons."""
    genes: list[tuple[str, int, int, str, str]] = []
    parts = genes.copy()
    for number, fields in feature_lines(path):
        if len(fields) < GTF_FIELDS or not (fields[3].isdigit() and fields[4].isdigit()):
            raise InputError(f"{path}, line {number}: not GTF. Expected nine tab-separated fields.")
        is_gene = fields[2] == "gene"
        if is_gene or (not genes and fields[2] in PARTS):
            names = [found[1] for key in NAME_KEYS if (found := key.search(fields[8]))]
            if names:
                row = fields[0], int(fields[3]), int(fields[4]), names[0], names[-1]
                (genes if is_gene else parts).append(row)
    return genes or parts


def bed_genes(path: Path) -> list[tuple[str, int, int, str, str]]:
    """Regions that share a name and overlap are one gene. Distant copies of a name stay apart."""
    return list(
        merge_named(sorted((contig, name, start, end) for contig, start, end, name in read_bed(path)))
    )


def merge_named(regions: list[tuple[str, str, int, int]]) -> Iterator[tuple[str, int, int, str, str]]:
    current, reach, identity = None, 0, 0
    for contig, name, start, end in regions:
        if (contig, name) != current or start >= reach:
            current, reach, identity = (contig, name), 0, identity + 1
        reach = max(reach, end)
        yield contig, start + 1, end, name or f"{contig}:{start + 1}-{end}", str(identity)
