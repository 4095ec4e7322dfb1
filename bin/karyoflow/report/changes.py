"""One sample's events and genes."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from karyoflow.plots.closeup import closeup
from karyoflow.readout.evidence import count_of
from karyoflow.readout.regions import Region, format_length
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import gene_table
from karyoflow.report.clones import event_name
from karyoflow.report.html import join, note, picture
from karyoflow.report.listing import Pane, listing

CLOSEUPS = 6
CLOSEUP_INCHES = 5.4  # two stand side by side


def strongest_focal(events: pd.DataFrame) -> list[pd.Series]:
    """Gains and losses in turn, by fold change times confidence; private ones last. No two overlap."""
    focal = events[events["focal"]]
    after = focal["copy_number"] + 0.1  # so that a deletion ranks like a twentyfold gain
    before = (after - focal["change"]).clip(lower=0.1)
    strength = np.abs(np.log2(after / before)) * focal["confidence"]
    private, lost = focal["cell"] != "", focal["change"] < 0
    turn = strength.groupby([private, lost]).rank(method="first", ascending=False)
    ranked = focal.iloc[np.lexsort([lost, turn, private])]
    chosen: list[pd.Series] = []
    while len(ranked) and len(chosen) < CLOSEUPS:
        chosen.append(ranked.iloc[0])
        ranked = ranked[~_place(chosen[-1]).overlaps(ranked)]
    return chosen


def closeups(sample: Sample, events: pd.DataFrame) -> Markup:
    cards = [_closeup(sample, event) for event in strongest_focal(events)]
    if not cards:
        return note("No focal event was found. The detection limits below say what could have been.")
    return Markup('<div class="kf-cards">{}</div>').format(join(cards))


def _closeup(sample: Sample, event: pd.Series) -> Markup:
    """The event's cell or its largest clone, above the largest clone without it."""
    if event["cell"]:
        cells, carriers = [event["cell"]], []
        others = [clone for clone in sample.clone[sample.obs.index == event["cell"]] if clone]
        where = f"cell {event['cell']}"
    else:
        cells, carriers = [], [clone for clone in sample.clones if clone in event["clones"].split(",")]
        others = [clone for clone in sample.clones if clone not in carriers]
        where = f"{', '.join(carriers)} ({count_of(event['cells'], 'cell')})"
    place = _place(event)
    figure = closeup(sample, place.flanked(sample), carriers[:1] + others[:1], cells, place, CLOSEUP_INCHES)
    title = f"{event_name(event)}: {event['kind']}, copy number {event['copy_number']}"
    size = format_length(place.end - place.start + 1)
    details = f"{event['event']}, {place}, {size}. In {where}. Confidence {event['confidence']:.2f}."
    card = Markup("<figure><figcaption><b>{}</b><br>{}</figcaption>{}</figure>")
    return card.format(title, details, picture(figure, title))


def _place(event: pd.Series) -> Region:
    return Region(event["chr"], int(event["start"]), int(event["end"]))


def event_listing(events: pd.DataFrame) -> Pane:
    if events.empty:
        return Pane(note("No event was found."))
    private = events["cell"] != ""
    shown = {
        "Event": events["event"],
        "Kind": np.where(events["focal"], "focal ", "") + events["kind"].astype(object),
        "Chr": events["chr"].astype(str),
        "Start": events["start"],
        "Size": events["end"] - events["start"] + 1,
        "Change": events["change"],
        "Copies": events["copy_number"],
        "In": ("cell " + events["cell"]).where(private, events["clones"].str.replace(",", ", ")),
        "Cells": events["cells"],
        "Confidence": events["confidence"],
    }
    if "genes" in events:
        counted = events["gene_count"].map(lambda genes: count_of(genes, "gene") if genes else "")
        shown["Genes"] = events["genes"].str.replace(",", ", ").where(events["focal"], counted)
    kinds = {"Start": "count", "Size": "length", "Change": "signed", "Copies": "copies", "Cells": "count"}
    rank = 2 * private + ~events["kind"].isin(["amplification", "deletion"])
    return listing(pd.DataFrame(shown), kinds | {"Confidence": "fraction"}, "chr8 focal gain", rank)


def gene_listing(sample: Sample) -> Pane:
    genes = gene_table(sample)
    copies = {clone: genes[f"clone_{clone}"] for clone in sample.clones}
    names = {"gained_in": "Gained in", "lost_in": "Lost in", "focal_events": "Focal events"}
    shown = {"Gene": genes["gene"], "Chr": genes["chr"].astype(str), "Start": genes["start"], **copies}
    shown |= {name: genes[column].str.replace(",", ", ") for column, name in names.items()}
    focal, changed = genes["focal_events"] != "", genes["gained_in"] + genes["lost_in"] != ""
    values = pd.DataFrame(copies).astype(float)
    extremity = values.max(axis=1).fillna(0).where(values.min(axis=1) != 0, 20) * focal
    kinds = {"Start": "count"} | dict.fromkeys(copies, "copies")
    return listing(pd.DataFrame(shown), kinds, "MYC, TP53, ERBB2", -(extremity + changed))
