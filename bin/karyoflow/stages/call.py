"""Check the candidate clones against raw counts; call ploidy, copy number, events and the tree."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.alleles.votes import load_votes
from karyoflow.copynumber import tables
from karyoflow.copynumber.allele_slots import add_allele_slots
from karyoflow.copynumber.calling import group_cells
from karyoflow.copynumber.curation.applying import curate
from karyoflow.copynumber.curation.record import add_curation_slots
from karyoflow.copynumber.layers import cell_columns, layers
from karyoflow.copynumber.somatic import mark_somatic
from karyoflow.genome.bins import Bins
from karyoflow.genome.sex import donor_label
from karyoflow.inputs.curation.matching import of_cells, rows_of_sample
from karyoflow.model.loading import deep_cells, load_coverage, load_dispersions, passing_cells, scatter
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.segment.costs import PRIVATE_COST
from karyoflow.store.parts import Parts, write_part
from karyoflow.store.plan import CuratedCells
from karyoflow.store.schema import NO_CALL, REPEAT
from karyoflow.threads import single_threaded_libraries


@single_threaded_libraries()
def call(parts: Sequence[Path], out: Path, options: Options, *, rows: CuratedCells | None = None) -> None:
    """A scheduler gives the sample's `rows` of the plan's curation, in place of `options.curated`."""
    with Parts(*parts) as sample:
        if options.curated:
            rows = rows_of_sample(options.curated, sample.uns["sample"])
        rows = of_cells(rows or {}, sample.obs.index.tolist(), sample.uns["sample"])
        passed, deep = passing_cells(sample), deep_cells(sample)
        votes = load_votes(sample, deep, options.cpus)
        coverage, noise = load_coverage(sample, deep, options.cpus), load_dispersions(sample, deep)
        obs, var, genome = sample.obs, sample.var, Bins.of(sample.var, sample.uns)
        curves, thresholds = sample.obsm["gc_curve"], sample.uns["qc_thresholds"]
    replicating = obs["is_s_phase"].to_numpy(bool)[deep]
    candidates, given_ploidy = obs["candidate"].to_numpy()[deep], obs["given_ploidy"].to_numpy(float)[deep]
    doubtful = (obs["roughness"] > obs["max_roughness"]).to_numpy()[deep]
    grouping = group_cells(coverage, noise, votes, candidates, replicating, doubtful, given_ploidy, options)
    curated = curate(grouping, [rows.get(cell, {}) for cell in obs.index[deep]], options)
    calls = curated.calls

    profiles, readable = calls.clones.profiles, ~var["masked"].to_numpy(bool)
    if options.clones and len(grouping.clones) < options.clones:
        log.warning(
            "%d clones were asked for, but events separate only %d", options.clones, len(grouping.clones)
        )
    clones = tables.clone_table(calls, replicating)
    tree, events = tables.tree_and_event_tables(calls, clones, obs.index[deep])
    events = mark_somatic(events, var)
    curves[deep] = calls.evidence.coverage.expectation.curve
    refitted = calls.evidence.coverage.expectation.weight / var["weight"].to_numpy(np.float32)[readable]
    library_bias = scatter(refitted.T, readable, 1)
    clone_states = profiles.segments.spread(profiles.states).astype(np.int16)
    repeats = scatter(profiles.artefacts, readable, False)
    clone_states[:, profiles.artefacts] = NO_CALL
    bins = {
        "masked": var["masked"] | repeats,
        "mask_reason": pd.Categorical(np.where(repeats, REPEAT, var["mask_reason"])),
        "weight": var["weight"] * scatter(profiles.bias.astype(np.float32), readable, 0) * ~repeats,
        "normal_state": profiles.donor.normal_states(genome),
    }
    about = {
        "sex": donor_label(profiles.donor.sex, genome.sex_contigs),
        "cell_detection_limit_bp": tables.cell_detection_limit(
            calls, passed[deep] & ~curated.wishes.excluded
        ),
    }

    slots = {
        "obs": cell_columns(calls, obs, deep),
        "var": pd.DataFrame(bins, index=var.index),
        "obsm": {"gc_curve": curves},
        "varm": {"library_bias": library_bias, "clone_state": scatter(clone_states.T, readable, NO_CALL)},
        "uns": {
            "clones": clones,
            "tree": tree,
            "events": events,
            "call": about,
            "qc_thresholds": thresholds | {"doublet_score": PRIVATE_COST},
        },
    }
    add_allele_slots(slots, calls, replicating, deep, readable)
    add_curation_slots(slots, curated, rows, deep)

    with write_part(out, options.cpus) as part:
        part.add(**slots)
        for name, dtype, blocks in layers(calls, deep, readable, options.cpus):
            part.add_matrix(name, (len(obs), len(var)), dtype, blocks)
