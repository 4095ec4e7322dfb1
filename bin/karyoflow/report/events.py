"""The table of the events that one sample's clones have. `search.js` and `listing.js` work on it."""

import json

import pandas as pd
from markupsafe import Markup

from karyoflow.plots.style import INK, STATE_COLOURS
from karyoflow.readout.evidence import count_of
from karyoflow.readout.names import bands_of
from karyoflow.readout.regions import format_length
from karyoflow.readout.sample import Sample
from karyoflow.readout.tables import event_table
from karyoflow.report.html import NOTHING, cells, folded, framed, join, note, paragraph, wrapped
from karyoflow.report.links import gene_links, link
from karyoflow.store.names import split_names
from karyoflow.store.schema import NO_CALL

DELETION_RANK = 8  # The loss of all copies sorts among amplicons of this many.
LISTED_GENES = 3  # A longer list is folded.
LISTED_CLONES = 5  # A longer list gives way to the clones that lack the event, if those are fewer.
UNBROKEN_LENGTH = 15  # A list of clones of up to this many characters stays on one line.
PALE_COPIES = range(1, 5)  # The colours of these copy numbers take dark type.
WIDER_KINDS = {"amplification": "gain", "deletion": "loss"}  # A search for the second finds the first too.
CONTROLS = Markup(
    '<div class="kf-controls"><input type="search" aria-label="Search" autocomplete="off" '
    'placeholder="Search, e.g. chr8 focal gain"><output></output></div>'
)


def event_listing(sample: Sample) -> Markup:
    events = event_table(sample)
    is_private = events["cell"] != ""
    shared = [event for _, event in _strongest_first(events[~is_private]).iterrows()]
    shown = _listing(sample, shared) + _legend(sample) if shared else note("No clone has an event.")
    return shown + _elsewhere(sample, is_private.sum())


def _strongest_first(events: pd.DataFrame) -> pd.DataFrame:
    """Of equally strong events, the longest come first, and those that may be germline last."""
    copies = events["change"].abs().clip(lower=1).where(events["copy_number"] > 0, DELETION_RANK)
    strength, size = copies * events["confidence"].round(1), events["end"] - events["start"]
    ranked = events.assign(strength=strength, size=size)
    return ranked.sort_values(["strength", "in_all_cells", "size"], ascending=[False, True, False])


def _listing(sample: Sample, events: list[pd.Series]) -> Markup:
    columns = [_columns(sample, event) for event in events]
    row = Markup('<tr data-event="{}">{}</tr>')
    rows = join(
        row.format(json.dumps(_sought_by(sample, event)), cells(shown.values()))
        for event, shown in zip(events, columns, strict=True)
    )
    headings = [Markup("<button>{}</button>").format(heading) for heading in columns[0]]
    table = framed(headings, Markup("<tbody>{}</tbody>").format(rows))
    listing = Markup('<div class="kf-listing" data-clones="{}">{}{}<button class="kf-more"></button></div>')
    return listing.format(" ".join(sample.clones), CONTROLS, table)


def carriers(sample: Sample, event: pd.Series) -> str:
    """The clones that have an event. For one that all have, also whether the panel of normals lacks it."""
    clones = split_names(event["clones"])
    others = [clone for clone in sample.clones if clone not in clones]
    if event["in_all_cells"]:
        return "all cells"
    if not others and len(sample.normals):
        return "all cells, not in normals"
    if len(clones) > LISTED_CLONES and 0 < len(others) < len(clones):
        return f"all but {', '.join(others)}"
    return ", ".join(clones)


def _columns(sample: Sample, event: pd.Series) -> dict[str, object]:
    finding = f"{'focal ' * event['focal']}{event['name']}{' with LOH' * _is_loss_with_loh(event)}"
    shown: dict[str, object] = {
        "Event": link(event["event"], event=event["event"]),
        "Finding": wrapped(finding),
    }
    if not sample.drivers.empty:
        shown["Drivers"] = _genes(event["drivers"])
    size, clones = event["end"] - event["start"] + 1, carriers(sample, event)
    shown |= {
        "Chr": event["chr"],
        "Start": _number(event["start"], f"{event['start']:,}"),
        "End": _number(event["end"], f"{event['end']:,}"),
        "Size": _number(size, format_length(size)),
        "Change": _number(event["change"], f"{event['change']:+}" if event["change"] else "0"),
        "Copies": _copies(event["copy_number"]),
    }
    if sample.has_alleles:
        minor = event["minor_copy_number"]
        shown["Minor"] = _number(NO_CALL, NOTHING) if pd.isna(minor) else _number(minor, minor)
    shown |= {
        "In": wrapped(clones) if len(clones) > UNBROKEN_LENGTH else clones,
        "Cells": _number(event["cells"], f"{event['cells']:,}"),
        "Confidence": _number(event["confidence"], f"{event['confidence']:.2f}"),
    }
    if sample.has_own_genes and "genes" in event:
        count = event["gene_count"]
        shown["Genes"] = _genes(event["genes"]) if event["focal"] or not count else count_of(count, "gene")
    return shown


def _sought_by(sample: Sample, event: pd.Series) -> dict[str, object]:
    """What a search compares. `names` may be typed in part, and `terms` only whole."""
    contig, start, end = event["chr"], event["start"], event["end"]
    names = [event["kind"], WIDER_KINDS.get(event["kind"], ""), "focal" * event["focal"]]
    names += ["LOH" * _is_loss_with_loh(event), event["drivers"], event.get("genes", "")]
    covered = []
    if bands := bands_of(sample, contig):
        covered = [
            bands.chromosome + name for name in bands.names[(bands.start <= end) & (bands.end >= start)]
        ]
    return {
        "place": [contig, start, end],
        "clones": event["clones"],
        "label": carriers(sample, event),
        "terms": f"{event['event']} {event['name']} {start} {end}",
        "names": " ".join(filter(None, names)),
        "bands": " ".join(covered),
    }


def _is_loss_with_loh(event: pd.Series) -> bool:
    return bool(event["kind"] == "loss" and event.get("loh"))


def _legend(sample: Sample) -> Markup:
    remarks = {
        "Minor counts the copies of the rarer haplotype.": sample.has_alleles,
        "“Not in normals” means that the panel of normals, named under Methods, lacks it.": len(
            sample.normals
        ),
    }
    return join(paragraph(remark) for remark, applies in remarks.items() if applies)


def _elsewhere(sample: Sample, private: int) -> Markup:
    tables = [link(f"all events, with {private:,} private to one cell", table="events")] if private else []
    tables += [] if sample.genes.empty else [link("each gene's copies", table="genes")]
    tables += [link("all cells", table="cells")]
    return paragraph(Markup("In the explorer: {}.").format(join(tables, "; ")))


def _genes(names: str) -> Markup:
    links = gene_links(names)
    listed = wrapped(join(links, ", "))
    return folded(count_of(len(links), "gene"), listed) if len(links) > LISTED_GENES else listed


def _number(value: float, text: object) -> Markup:
    return Markup('<data value="{}">{}</data>').format(value, text)


def _copies(copies: int) -> Markup:
    ground, ink = STATE_COLOURS[min(copies, len(STATE_COLOURS) - 1)], INK if copies in PALE_COPIES else "#fff"
    shown = Markup('<span class="kf-copies" style="background:{};color:{}">{}</span>')
    return _number(copies, shown.format(ground, ink, copies))
