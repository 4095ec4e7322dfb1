"""Segments, genes and events as tables. Coordinates are 1-based and inclusive."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from karyoflow.model.haplotypes import haplotype_b, has_loh, minor_copies
from karyoflow.readout.alleles import clone_loh, leaves_loh
from karyoflow.readout.names import band_names, driver_names, event_names
from karyoflow.readout.runs import Runs
from karyoflow.readout.sample import Sample
from karyoflow.readout.windows import Windows
from karyoflow.store.names import join_names
from karyoflow.store.schema import NO_CALL


class Stretches(NamedTuple):
    """Of equal calls, row after row. Each array is (stretches,)."""

    row: np.ndarray
    first: np.ndarray  # among the unmasked bins
    length: np.ndarray  # in unmasked bins
    values: list[np.ndarray]  # of each layer


def stretches(bins: Windows, *layers: Runs) -> Stretches:
    """The stretches of the unmasked `bins` over which a row stays the same in all `layers`."""
    first = np.unique(np.concatenate([layer.first for layer in layers]))
    values, place = [layer.at(first) for layer in layers], bins.usable.searchsorted(first)
    opens = np.tile(np.diff(bins.table["chr"].array.codes[place], prepend=-1) != 0, (len(values[0]), 1))
    for calls in values:
        opens[:, 1:] |= calls[:, 1:] != calls[:, :-1]
    row, run = np.nonzero(opens)
    length = np.diff(row * len(bins.usable) + place[run], append=len(opens) * len(bins.usable))
    return Stretches(row, place[run], length, [calls[row, run] for calls in values])


def segments(state: Runs, names: Sequence[str] | pd.Index, bins: Windows, **others: Runs) -> pd.DataFrame:
    """Runs of one copy number in each row of `state`. A run continues across masked bins.

    Each of `others` has the same rows. It ends a run where it changes, and becomes a column.
    """
    row, first, length, values = stretches(bins, state, *others.values())
    runs = pd.DataFrame(
        {
            "name": np.asarray(names, object)[row],
            "chr": bins.table["chr"].array[first],
            "start": bins.table["start"].to_numpy()[first],
            "end": bins.table["end"].to_numpy()[first + length - 1],
            "bins": length,
            **dict(zip(["copy_number", *others], values, strict=True)),
        }
    )
    return runs[runs["copy_number"] >= 0].reset_index(drop=True)


def clone_segments(sample: Sample) -> pd.DataFrame:
    """With alleles, a segment also ends where the haplotypes' copies change, or their calls end."""
    state, alleles = sample.varm["clone_state"].T, {}
    if sample.has_alleles:
        a = sample.varm["clone_haplotype_a"].T
        loh = has_loh(state, a, sample.var["normal_state"].to_numpy())
        alleles = {"copies_a": a, "copies_b": haplotype_b(state, a), "loh": loh}
    others = {name: sample.runs_of(calls) for name, calls in alleles.items()}
    runs = segments(sample.runs_of(state), sample.clones, Windows(sample), **others)
    runs = runs.rename(columns={"name": "clone"})
    if alleles:
        calls = runs[list(alleles)].convert_dtypes()
        runs[list(alleles)] = calls.mask(runs["copies_a"] == NO_CALL, axis=0)
    return runs


class GeneCopies(NamedTuple):
    """Of one clone, each (genes,)."""

    copies: np.ndarray  # -1 for a gene without a called bin
    baseline: np.ndarray
    is_broken: np.ndarray


def gene_copies(sample: Sample, clone: str, genes: pd.DataFrame) -> GeneCopies:
    """Where a breakpoint cuts a gene, it has the value furthest from the baseline, or 0 if any part has."""
    called = np.flatnonzero(sample.called_bp)
    first, stop = called.searchsorted(sample.bins.overlapping(genes))
    state = sample.clone_state(clone)[called]
    low, high = (_reduce_spans(extreme, state, first, stop) for extreme in (np.minimum, np.maximum))
    baseline = np.append(sample.baseline(clone)[called], 0)[first]
    value = np.where((low == 0) | (baseline - low >= high - baseline), low, high)
    known = (stop > first) & (low >= 0)
    return GeneCopies(np.where(known, value, NO_CALL), baseline, known & (low != high))


