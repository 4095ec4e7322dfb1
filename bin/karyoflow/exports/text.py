"""Tab-separated files in which a name stays text."""

import re
from pathlib import Path

import pandas as pd

from karyoflow.store.atomic import atomic

# A spreadsheet evaluates a field that begins with one of these, unless it is a plain number or a lone sign.
FORMULA = re.compile(r"(?![+-]?\d*\.?\d*\Z)\s*[=+\-@]")


def inert(text: str) -> str:
    """`text`, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def write_table(table: pd.DataFrame, path: Path, *, header: bool = True, preamble: str = "") -> None:
    table = table.copy()
    for column in table.select_dtypes(exclude=["number", "bool"]):
        values = table[column].astype(object)
        table[column] = values.map({value: inert(str(value)) for value in values.dropna().unique()})
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.write(preamble)
        table.rename(columns=inert).to_csv(
            file, sep="\t", index=False, header=header, float_format="%.8g", lineterminator="\n"
        )
