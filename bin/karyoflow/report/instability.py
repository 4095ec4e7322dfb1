"""Rates of errors as tables, for one sample's groups of cells and for a cohort's samples."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from karyoflow.readout.evidence import count_of
from karyoflow.readout.instability import ARM, CHROMOSOME, LARGEST_CLONE, NORMAL, OWN_CLONE, largest_clone
from karyoflow.readout.rates import ANY, error_rates
from karyoflow.readout.sample import Sample
from karyoflow.report.groups import without_long_columns
from karyoflow.report.html import NOTHING, folded, join, note, paragraph, table, wrapped

CAPTIONS = {
    NORMAL: "Against the normal karyotype",
    OWN_CLONE: "Against each cell's own clone",
    LARGEST_CLONE: "Against the largest clone",
}
OPEN_ROWS = 8  # Of longer tables, only the first is unfolded.


def instability(sample: Sample) -> Markup:
    """References that would give the same figures are shown once."""
    largest = sample.uns["clones"].iloc[largest_clone(sample)]
    has_several, is_aneuploid = len(sample.clones) > 1, not largest["is_euploid"]
    applies = {
        NORMAL: True,
        OWN_CLONE: has_several or is_aneuploid,
        LARGEST_CLONE: has_several and is_aneuploid,
    }
    rates, omitted = without_long_columns(error_rates(sample), f"{sample.name}.error_rates.tsv")
    rates = rates[rates["against"].map(applies)]
    labels = (rates["column"] + ": " + rates["value"].replace("", NOTHING)).where(
        rates["column"] != "", "All cells"
    )
    scored = rates.groupby("kind")["scored"].first()
    if not scored[ANY]:
        return note("No chromosome has calls on enough of its length for errors to be counted.")
    arms = f" and {count_of(scored[ARM], 'arm')}" if scored[ARM] else ", none with a known pair of arms"
    denominator = f"Each cell is scored on {count_of(scored[CHROMOSOME], 'chromosome')}{arms}."
    return rate_tables(rates, labels.rename("Group")) + paragraph(denominator) + omitted


def rate_tables(rates: pd.DataFrame, labels: pd.Series) -> Markup:
    """One for each reference. `labels` names the group of each row of `rates`, and heads the first column."""
    shown: list[Markup] = []
    for against, of_reference in rates.groupby("against", sort=False):
        kinds = (of_reference[of_reference["kind"] == kind] for kind in (CHROMOSOME, ARM, ANY))
        top = of_reference.loc[of_reference["kind"] != ANY, "rate_high"].max()
        rows = [
            {
                labels.name: wrapped(labels[either.Index]),
                "Cells": f"{either.cells:,} of {either.cells + either.left_out:,}",
                **({"Genome altered": _percent(either.fraction_altered)} if against == NORMAL else {}),
                "Chromosome errors per cell": _rate(chromosome, top),
                "Arm errors per cell": _rate(arm, top),
                "Cells with an error": _share(either),
            }
            for chromosome, arm, either in zip(*(kind.itertuples() for kind in kinds), strict=True)
        ]
        shown.append(folded(CAPTIONS[against], table(rows), is_open=not shown or len(rows) <= OPEN_ROWS))
    return join(shown)


def _percent(share: float) -> str:
    return NOTHING if np.isnan(share) else f"{share:.1%}"


def _rate(row: pd.Series, top: float) -> Markup | str:
    """The interval is drawn on a scale from 0 to `top`."""
    if np.isnan(row.rate):
        return NOTHING
    drawn = Markup('<span class="kf-range" style="--low:{:.1%};--value:{:.1%};--high:{:.1%}"></span>')
    digits = 3 if top < 0.1 else 2
    return drawn.format(row.rate_low / top, row.rate / top, row.rate_high / top) + _with_interval(
        *(f"{value:.{digits}f}" for value in (row.rate, row.rate_low, row.rate_high))
    )


def _share(row: pd.Series) -> Markup | str:
    if np.isnan(row.share):
        return NOTHING
    return _with_interval(
        f"{row.affected:,} = {row.share:.0%}", f"{100 * row.share_low:.0f}", f"{row.share_high:.0%}"
    )


def _with_interval(value: str, low: str, high: str) -> Markup:
    return Markup("{} <small>({}\N{EN DASH}{})</small>").format(value, low, high)
