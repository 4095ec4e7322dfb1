"""Whether a sample's libraries are worth sequencing deeper."""

import pandas as pd

from karyoflow.readout.sample import CONTROL, PASSED, Sample
from karyoflow.report.html import NOTHING, paragraph, table
from karyoflow.report.picker import Absent, Pane

# These are gains in fragments from twice the reads. At the first, a new fragment costs twice what the
# fragments so far did, and at the second, five times.
WORTHWHILE_GAIN, POOR_GAIN = 0.5, 0.2
YES, PERHAPS, NO, UNKNOWN = "Yes", "Perhaps", "No", "Not known"
ADVICE = {
    YES: "The libraries are far from exhausted.",
    PERHAPS: "Most new reads would be duplicates, so it pays only if the detection limits are too coarse.",
    NO: "The libraries are nearly exhausted. More cells would bring more than more reads.",
}
NO_DUPLICATES = (
    "have next to no duplicates, so nothing can be forecast for them. If their duplicates were removed, run "
    "the files as they were before that. If not, nearly all further reads would be new."
)


def deeper_sequencing(sample: Sample) -> Pane:
    if "doubling_gain" not in sample.obs:
        if "reads_total" in sample.obs:
            return Absent("An earlier release wrote this result. Run the sample again for a forecast.")
        return Absent("A count matrix does not say how many of its reads were duplicates.")
    passed = sample.fate == PASSED
    cells = sample.obs[passed if passed.any() else sample.fate != CONTROL]
    gain, n_unknown = median(cells, "doubling_gain"), cells["doubling_gain"].isna().sum()
    if n_unknown == len(cells):
        return paragraph(f"{UNKNOWN}. The cells {NO_DUPLICATES}")

    rows = [library_row(str(name), members) for name, members in cells.groupby("library", observed=True)]
    forecast = f"Twice the reads would give the median cell {gain:.0%} more fragments."
    if len({row["Sequence deeper?"] for row in rows} - {UNKNOWN}) > 1:
        pane = paragraph(f"It depends on the library. {forecast}")
    else:
        pane = paragraph(f"{answer(gain)}. {forecast} {ADVICE[answer(gain)]}")
    if n_unknown:
        pane += paragraph(f"{n_unknown:,} of the {len(cells):,} cells {NO_DUPLICATES}")
    return pane + table(rows)


def median(cells: pd.DataFrame, column: str) -> float:
    return cells[column].dropna().median()


def answer(gain: float) -> str:
    if pd.isna(gain):
        return UNKNOWN
    return YES if gain >= WORTHWHILE_GAIN else PERHAPS if gain >= POOR_GAIN else NO


def library_row(name: str, cells: pd.DataFrame) -> dict[str, str]:
    def shown(column: str, form: str) -> str:
        return NOTHING if pd.isna(value := median(cells, column)) else form.format(value)

    return {
        "Library": name or "All",
        "Cells": f"{len(cells):,}",
        "Duplicates": shown("duplicate_rate", "{:.0%}"),
        "Fragments": shown("reads_counted", "{:,.0f}"),
        "Complexity": shown("complexity", "{:,.0f}"),
        "New with twice the reads": shown("new_fragments", "{:,.0f}"),
        "Gain": shown("doubling_gain", "{:+.0%}"),
        "Sequence deeper?": answer(median(cells, "doubling_gain")),
    }
