"""One sample's events and genes."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from karyoflow.plots.closeup import closeup
from karyoflow.readout.evidence import count_of
from karyoflow.readout.focal import Focal, event_name, strongest_focal
from karyoflow.readout.regions import Region, format_length
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import event_table, gene_table
from karyoflow.report.html import join, note, picture
from karyoflow.report.listing import Pane, listing

DELETION_RANK = 8  # In tables, the loss of all copies sorts among amplicons of this many.
CLOSEUP_INCHES = 5.4  # Two stand side by side.
EVENT_KINDS = {
    "Start": "count",
    "Size": "length",
    "Change": "signed",
    "Copies": "copies",
    "Cells": "count",
    "Confidence": "fraction",
    "Drivers": "genes",
    "Genes": "genes",
}


def closeups(sample: Sample) -> Markup:
    cards = [_closeup(sample, focal) for focal in strongest_focal(sample)]
    if not cards:
        return note("No focal event stands out. The detection limits below say what could have been seen.")
    return Markup('<div class="kf-cards">{}</div>').format(join(cards))


def _closeup(sample: Sample, focal: Focal) -> Markup:
    """A carrier above the largest clone without the event, or a cell above its own clone."""
    event, place = focal.event, focal.place
    if event["cell"]:
        cells, where = [event["cell"]], f"cell {event['cell']}"
        clones = [clone for clone in sample.clone[sample.obs.index == event["cell"]] if clone]
    else:
        carriers = event["clones"].split(",")
        cells, where = [], f"{', '.join(carriers)} ({count_of(event['cells'], 'cell')})"
        clones = [focal.clone, *(clone for clone in sample.clones if clone not in carriers)][:2]
    figure = closeup(sample, place.flanked(sample), clones, cells, place, CLOSEUP_INCHES)
    title = f"{event_name(sample, event)}: {event['kind']}, copy number {focal.copies}"
    size = format_length(place.end - place.start + 1)
    details = [f"{event['event']}, {place} ({size})", f"In {where}, confidence {event['confidence']:.2f}"]
    if (peak := Region(place.chr, event["peak_start"], event["peak_end"])) != place:
        details.insert(1, f"Peak at {peak}")
    card = Markup("<figure><figcaption><b>{}</b><br>{}</figcaption>{}</figure>")
    return card.format(title, join(details, "<br>"), picture(figure, title))


def event_listing(sample: Sample) -> Pane:
    events = event_table(sample)
    if events.empty:
        return Pane(note("No event was found."))
    private = (events["cell"] != "").to_numpy(bool)
    shown = {
        "Event": events["event"],
        "Finding": np.where(events["focal"], "focal ", "") + events["name"],
        "Drivers": events["drivers"].str.replace(",", ", "),
        "Chr": events["chr"].astype(str),
        "Start": events["start"],
        "Size": events["end"] - events["start"] + 1,
        "Change": events["change"],
        "Copies": events["copy_number"],
        "In": ("cell " + events["cell"]).where(private, _carriers(sample, events)),
        "Cells": events["cells"],
        "Confidence": events["confidence"],
    }
    if sample.drivers.empty:
        del shown["Drivers"]
    if sample.has_own_genes and "genes" in events:
        counted = events["gene_count"].map(lambda genes: count_of(genes, "gene") if genes else "")
        shown["Genes"] = events["genes"].str.replace(",", ", ").where(events["focal"], counted)
    extremity = events["change"].abs().where(events["copy_number"] > 0, DELETION_RANK) * events["confidence"]
    rank = (-extremity).rank(method="dense", pct=True) + private
    return listing(pd.DataFrame(shown), EVENT_KINDS, "chr8 focal gain", rank)


def _carriers(sample: Sample, events: pd.DataFrame) -> pd.Series:
    """The clones that have each event. For one that all have, also whether the panel of normals lacks it."""
    clones = events["clones"].str.replace(",", ", ")
    if len(sample.normals):
        in_every_clone = clones.str.count(",") + 1 == len(sample.clones)
        clones = clones.mask(in_every_clone, "all cells, not in normals")
    return clones.mask(events["in_all_cells"], "all cells")


def gene_listing(sample: Sample) -> Pane:
    genes = gene_table(sample)
    copies = {clone: genes[f"clone_{clone}"] for clone in sample.clones}
    names = {"gained_in": "Gained in", "lost_in": "Lost in", "focal_events": "Focal events"}
    shown = {"Gene": genes["gene"], "Chr": genes["chr"].astype(str), "Start": genes["start"]}
    shown |= {name.title(): genes[name] for name in ("band", "role") if genes[name].any()} | copies
    shown |= {name: genes[column].str.replace(",", ", ") for column, name in names.items()}
    focal = (genes["focal_events"] != "").to_numpy(bool)
    changed = (genes["gained_in"] + genes["lost_in"] != "").to_numpy(bool)
    values = pd.DataFrame(copies).astype(float)
    extremity = values.max(axis=1).fillna(0).where(values.min(axis=1) != 0, DELETION_RANK) * focal
    uncalled = values.isna().all(axis=1)
    kinds = {"Start": "count"} | dict.fromkeys(copies, "copies")
    return listing(pd.DataFrame(shown), kinds, "MYC, TP53, ERBB2", uncalled - extremity - changed)
