"""How often each place of the genome is gained or lost, with every sample weighing the same."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from karyoflow.genome.bands import cytobands, lifted
from karyoflow.genome.contigs import genome_order
from karyoflow.readout.cohort.member import SIGNS, TRACKS, Landscape

MIN_WINDOWS = 1000  # Windows are the largest power of ten that gives this many: 1 Mb in a human genome.
MIN_CALLED_SHARE = 0.25  # A sample with calls on less of a window says nothing of it.
SAME_LENGTH = 0.95  # The bins of one chromosome, however they were filtered, end about this close together.
UNKNOWN = "unknown"


def frequency_table(landscapes: Sequence[Landscape]) -> pd.DataFrame:
    """A row for each window in which any sample has calls. Different genomes follow one another."""
    tables = [_frequencies(group).assign(genome=name) for name, group in by_genome(landscapes).items()]
    table = pd.concat(tables, ignore_index=True)
    return table[["genome", *table.columns.drop("genome")]]


def by_genome(landscapes: Sequence[Landscape]) -> dict[str, list[Landscape]]:
    """The samples that can share an axis, under the name of their commonest assembly."""
    groups: list[list[Landscape]] = []
    for landscape in landscapes:
        if group := next((group for group in groups if _share_an_axis(group[0], landscape)), None):
            group.append(landscape)
        else:
            groups.append([landscape])
    named: dict[str, list[Landscape]] = {}
    for group in groups:
        name = _commonest_assembly(group) or UNKNOWN
        earlier = sum(other.startswith(name) for other in named) if name == UNKNOWN else 0
        named[f"{name} {earlier + 1}" if earlier else name] = group
    return named


def _commonest_assembly(group: Sequence[Landscape]) -> str:
    """Of equally common ones, the last in the alphabet, so that the order of the samples does not matter."""
    assemblies = [landscape.assembly for landscape in group]
    return max(assemblies, key=lambda name: (assemblies.count(name), name))


def _share_an_axis(one: Landscape, other: Landscape) -> bool:
    """Human assemblies do, through their bands. Unknown ones do if their chromosomes are alike."""
    if one.assembly or other.assembly:
        return one.assembly == other.assembly or bool(cytobands(one.assembly) and cytobands(other.assembly))
    pairs = [(length, other.lengths[name]) for name, length in one.lengths.items() if name in other.lengths]
    return bool(pairs) and sum(map(min, pairs)) >= SAME_LENGTH * sum(map(max, pairs))


def _frequencies(group: Sequence[Landscape]) -> pd.DataFrame:
    assembly, lengths = _commonest_assembly(group), dict[str, int]()
    for landscape in group:
        for name, length in landscape.lengths.items():
            end = int(lifted(np.array(length), name, landscape.assembly, assembly))
            lengths[name] = max(lengths.get(name, 0), end)
    step = 10 ** max(int(np.log10(sum(lengths.values()) / MIN_WINDOWS)), 0)
    tables = []
    for name in genome_order(lengths):
        edges = np.append(np.arange(0, lengths[name], step), lengths[name])
        means = np.array([_means(one, name, lifted(edges, name, assembly, one.assembly)) for one in group])
        tracks = dict(zip(TRACKS, means.swapaxes(0, 1), strict=True))
        samples = np.isfinite(means[:, 0]).sum(axis=0)
        table = {"chr": name, "start": edges[:-1] + 1, "end": edges[1:], "samples": samples}
        for kind in SIGNS:
            table[f"{kind}_share"] = (np.nansum(tracks[f"{kind}_cells"], axis=0) / samples.clip(1)).round(6)
            table[f"{kind}_samples"] = (tracks[f"{kind}_clone"] >= 0.5).sum(axis=0)
            table[f"{kind}_in_all_cells"] = (tracks[f"{kind}_in_all_cells"] >= 0.5).sum(axis=0)
        tables.append(pd.DataFrame(table)[samples > 0])
    return pd.concat(tables)


def _means(landscape: Landscape, chromosome: str, edges: np.ndarray) -> np.ndarray:
    """Of each of `TRACKS` over the called bases between 0-based `edges`, (tracks, windows), or else NaN."""
    stretches = landscape.stretches[landscape.stretches["chr"] == chromosome]
    means = np.full((len(TRACKS), len(edges) - 1), np.nan)
    if stretches.empty:
        return means
    borders = np.column_stack([stretches["start"] - 1, stretches["end"]])

    def sums(values: np.ndarray | int) -> np.ndarray:
        areas = np.diff(borders)[:, 0] * values
        running = np.column_stack([areas.cumsum() - areas, areas.cumsum()])
        return np.diff(np.interp(edges, borders.ravel(), running.ravel()))

    called = sums(1)
    totals = np.array([sums(stretches[track].to_numpy()) for track in TRACKS])
    return np.divide(totals, called, out=means, where=called > MIN_CALLED_SHARE * np.diff(edges))
