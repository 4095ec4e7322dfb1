"""The clones' shares of the groups that the sheet's columns make."""

import pandas as pd
from markupsafe import Markup

from karyoflow.plots.style import clone_colours
from karyoflow.readout.groups import clone_shares
from karyoflow.readout.sample import Sample
from karyoflow.report.html import NOTHING, bar, join, note, table, wrapped
from karyoflow.report.picker import Absent, Pane

MAX_GROUPS = 48  # A column with more would fill several screens.


def without_long_columns(rows: pd.DataFrame, file: str) -> tuple[pd.DataFrame, Markup]:
    """The rows of all cells and of the columns that are worth showing, and a note on those that are too long.

    A column with one value says nothing new.
    """
    groups = rows.groupby("column")["value"].transform("nunique")
    too_long = rows["column"][groups > MAX_GROUPS].unique()
    remark = note(f"{file} also has the many groups of {', '.join(too_long)}.") if len(too_long) else Markup()
    return rows[(rows["column"] == "") | groups.between(2, MAX_GROUPS)], remark


def share_tables(sample: Sample) -> Pane:
    shares, omitted = without_long_columns(clone_shares(sample), f"{sample.name}.clone_shares.tsv")
    colours, tables = clone_colours(sample), []
    for column, of_column in shares[shares["column"] != ""].groupby("column", sort=False):
        rows = [
            {
                "Library" if column == "library" else wrapped(column): wrapped(value or NOTHING),
                "Passed": f"{passed:,} of {passed + left_out:,}",
                "Clones": bar(
                    (f"{clone or 'None'} {share:.0%}", share, colours[clone])
                    for clone, share in zip(group["clone"], group["share"], strict=True)
                ),
            }
            for (value, passed, left_out), group in of_column.groupby(
                ["value", "cells", "left_out"], sort=False
            )
        ]
        tables.append(table(rows))
    if not (tables or omitted):
        return Absent("This sample has only one library, and no column of the sheet divides its cells.")
    return Markup('<div class="kf-wide-bars">{}</div>').format(join(tables)) + omitted
