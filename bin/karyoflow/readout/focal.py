"""Which focal events deserve a closer look, and what to call them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from karyoflow.readout.names import bands_of, coordinates, driver_names
from karyoflow.readout.regions import Region
from karyoflow.readout.sample import Sample
from karyoflow.store.names import split_names

MAX_SHOWN = 6
MAX_NAMED_GENES = 2  # A longer list is a region, not a candidate.
SIDE_BINS = 20  # This many on each side measure the level that an event departs from.
PSEUDO_COPIES = 0.1  # With this added, the loss of both copies ranks like a twentyfold gain.


@dataclass(frozen=True)
class Focal:
    event: pd.Series
    clone: str  # the carrier in which it stands out most; empty for a private event
    copies: int  # in that clone, where a later event or a doubling may have changed it
    strength: float

    @property
    def place(self) -> Region:
        return Region.of(self.event)


def strongest_focal(sample: Sample) -> list[Focal]:
    """Peaks and troughs by fold change times confidence, mixing gains and losses, one to a neighbourhood.

    Private events only fill the places that the clones' events leave.
    """
    events = sample.events
    events = events[events["focal"]]
    shared = events[events["cell"] == ""]
    private = events[events["cell"] != ""].nlargest(MAX_SHOWN, "confidence")
    spans, summits = (
        map(slice, *sample.bins.overlapping(places), strict=True) for places in (shared, peaks(shared))
    )
    found = [
        _in_best_clone(sample, event, span, peak)
        for (_, event), span, peak in zip(shared.iterrows(), spans, summits, strict=True)
        if span.stop > span.start
    ]
    candidates = [focal for focal in found if focal.strength > 0]
    candidates += [Focal(event, "", event["copy_number"], 0) for _, event in private.iterrows()]

    chosen: list[Focal] = []

    def priority(focal: Focal) -> float:
        alike = sum((other.event["change"] > 0) == (focal.event["change"] > 0) for other in chosen)
        return focal.strength / (1 + alike)

    while candidates and len(chosen) < MAX_SHOWN:
        chosen.append(max(candidates, key=priority))
        seen = chosen[-1].place.flanked(sample)
        candidates = [focal for focal in candidates if not seen.overlaps(focal.event)]
    return chosen


def _in_best_clone(sample: Sample, event: pd.Series, span: slice, peak: slice) -> Focal:
    contig, first, stop = sample.bins.contig, span.start, span.stop
    sides = [np.arange(max(first - SIDE_BINS, 0), first), np.arange(stop, min(stop + SIDE_BINS, len(contig)))]
    sides = [bins[contig[bins] == contig[first]] for bins in sides]
    options = []
    for clone in (clone for clone in sample.clones if clone in split_names(event["clones"])):
        state = sample.clone_state(clone)
        copies, levels = typical_call(state[peak]), [typical_call(state[bins]) for bins in sides]
        folds = [(max(copies, 0) + PSEUDO_COPIES) / (level + PSEUDO_COPIES) for level in levels if level >= 0]
        contrast = min(np.sign(event["change"]) * np.log2(folds), default=0)
        options.append(Focal(event, clone, copies, contrast * event["confidence"]))
    return max(options, key=lambda focal: focal.strength)


def typical_call(state: np.ndarray) -> int:
    """The median of the calls; -1 if there is none."""
    called = state[state >= 0]
    return int(np.median(called)) if len(called) else -1


def gene_label(sample: Sample, event: pd.Series) -> str:
    """The event's drivers or else its genes, if they are few enough to name it; or an empty string."""
    (drivers,) = driver_names(sample, event.to_frame().T)
    if drivers:
        names = drivers.split(",")
        return "/".join(names[:MAX_NAMED_GENES]) + "/\N{HORIZONTAL ELLIPSIS}" * (len(names) > MAX_NAMED_GENES)
    genes = sample.genes["gene"][Region.of(event).overlaps(sample.genes)]
    return "/".join(genes) if sample.has_own_genes and len(genes) <= MAX_NAMED_GENES else ""


def band_label(sample: Sample, event: pd.Series) -> str:
    """The bands of the event's peak, or an empty string."""
    bands = bands_of(sample, event["chr"])
    return bands.name(event["peak_start"], event["peak_end"]) if bands else ""


def event_name(sample: Sample, event: pd.Series) -> str:
    """Such as `KRAS (12p12.1)`, or as much of that as is known, or else the coordinates."""
    genes, band = gene_label(sample, event), band_label(sample, event)
    return f"{genes} ({band})" if genes and band else genes or band or coordinates(Region.of(event))


def peaks(events: pd.DataFrame) -> pd.DataFrame:
    """`chr`, `start` and `end` of each event's peak."""
    return events[["chr", "peak_start", "peak_end"]].set_axis(["chr", "start", "end"], axis=1)
