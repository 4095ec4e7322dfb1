"""One sample's clones as tables."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from karyoflow.plots.style import clone_colours
from karyoflow.readout.evidence import count_of
from karyoflow.readout.regions import bin_ranges, format_length
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.report.html import NOTHING, bar, chip, join, paragraph, table

MAX_NAMED_EVENTS = 2
MAX_NAMED_GENES = 2  # a longer list is a region, not a candidate


def clone_table(sample: Sample, events: pd.DataFrame) -> Markup:
    colours, passed = clone_colours(sample), (sample.fate == PASSED).sum()
    rows = []
    for clone in sample.uns["clones"].itertuples():
        carried = events.loc[[clone.clone in names.split(",") for names in events["clones"]]]
        carried = carried.assign(copy_number=_copies_in(sample, clone.clone, carried))
        share = clone.cells / passed
        remark = " euploid" if clone.is_euploid else " ambiguous" if clone.ploidy_ambiguous else ""
        rows.append(
            {
                "Clone": chip(clone.clone, colours[clone.clone]),
                "Cells": f"{clone.cells:,}",
                "Share": join([bar([("", share, colours[clone.clone])]), f"{share:.1%}"], " "),
                "Ploidy": Markup("{:.2f}<small>{}</small>").format(clone.ploidy, remark),
                "Replicating": f"{clone.s_phase_fraction:.0%}",
                "Events": f"{len(carried)} ({carried['focal'].sum()} focal)" if len(carried) else "0",
                "Amplified": _named(
                    carried[(carried["kind"] == "amplification") & (carried["copy_number"] > 0)]
                ),
                "Deleted": _named(carried[carried["kind"] == "deletion"]),
            }
        )
    unassigned = sample.members("").sum()
    remarks = [f"Sex chromosomes: {sample.uns['call']['sex']}."]
    remarks += [f"No clone fits {count_of(unassigned, 'good cell')}."] if unassigned else []
    return table(rows) + paragraph(" ".join(remarks))


def _copies_in(sample: Sample, clone: str, events: pd.DataFrame) -> list[int]:
    """The clone's own copy number in each event, which a later event or a doubling may have changed."""
    state = sample.clone_state(clone)
    spans = [state[first:stop] for first, stop in zip(*bin_ranges(sample.var, events), strict=True)]
    return [int(np.median(span[span >= 0])) for span in spans]


def _named(events: pd.DataFrame) -> Markup:
    """The first few, one to a line: those with genes, then the highest, then the rarest."""
    order = events.assign(nameless=events.get("gene_count", 0) == 0, lower=-events["copy_number"])
    lines = [
        event_name(event)
        + (f" \N{MULTIPLICATION SIGN}{event['copy_number']}" if event["copy_number"] else "")
        for _, event in order.sort_values(["nameless", "lower", "cells"]).head(MAX_NAMED_EVENTS).iterrows()
    ]
    if len(events) > len(lines):
        lines[-1] += f", +{len(events) - len(lines)}"
    return join(lines or [NOTHING], "<br>")


def event_name(event: pd.Series) -> str:
    """Its genes if they are few, else its place."""
    if event.get("genes") and event["gene_count"] <= MAX_NAMED_GENES:
        return event["genes"].replace(",", "/")
    return f"{event['chr']}:{event['start'] / 1e6:.1f}-{event['end'] / 1e6:.1f} Mb"


def library_table(sample: Sample) -> Markup:
    colours, passed = clone_colours(sample), sample.fate == PASSED
    rows = []
    for library, cells in sample.obs.groupby("library", observed=True).indices.items():
        clones = sample.clone[cells[passed[cells]]]
        shares = {clone: (clones == clone).sum() / max(len(clones), 1) for clone in colours}
        parts = [(f"{clone or 'None'} {share:.0%}", share, colours[clone]) for clone, share in shares.items()]
        rows.append(
            {
                "Library": library or NOTHING,
                "Passed": f"{len(clones):,} of {len(cells):,}",
                "Clones": bar(parts),
            }
        )
    return Markup('<div class="kf-wide-bars">{}</div>').format(table(rows))


def limit_table(sample: Sample) -> Markup:
    colours = clone_colours(sample)
    limits = [("One cell", 1, sample.uns["call"]["cell_detection_limit_bp"])] + [
        (chip(clone.clone, colours[clone.clone]), clone.cells, clone.detection_limit_bp)
        for clone in sample.uns["clones"].itertuples()
    ]
    return table(
        [
            {
                "In": name,
                "Cells": f"{cells:,}",
                "Smallest one-copy event": format_length(limit) if limit < np.inf else "None",
            }
            for name, cells, limit in limits
        ]
    )
