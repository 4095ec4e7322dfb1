"""Cells that fit no clone, each called as a clone of one."""

from dataclasses import dataclass, replace

import numpy as np

from karyoflow.copynumber.assignment import Clones
from karyoflow.copynumber.branches import branch_events
from karyoflow.copynumber.cells import Template
from karyoflow.copynumber.doubling import doubled_clones
from karyoflow.copynumber.events import Event
from karyoflow.copynumber.evidence import Evidence
from karyoflow.copynumber.ploidy import Scale
from karyoflow.copynumber.profiles import Profiles
from karyoflow.copynumber.search import Search
from karyoflow.copynumber.tree import Node
from karyoflow.model.noise import row_correlation
from karyoflow.model.thresholds import BROAD_BP
from karyoflow.segment.grouping import renumbered

LONERS_AT_ONCE = 16  # Each has a row of bins in memory, and adds its breakpoints to those of the rest.
MIN_RESEMBLANCE = 0.5  # Unrelated tumours correlate less.


@dataclass(frozen=True)
class Loner:
    template: Template
    scale: Scale
    events: list[Event]  # from the normal genome
    doubled: bool


def resemblance(evidence: Evidence, profiles: Profiles, cells: np.ndarray) -> np.ndarray:
    """The correlation of each of `cells` with each clone over the autosomes, whatever their scales."""
    windows, counts = evidence.of_cells(cells).on_windows(profiles, BROAD_BP)

    def centred(levels: np.ndarray) -> np.ndarray:
        return (levels - windows.autosomal_mean(levels)[:, None]) * np.sqrt(windows.autosomal_lengths)

    states = profiles.states[:, profiles.segments.at(windows.starts)]
    return row_correlation(centred(np.sqrt(counts.ratio))[:, None], centred(np.sqrt(states)))


def germline(profiles: Profiles, loners: np.ndarray) -> np.ndarray:
    """The normal genome, with the variants of a euploid clone that every other clone has too."""
    clones = profiles.only(np.setdiff1d(np.arange(len(profiles)), loners))
    if not clones.euploid.any():
        return profiles.normal
    change = clones.states[clones.euploid.argmax()] - profiles.normal
    return profiles.normal + change * (clones.states != profiles.normal).all(axis=0) * (np.abs(change) == 1)


def call_loners(search: Search, clones: Clones, labels: np.ndarray, cells: np.ndarray) -> dict[int, Loner]:
    """Segment and scale each of `cells` beside the real clones that `labels` give.

    One cell says little of its ploidy. It borrows that of a clone that it resembles, and its confidence
    falls to the share of its variance which that clone explains.
    """
    if not len(cells):
        return {}
    correlation = resemblance(search.evidence, clones.profiles, cells)
    borrows = (correlation.max(1) > MIN_RESEMBLANCE) & np.isnan(search.given_ploidy[cells])
    ploidy, trust = search.given_ploidy.copy(), np.ones(len(labels))
    ploidy[cells[borrows]] = clones.profiles.ploidy[correlation[borrows].argmax(1)]
    trust[cells[borrows]] = correlation[borrows].max(1) ** 2
    search = replace(search, given_ploidy=ploidy)

    loners, variable = {}, clones.profiles.segments.spread(clones.variable)
    for first in range(0, len(cells), LONERS_AT_ONCE):
        batch, groups = cells[first : first + LONERS_AT_ONCE], renumbered(labels)
        groups[batch] = groups.max() + 1 + np.arange(len(batch))
        profiles = search.profile(groups, clones)
        normal, doubled = (
            Node(germline(profiles, groups[batch])[None], False, []),
            doubled_clones(profiles).tolist(),
        )
        for cell, group in zip(batch, groups[batch], strict=True):
            states, scale = profiles.segments.spread(profiles.states[group]), profiles.scales[group]
            loners[cell] = Loner(
                Template(search.evidence.grid, states, states, variable),
                replace(scale, confidence=scale.confidence * trust[cell]),
                branch_events(normal, Node(profiles.states[[group]], doubled[group], [group]), profiles),
                doubled[group],
            )
    return loners
