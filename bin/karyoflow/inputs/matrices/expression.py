"""Expression matrices: a table with genes in rows and cells in columns."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from karyoflow.errors import InputError
from karyoflow.inputs.matrices.header import NOT_CELLS
from karyoflow.inputs.matrices.matrix import check_cells
from karyoflow.inputs.text import TableHeader, column_key, first_line, possible_headers, read_rows

MIN_COLUMNS = 3
LAYOUT = "Expected a row of cell names, then for each gene its name and one value per cell."


def read_expression(path: Path) -> AnnData:
    """The table as sparse (cells, genes). The column of gene names need not have a heading."""
    header = next(filter(names_cells, possible_headers(path)), None)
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
        if not genes:  # featureCounts, for one, puts each gene's place and length before the cells.
            places = [place for place, name in enumerate(cells) if column_key(name) not in NOT_CELLS]
        row = as_levels([fields[place] for place in places], f"{path}, row {line}")
        genes.append(gene)
        columns.append(np.flatnonzero(row).astype(np.int32))
        values.append(row[columns[-1]])
    if not genes:
        raise InputError(f"{path}: no genes. {LAYOUT}")
    cells = [cells[place] for place in places]
    check_cells(path, cells)

    starts = np.cumsum([0, *map(len, values)])
    matrix = sparse.csc_array(
        (np.concatenate(values), np.concatenate(columns), starts), (len(cells), len(genes))
    )
    # Gene symbols repeat, and spreadsheets turn several into one date, so they cannot be the index.
    var = pd.DataFrame({"gene": genes}, index=pd.RangeIndex(len(genes)).astype(str))
    return AnnData(matrix.tocsr(), obs=pd.DataFrame(index=pd.Index(cells, name="cell_id")), var=var)


def names_cells(header: TableHeader) -> bool:
    return len(set(header.names)) >= MIN_COLUMNS and not re.match(r"#($|[# ])", header.names[0])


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
