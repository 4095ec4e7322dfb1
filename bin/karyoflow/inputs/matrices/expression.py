"""Expression matrices: a table with genes in rows and cells in columns."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from karyoflow.errors import InputError
from karyoflow.inputs.matrices.matrix import check_cells
from karyoflow.inputs.text import find_header, first_line, read_rows

MIN_COLUMNS = 3
LAYOUT = "Expected a row of cell names, then for each gene its name and one value per cell."


def read_expression(path: Path) -> AnnData:
    """The table as sparse (cells, genes). The column of gene names need not have a heading."""
    header = find_header(path, lambda keys: len(keys) >= MIN_COLUMNS)
    if header is None:
        raise InputError(f"{path}: starts with {first_line(path)!r}. {LAYOUT}")
    cells = header.names[1:]
    genes: list[str] = []
    columns, values = [], []
    for line, (gene, *fields) in read_rows(path, header):
        if not genes and len(fields) == len(header.names):  # as R writes it
            cells = header.names
        if len(fields) != len(cells):
            raise InputError(
                f"{path}, row {line}: {len(fields)} values for the {len(cells)} cells named in row "
                f"{len(header.preamble) + 1}. {LAYOUT}"
            )
        row = as_levels(fields, f"{path}, row {line}")
        genes.append(gene)
        columns.append(np.flatnonzero(row).astype(np.int32))
        values.append(row[columns[-1]])
    if not genes:
        raise InputError(f"{path}: no genes. {LAYOUT}")
    check_cells(path, cells)

    starts = np.cumsum([0, *map(len, values)])
    matrix = sparse.csc_array(
        (np.concatenate(values), np.concatenate(columns), starts), (len(cells), len(genes))
    )
    # Gene symbols repeat, and spreadsheets turn several into one date, so they cannot be the index.
    var = pd.DataFrame({"gene": genes}, index=pd.RangeIndex(len(genes)).astype(str))
    return AnnData(matrix.tocsr(), obs=pd.DataFrame(index=pd.Index(cells, name="cell_id")), var=var)


def as_levels(fields: list[str], where: str) -> np.ndarray:
    remedy = "Give counts, RPKM or TPM with a decimal point, not logged or scaled."
    try:
        levels = np.array(fields, np.float32)
    except ValueError as error:
        raise InputError(f"{where}: {error}. {remedy}") from error
    wrong = ~np.isfinite(levels) | (levels < 0)
    if wrong.any():
        raise InputError(f"{where}: {fields[wrong.argmax()]!r} is no level of expression. {remedy}")
    return levels
