"""A sample's calls as tables of cells, clones, tree nodes and events."""

from collections.abc import Iterator
from itertools import chain, count

import numpy as np
import pandas as pd

from karyoflow.copynumber.calling import Calls
from karyoflow.copynumber.cells import detection_limit_bp
from karyoflow.copynumber.findings import findings, span_bp
from karyoflow.copynumber.hidden_doubling import TETRAPLOID_SHARE
from karyoflow.copynumber.ploidy import SAME_PLOIDY
from karyoflow.genome.segments import FOCAL_BP, Segments
from karyoflow.segment.costs import PRIVATE_COST, STEP_COST
from karyoflow.store.names import join_names
from karyoflow.store.schema import ALLELE_EVENT_COLUMNS, EVENT_COLUMNS, SCHEMA


def node_names(clones: list[str]) -> Iterator[str]:
    """For the root and then the ancestors. They give way to a clone that has the name."""
    for name in chain(["normal"], (f"node{number}" for number in count(1))):
        while name in clones:
            name += "_"
        yield name


def cell_ploidies(calls: Calls) -> np.ndarray:
    """A cell without calls has that of its likeliest clone, or pair of clones."""
    clones = calls.clones
    ploidy = np.where(calls.doublet, clones.doublet_ploidy, clones.profiles.ploidy[clones.best])
    for cell, profile in calls.cells.items():
        ploidy[cell] = Segments(calls.evidence.grid, profile.starts).autosomal_mean(profile.states)
    return ploidy


def cell_table(calls: Calls) -> pd.DataFrame:
    clones, grid = calls.clones, calls.evidence.grid
    profiles, ploidy = clones.profiles, cell_ploidies(calls)
    alike = np.abs(np.log(profiles.ploidy[:, None] / profiles.ploidy)) < SAME_PLOIDY
    confidence = calls.ploidy_confidence[clones.best] * (clones.posterior * alike[clones.best]).sum(1)
    n_events, aneuploid = np.zeros(len(ploidy), int), np.zeros(len(ploidy), bool)
    for cell, profile in calls.cells.items():
        n_events[cell] = len(findings(profile.events, profiles.ploidy[clones.best[cell]], grid))
        aneuploid[cell] = any(event.change and span_bp(event, grid) > FOCAL_BP for event in profile.events)
    for cell, scale in calls.own_scale.items():
        confidence[cell] = scale.confidence
    confidence[calls.doublet] = 0  # Its ploidy is that of two nuclei.
    assigned = calls.clone >= 0
    return pd.DataFrame({
        "clone": pd.Categorical.from_codes(calls.clone, calls.names),
        "clone_confidence": np.where(assigned, clones.posterior[np.arange(len(ploidy)), clones.best], np.nan),
        "ploidy": ploidy,
        "ploidy_confidence": confidence,
        "is_euploid": assigned & profiles.euploid[clones.best] & ~aneuploid,
        "is_doublet": calls.doublet,
        "doublet_score": clones.doublet_score,
        "private_events": n_events,
    })  # fmt: skip


def clone_table(calls: Calls, replicating: np.ndarray) -> pd.DataFrame:
    profiles = calls.clones.profiles
    grid, euploid = profiles.segments.grid, profiles.euploid
    cells, in_s_phase = (
        np.bincount(calls.clone[rows & (calls.clone >= 0)], minlength=len(profiles))
        for rows in (~replicating, replicating)
    )
    per_copy = profiles.evidence.expected.sum(1) / len(grid)
    per_bin = profiles.evidence.observed.sum(1) / len(grid)
    lengths = np.arange(1, len(grid) + 1)
    limits = [
        detection_limit_bp(
            per_copy[k],
            profiles.ploidy[k],
            2 * STEP_COST,
            1 / (1 / profiles.prior.variance(lengths) + (per_bin.sum() - per_bin[k]) * lengths),
            grid,
        )
        for k in range(len(profiles))
    ]
    return pd.DataFrame({
        "clone": calls.names,
        "cells": cells,
        "s_phase_cells": in_s_phase,
        "s_phase_fraction": in_s_phase / np.maximum(cells + in_s_phase, 1),
        "stability": calls.stability,
        "ploidy": profiles.ploidy,
        "ploidy_confidence": calls.ploidy_confidence,
        "ploidy_ambiguous": calls.hidden_doubling > TETRAPLOID_SHARE,
        "is_euploid": euploid,
        "detection_limit_bp": limits,
    })  # fmt: skip


def cell_detection_limit(calls: Calls, passed: np.ndarray) -> float:
    """The detection limit in a cell of median depth and ploidy."""
    evidence, ploidy = calls.evidence, calls.clones.profiles.ploidy[calls.clones.best]
    per_copy = evidence.coverage.counts.mean(1) / evidence.broad / ploidy
    no_bias = np.zeros(len(evidence.grid))
    return detection_limit_bp(
        np.median(per_copy[passed]), np.median(ploidy[passed]), PRIVATE_COST, no_bias, evidence.grid
    )


def tree_and_event_tables(
    calls: Calls, clones: pd.DataFrame, cell_names: pd.Index
) -> tuple[pd.DataFrame, pd.DataFrame]:
    profiles = calls.clones.profiles
    (root, on_branch, prior), bins = calls.history, profiles.segments.grid
    ancestors = node_names(calls.names)
    names = {root: next(ancestors)}
    nodes, events = [(names[root], "", 0, False)], []
    for parent, node in root.branches():
        below = clones.iloc[node.clones]
        names[node] = next(ancestors) if node.children else below["clone"].item()
        found = findings(list(filter(prior.believes, on_branch[node])), below["ploidy"].mean(), bins)
        nodes.append((names[node], names[parent], len(found), node.doubled and not parent.doubled))
        carriers = {
            "branch": names[node],
            "clones": join_names(below["clone"]),
            "cell": "",
            "cells": below["cells"].sum(),
            "in_all_cells": len(below) == len(clones),
        }
        events += [finding.row(bins, prior) | carriers for finding in found]
    for cell, profile in calls.cells.items():
        carrier = {"branch": "", "clones": "", "cell": cell_names[cell], "cells": 1, "in_all_cells": False}
        ploidy = profiles.ploidy[calls.clones.best[cell]]
        events += [
            finding.row(bins, calls.prior) | carrier for finding in findings(profile.events, ploidy, bins)
        ]

    numbered = [{"event": f"E{number}"} | event for number, event in enumerate(events, 1)]
    columns = EVENT_COLUMNS | (ALLELE_EVENT_COLUMNS if calls.clones.alleles else {})
    table = pd.DataFrame(numbered, columns=list(columns)).astype(columns)
    return pd.DataFrame(nodes, columns=SCHEMA["uns"]["tree"].fields), table