def gene_table(sample: Sample) -> pd.DataFrame:
    """Each gene's copy number in each clone."""
    copies, gained, lost, broken = {}, {}, {}, {}
    for clone in sample.clones:
        value, baseline, broken[clone] = gene_copies(sample, clone, sample.genes)
        known = value != NO_CALL
        copies[f"clone_{clone}"] = pd.arrays.IntegerArray(value, ~known)
        gained[clone] = known & (value >= baseline + 1)
        lost[clone] = known & (value <= baseline - 1)
    events = shared_focal_events(sample)
    focal = dict(zip(events["event"], genes_in(sample, events), strict=True))
    marks = {"gained_in": gained, "lost_in": lost, "broken_in": broken, "focal_events": focal}
    lists = {column: _listed(rows, len(sample.genes)) for column, rows in marks.items()}
    genes = sample.genes.reset_index(drop=True)
    roles = genes["gene"].map(sample.drivers.set_index("gene")["role"].to_dict()).astype(object)
    genes = genes.assign(
        **copies, **lists, band=band_names(sample, genes), role=roles.where(roles.notna(), "")
    )
    return genes.assign(**_gene_alleles(sample)) if sample.has_alleles else genes


def _gene_alleles(sample: Sample) -> dict[str, ExtensionArray | pd.Series]:
    """For each gene: each clone's lowest minor copy number, and the clones with LOH in any part of it."""
    spans = sample.bins.overlapping(sample.genes)
    minors, in_loh = {}, {}
    for clone in sample.clones:
        minor = minor_copies(sample.clone_state(clone), sample.clone_haplotype_a(clone))
        called = np.flatnonzero(minor >= 0)
        first, stop = called.searchsorted(spans)
        lowest = _reduce_spans(np.minimum, minor[called], first, stop)
        minors[f"minor_{clone}"] = pd.arrays.IntegerArray(lowest, stop == first)
        first, stop = np.flatnonzero(clone_loh(sample, clone)).searchsorted(spans)
        in_loh[clone] = stop > first
    return {**minors, "loh_in": _listed(in_loh, len(sample.genes))}


def _reduce_spans(reduction: np.ufunc, values: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """One result for each span of `values`. That of an empty span means nothing."""
    padded = np.append(values, NO_CALL)  # reduceat cannot stop at the very end.
    return reduction.reduceat(padded, np.column_stack([first, stop]).ravel())[::2]


def _listed(marked: dict[str, np.ndarray], length: int) -> pd.Series:
    """For each of `length` rows, the keys of `marked` that select it, joined by commas."""
    names = np.full(length, "", object)
    for name, rows in marked.items():
        names[rows] += "," + join_names([name])
    return pd.Series([joined[1:] for joined in names], dtype=object)


def shared_focal_events(sample: Sample) -> pd.DataFrame:
    events = sample.events
    return events[events["focal"] & (events["cell"] == "")]


def genes_in(sample: Sample, regions: pd.DataFrame) -> list[np.ndarray]:
    """For each row of `regions`, the row numbers of the genes that it overlaps."""
    start, end = sample.genes["start"].to_numpy(), sample.genes["end"].to_numpy()
    on = sample.genes.groupby("chr", observed=True).indices
    found = []
    for chromosome, first, last in zip(regions["chr"], regions["start"], regions["end"], strict=True):
        rows = on.get(chromosome, np.empty(0, int))
        found.append(rows[(start[rows] <= last) & (end[rows] >= first)])
    return found


def event_table(sample: Sample) -> pd.DataFrame:
    """The events with their genes, bands, names and drivers. Only focal events list all their genes."""
    stored, names = sample.events, sample.genes["gene"].to_numpy()
    events = stored.drop(columns=["peak_start", "peak_end", "in_all_cells"])
    if not sample.genes.empty:
        rows = genes_in(sample, events)
        listed = [
            ",".join(names[hit]) if focal else "" for hit, focal in zip(rows, events["focal"], strict=True)
        ]
        events = events.assign(gene_count=[len(hit) for hit in rows], genes=listed)
    if sample.has_alleles:
        minor = events["minor_copy_number"].astype("Int64")
        events = events.assign(minor_copy_number=minor.mask(minor == NO_CALL), loh=leaves_loh(sample, stored))
    return events.assign(
        name=pd.Series(event_names(sample, stored), dtype=object),
        band=pd.Series(band_names(sample, stored), dtype=object),
        drivers=pd.Series(driver_names(sample, stored), dtype=object),
        peak_start=stored["peak_start"],
        peak_end=stored["peak_end"],
        in_all_cells=stored["in_all_cells"],
    )


def cell_table(sample: Sample) -> pd.DataFrame:
    """With the sample's name, so that edited copies of several can be joined for `--curated`."""
    return sample.obs.reset_index(names="cell_id").assign(sample=sample.name)
