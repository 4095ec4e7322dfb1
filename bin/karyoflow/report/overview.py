"""The sections that compare all samples of a run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Self

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from karyoflow.plots.style import FATE_COLOURS, short_number
from karyoflow.readout.sample import CONTROL, EXCLUDED, FAILED, FATES, PASSED, Sample
from karyoflow.readout.verdict import Verdict, judge
from karyoflow.report.html import NOTHING, cells, chip, framed, join, paragraph
from karyoflow.report.links import leads_to, link
from karyoflow.report.picker import pick_button

STATUS_COLOURS = {"fail": "#c62839", "warn": "#b26a00", "pass": "#2e7d54"}
FAILURE_COLOURS = (FATE_COLOURS[FAILED], "#8c2f39", "#f29ca3", "#5c5c5c")
READ_FATES = {
    "reads_counted": ("Counted", FATE_COLOURS[PASSED]),
    "reads_second_mate": ("Second mate", "#a8d5c2"),
    "reads_duplicate": ("Duplicate", "#e6a100"),
    "reads_low_mapq": ("Low mapping quality", "#8e6bbf"),
    "reads_unmapped": ("Unmapped", FATE_COLOURS[FAILED]),
    "reads_in_other_barcodes": ("Barcode is no cell", "#8c564b"),
    "reads_without_barcode": ("No barcode", "#c49c94"),
    "reads_off_bins": ("Other contigs", "#1f78b4"),
    "reads_secondary": ("Secondary or supplementary", "#8a8f98"),
    "reads_qc_failed": ("Failed by the sequencer", "#5c5c5c"),
}
STATISTICS: dict[str, dict[str, Any]] = {
    "cells": {"title": "Cells", "format": "{:,.0f}", "scale": "Greys"},
    "passed": {"title": "Passed", "suffix": "%", "min": 0, "max": 100, "scale": "RdYlGn"},
    "fragments": {
        "title": "Fragments",
        "description": "Median per cell",
        "format": "{:,.0f}",
        "scale": "Blues",
    },
    "mapd": {"title": "MAPD", "description": "Median per cell", "format": "{:.2f}", "scale": "OrRd"},
    "clones": {"title": "Clones", "format": "{:.0f}", "scale": "Purples"},
}
FORMATS: dict[str, Callable[[float], str]] = {
    "cells": "{:,}".format,
    "passed": "{:.0f}%".format,
    "fragments": short_number,
    "mapd": "{:.2f}".format,
    "clones": str,
}


@dataclass(frozen=True)
class Summary:
    """One sample in a few numbers."""

    verdict: Verdict
    statistics: dict[str, float]
    cell_fates: dict[str, int]
    read_fates: dict[str, int]
    explorer: PurePosixPath | None  # from the output folder

    @classmethod
    def of(cls, sample: Sample, explorer: PurePosixPath | None) -> Self:
        obs, passed = sample.obs, sample.fate == PASSED
        medians = pd.Series({column: sample.typical(column) for column in ("fragments", "mapd")}).dropna()
        judged = ~np.isin(sample.fate, [CONTROL, EXCLUDED])
        share = float(passed[judged].mean())
        statistics = {"cells": sample.n_cells, "passed": 100 * share, **medians.to_dict()}
        if sample.has_calls:
            statistics["clones"] = len(sample.clones)
        fates = ("Failed: " + obs["qc_reason"].astype(str)).where(sample.fate == FAILED, sample.fate)
        totals = {**sample.uns.get("input", {}), **obs.filter(READ_FATES).select_dtypes("number").sum()}
        reads = {fate: int(totals[fate]) for fate in READ_FATES if totals.get(fate)}
        return cls(judge(sample), statistics, fates.value_counts().to_dict(), reads, explorer)


def sample_table(summaries: Mapping[str, Summary], failures: Mapping[str, str]) -> Markup:
    """Every sample, also one that failed before it had a result. Its reason has a line of its own."""
    bodies = []
    for name in [*summaries, *(name for name in failures if name not in summaries)]:
        summary = summaries.get(name)
        status, reason = Verdict("fail", failures[name]) if name in failures else summaries[name].verdict
        figures = summary.statistics if summary else {}
        shown = [
            pick_button(name) if summary and len(summaries) > 1 else name,
            chip(status, STATUS_COLOURS[status]),
            *(show(figures[key]) if key in figures else NOTHING for key, show in FORMATS.items()),
        ]
        remarks = [reason, *([_explorer_line(summary)] if summary else [])]
        body = Markup('<tbody{}><tr>{}</tr><tr class="kf-reason"><td colspan="{}">{}</td></tr></tbody>')
        explorer = leads_to(summary.explorer if summary else None)
        bodies.append(body.format(explorer, cells(shown), len(shown), join(map(paragraph, remarks))))
    return framed(["Sample", "Status", *(STATISTICS[key]["title"] for key in FORMATS)], join(bodies))


def _explorer_line(summary: Summary) -> Markup:
    if summary.explorer is None:
        return Markup("No explorer lies beside this result. <code>karyoflow explore</code> writes one.")
    return Markup("Explorer: {}").format(link(summary.explorer))


def general_statistics(summaries: Mapping[str, Summary]) -> dict[str, Any]:
    """Columns for the General Statistics table of a facility's own report."""
    data = {escape(name): summary.statistics for name, summary in summaries.items()}
    return {"plot_type": "generalstats", "namespace": "karyoflow", "headers": STATISTICS, "data": data}


def cell_fates(summaries: Mapping[str, Summary]) -> dict[str, Any]:
    data = {name: summary.cell_fates for name, summary in summaries.items()}
    categories = {fate: (fate, FATE_COLOURS[fate]) for fate in FATES[:-1]}
    for rank, reason in enumerate(sorted({fate for fates in data.values() for fate in fates} - set(FATES))):
        categories[reason] = (reason, FAILURE_COLOURS[rank % len(FAILURE_COLOURS)])
    return _bar_graph(data, categories, "Cells")


def read_fates(summaries: Mapping[str, Summary]) -> dict[str, Any]:
    data = {name: summary.read_fates for name, summary in summaries.items() if summary.read_fates}
    return _bar_graph(data, READ_FATES, "Reads")


def _bar_graph(
    data: Mapping[str, dict[str, int]], categories: Mapping[str, tuple[str, str]], unit: str
) -> dict[str, Any]:
    """MultiQC puts sample names into its page as they are, so they are escaped here."""
    return {
        "plot_type": "bargraph",
        "categories": {key: {"name": name, "color": colour} for key, (name, colour) in categories.items()},
        "pconfig": {
            "title": f"karyoflow: {unit}",
            "ylab": unit,
            "tt_decimals": 0,
            "height": 190 + 22 * min(len(data), 40),
        },
        "data": {escape(name): counts for name, counts in data.items()},
    }
