"""Segments, genes and events as tables. Coordinates are 1-based and inclusive."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from karyoflow.readout.names import band_names, driver_names, event_names
from karyoflow.readout.sample import Sample
from karyoflow.readout.windows import Windows


def segments(state: np.ndarray, names: Sequence[str] | pd.Index, bins: Windows) -> pd.DataFrame:
    """Runs of one copy number in each row of `state` (rows, bins). A run continues across masked bins."""
    state = state.take(bins.usable, axis=1)
    opens = np.ones(state.shape, bool)
    opens[:, 1:] = state[:, 1:] != state[:, :-1]
    opens[:, np.flatnonzero(np.diff(bins.table["chr"].cat.codes)) + 1] = True
    flat = np.flatnonzero(opens)
    row, first = np.divmod(flat, state.shape[1])
    length = np.diff(flat, append=state.size)
    runs = pd.DataFrame(
        {
            "name": np.asarray(names, object)[row],
            "chr": bins.table["chr"].array[first],
            "start": bins.table["start"].to_numpy()[first],
            "end": bins.table["end"].to_numpy()[first + length - 1],
            "bins": length,
            "copy_number": state[row, first],
        }
    )
    return runs[runs["copy_number"] >= 0].reset_index(drop=True)


def clone_segments(sample: Sample) -> pd.DataFrame:
    runs = segments(sample.varm["clone_state"].T, sample.clones, Windows(sample))
    return runs.rename(columns={"name": "clone"})


def gene_table(sample: Sample) -> pd.DataFrame:
    """Each gene's copy number in each clone.

    Where a breakpoint cuts a gene, the value is the one furthest from the clone's baseline, and 0 if any
    part is deleted.
    """
    called = np.flatnonzero(~sample.var["masked"].to_numpy())
    first, stop = called.searchsorted(sample.bins.overlapping(sample.genes))
    covered, edges = stop > first, np.column_stack([first, stop]).ravel()
    copies, gained, lost, broken = {}, {}, {}, {}
    for clone in sample.clones:
        state = np.append(sample.clone_state(clone)[called], -1)  # reduceat cannot stop at the very end
        low, high = np.minimum.reduceat(state, edges)[::2], np.maximum.reduceat(state, edges)[::2]
        baseline = np.append(sample.baseline(clone)[called], 0)[first]
        value = np.where((low == 0) | (baseline - low >= high - baseline), low, high)
        known = covered & (low >= 0)
        copies[f"clone_{clone}"] = pd.arrays.IntegerArray(value, ~known)
        gained[clone] = known & (value >= baseline + 1)
        lost[clone] = known & (value <= baseline - 1)
        broken[clone] = known & (low != high)
    events = shared_focal_events(sample)
    focal = dict(zip(events["event"], genes_in(sample, events), strict=True))
    marks = {"gained_in": gained, "lost_in": lost, "broken_in": broken, "focal_events": focal}
    lists = {column: _listed(rows, len(sample.genes)) for column, rows in marks.items()}
    genes = sample.genes.reset_index(drop=True)
    roles = genes["gene"].map(sample.drivers.set_index("gene")["role"].to_dict()).astype(object)
    return genes.assign(
        **copies, **lists, band=band_names(sample, genes), role=roles.where(roles.notna(), "")
    )


def _listed(marked: dict[str, np.ndarray], length: int) -> pd.Series:
    """For each of `length` rows, the keys of `marked` that select it, joined by commas."""
    names = np.full(length, "", object)
    for name, rows in marked.items():
        names[rows] += f",{name}"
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
    return events.assign(
        name=pd.Series(event_names(sample, stored), dtype=object),
        band=pd.Series(band_names(sample, stored), dtype=object),
        drivers=pd.Series(driver_names(sample, stored), dtype=object),
        peak_start=stored["peak_start"],
        peak_end=stored["peak_end"],
        in_all_cells=stored["in_all_cells"],
    )
