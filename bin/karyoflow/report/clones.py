"""One sample's clones as tables."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from karyoflow.plots.style import clone_colours
from karyoflow.readout.evidence import count_of
from karyoflow.readout.focal import event_name, peaks, typical_call
from karyoflow.readout.names import driver_names
from karyoflow.readout.regions import format_length
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.report.html import NOTHING, bar, chip, join, paragraph, table, wrapped
from karyoflow.report.links import link
from karyoflow.store.names import split_names

MAX_NAMED_EVENTS = 2
MIN_STABILITY = 0.6  # This is the usual bound below which a cluster is not trusted.


def clone_table(sample: Sample) -> Markup:
    events = sample.events
    colours, passed = clone_colours(sample), (sample.fate == PASSED).sum()
    rows = []
    for clone in sample.uns["clones"].itertuples():
        carried = events.loc[[clone.clone in split_names(names) for names in events["clones"]]]
        share = clone.cells / passed
        remark = " euploid" if clone.is_euploid else " *" if clone.ploidy_ambiguous else ""
        row = {
            "Clone": link(chip(clone.clone, colours[clone.clone]), clone=clone.clone),
            "Cells": f"{clone.cells:,}",
            "Share": bar([("", share, colours[clone.clone])]) + f" {share:.1%}",
        }
        if hasattr(clone, "stability"):  # Older results have none.
            row["Stability"] = f"{clone.stability:.2f}"
        row["Ploidy"] = Markup("{:.2f}<small>{}</small>").format(clone.ploidy, remark)
        if sample.has_alleles:
            row["LOH"] = NOTHING if np.isnan(clone.loh_fraction) else f"{clone.loh_fraction:.1%}"
        row |= {
            "Replicating": f"{clone.s_phase_fraction:.0%}",
            "Events": f"{len(carried)} ({carried['focal'].sum()} focal)" if len(carried) else "0",
            "Amplified": _named(sample, clone.clone, carried[carried["kind"] == "amplification"]),
            "Deleted": _named(sample, clone.clone, carried[carried["kind"] == "deletion"]),
        }
        rows.append(row)
    sex, unassigned = sample.uns["call"]["sex"], sample.members("").sum()
    remarks = {
        "* Twice these copies would fit the counts too; DNA content (FACS) can tell.": any(
            sample.uns["clones"]["ploidy_ambiguous"]
        ),
        f"A clone with a stability under {MIN_STABILITY} seldom survives resampling.": any(
            stability < MIN_STABILITY for stability in sample.uns["clones"].get("stability", [])
        ),
        "LOH is given as a share of the autosomal bins that have an allele call.": sample.has_alleles,
        f"The normal genome is taken to be {sex}.": sex != "unknown",
        f"{count_of(unassigned, 'good cell')} could not be placed in a clone.": unassigned > 0,
    }
    return table(rows) + paragraph(" ".join(remark for remark, applies in remarks.items() if applies))


def _named(sample: Sample, clone: str, events: pd.DataFrame) -> Markup:
    """The first few, one to a line, with the clone's own copy number: drivers, the highest, the rarest."""
    state = sample.clone_state(clone)
    copies = [
        typical_call(state[first:stop])
        for first, stop in zip(*sample.bins.overlapping(peaks(events)), strict=True)
    ]
    has_driver = [bool(names) for names in driver_names(sample, events)]
    ranked = events.assign(has_driver=has_driver, copies=copies).sort_values(
        ["has_driver", "copies", "cells"], ascending=[False, False, True]
    )
    lines = [
        link(event_name(sample, event), event=event["event"])
        + (f" \N{MULTIPLICATION SIGN}{event['copies']}" if event["copy_number"] else "")
        for _, event in ranked.head(MAX_NAMED_EVENTS).iterrows()
    ]
    rest = Markup("<small> and {} more</small>").format(len(events) - len(lines))
    return join(lines or [NOTHING], "<br>") + (rest if len(events) > len(lines) else "")


def limit_table(sample: Sample) -> Markup:
    """Clones with the same limit share a row."""
    colours = clone_colours(sample)
    limits: list[tuple[float, str]] = [
        (limit, join([chip(clone, colours[clone]) for clone in clones], " "))
        for limit, clones in sample.uns["clones"].groupby("detection_limit_bp", dropna=False)["clone"]
    ]
    limits.append((sample.uns["call"]["cell_detection_limit_bp"], "One cell, against its clone"))
    return table(
        [
            {
                "Smallest one-copy event": format_length(limit) if limit < np.inf else "None",
                "In": wrapped(where),
            }
            for limit, where in limits
        ]
    )
