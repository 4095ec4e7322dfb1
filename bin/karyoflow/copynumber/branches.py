"""The events on the branches of the tree, and the profiles without those that the counts do not support."""

from dataclasses import replace
from itertools import chain, filterfalse
from typing import NamedTuple

import numpy as np

from karyoflow.alleles.haplotypes import Haplotypes
from karyoflow.copynumber.allele_events import Departure
from karyoflow.copynumber.broad_haplotypes import BroadHaplotypes
from karyoflow.copynumber.confidence import EventPrior
from karyoflow.copynumber.events import Event, intervals
from karyoflow.copynumber.profiles import Profiles
from karyoflow.copynumber.states import state_misfit
from karyoflow.copynumber.tree import Node, build_tree
from karyoflow.model.coverage import weighted_median
from karyoflow.model.thresholds import ROUNDS


class History(NamedTuple):
    root: Node
    events: dict[Node, list[Event]]  # on the branch above each node
    prior: EventPrior  # of such events


def change_on_branch(parent: Node, node: Node, profiles: Profiles) -> np.ndarray:
    """In each segment, after any doubling. A homozygous deletion is one change, whatever it took."""
    change = node.states - parent.in_frame_of(node).sum(0).astype(int)
    runs = profiles.segments.runs(node.states)
    deepest = np.repeat(np.minimum.reduceat(change, runs), np.diff(runs, append=len(change)))
    return np.where((node.states == 0) & (change < 0), deepest, change)


def support(profiles: Profiles, clones: list[int], segments: np.ndarray, step: int) -> float:
    """The log-likelihood ratio of the `clones` having their states on `segments`, to having `step` fewer."""
    below, lengths = np.ix_(np.array(clones), segments), profiles.segments.lengths[segments]
    with_event, without = (
        state_misfit(profiles.evidence[below], states, profiles.bias_variance[below], lengths).sum()
        for states in (profiles.states[below], (profiles.states[below] - step).clip(0))
    )
    return float(without - with_event)


def branch_events(parent: Node, node: Node, profiles: Profiles) -> list[Event]:
    """What changed on a branch. An event may pass over a short stretch and leave it as it was."""
    change, segments = change_on_branch(parent, node, profiles), profiles.segments
    edges = np.r_[segments.starts, len(segments.grid)]
    found, events = intervals(change, segments.opens_contig, segments.lengths), []
    for first, last, step in found:
        if not (changed := first + np.flatnonzero(change[first:last])).size:
            continue
        after = node.states.copy()
        for inner_first, inner_last, inner_step in found:
            if first <= inner_first and inner_last <= last and inner_last - inner_first < last - first:
                after[inner_first:inner_last] -= inner_step
        copies = max(int(weighted_median(after[changed], segments.lengths[changed])), 0)
        events.append(
            Event(edges[first], edges[last], step, copies, support(profiles, node.clones, changed, step))
        )
    return events


def trace_history(profiles: Profiles, haplotypes: Haplotypes | None = None) -> History:
    """The tree, with every event on it."""
    broad = None
    if haplotypes:
        undivided, profiles = profiles, profiles.divided(haplotypes.changes)
        broad = BroadHaplotypes.of(haplotypes, undivided, profiles.segments)
    root, events = build_tree(profiles, broad), {}
    for parent, node in root.branches():
        events[node] = branch_events(parent, node, profiles)
        if haplotypes and broad:
            before, carriers = parent.in_frame_of(node).astype(int), haplotypes.only(np.array(node.clones))
            departure = Departure(profiles.segments, before, node.copies, carriers, broad.source)
            events[node] = departure.with_alleles(events[node])
    lengths = np.array([event.last - event.first for event in chain(*events.values())])
    return History(root, events, EventPrior.measure(lengths, len(events), profiles.segments.grid))


def without_weak_events(profiles: Profiles) -> Profiles:
    """Undo each event of the tree that is more likely false than true, in the clones that inherited it."""
    for _ in range(ROUNDS):
        history, states, starts = trace_history(profiles), profiles.states.copy(), profiles.segments.starts
        for parent, node in history.root.branches():
            inherited = (profiles.states[node.clones] == node.states) & (
                node.states != parent.in_frame_of(node).sum(0)
            )
            for event in filterfalse(history.prior.believes, history.events[node]):
                states[node.clones] -= event.change * (
                    inherited & (event.first <= starts) & (starts < event.last)
                )
        if (states == profiles.states).all():
            break
        profiles = replace(profiles, states=states.clip(0)).simplified()
    return profiles
