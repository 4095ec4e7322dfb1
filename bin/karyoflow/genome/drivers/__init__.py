"""Well-established cancer genes that copy number drives, on hg19 and hg38.

The coordinates are Ensembl's. The choice of genes and their roles are model-labelled: see CITATIONS.md.
"""

from functools import cache
from importlib.resources import files

import pandas as pd

ONCOGENE, SUPPRESSOR = "oncogene", "suppressor"


@cache
def driver_genes() -> pd.DataFrame:
    """`assembly`, `gene`, `role`, `chr`, `start` and `end`."""
    with (files(__name__) / "assets" / "drivers.tsv").open(encoding="utf-8") as table:
        return pd.read_csv(table, sep="\t")
