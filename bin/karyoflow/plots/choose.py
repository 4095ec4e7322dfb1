"""The figure that answers a request for a region, gene, clone or cell."""

from collections.abc import Sequence

from karyoflow.errors import InputError
from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.closeup import closeup
from karyoflow.plots.heatmap import COLUMNS, genome_heatmap, measuring_grid
from karyoflow.plots.profiles import profile_figure
from karyoflow.plots.style import Canvas
from karyoflow.readout.evidence import read_cell, read_counts, read_states
from karyoflow.readout.regions import find_gene, parse_region, suggest
from karyoflow.readout.sample import Sample


def figure_for(
    sample: Sample, region: str | None, gene: str | None, clones: Sequence[str], cells: Sequence[str]
) -> Canvas:
    """A close-up if a place is named, else the profiles of the clones and cells named, else the heatmap."""
    _check_names(sample, clones, cells)
    focus = find_gene(sample, gene) if gene else None
    place = parse_region(sample, region) if region else focus.flanked(sample) if focus else None
    if place:
        return closeup(sample, place, clones if clones or cells else sample.clones, cells, focus)
    axis = GenomeAxis(sample)
    if clones or cells:
        pooled = read_counts(sample, axis.grid(1))[1] if clones else {}
        profiles = [read_cell(sample, cell, axis.span) for cell in cells]
        return profile_figure(sample, axis, profiles + [pooled[clone] for clone in clones])
    grid = axis.grid(COLUMNS) if sample.has_calls else measuring_grid(sample, axis)
    copies = read_states(sample, grid) if sample.has_calls else read_counts(sample, grid)[0]
    return genome_heatmap(sample, axis, grid, copies)


def _check_names(sample: Sample, clones: Sequence[str], cells: Sequence[str]) -> None:
    if clones:
        sample.require_calls()
    problems = [
        f"No clone {clone!r} in {sample.name}. It has {', '.join(sample.clones)}."
        for clone in clones
        if clone not in sample.clones
    ]
    problems += [
        f"No cell {cell!r} in {sample.name}.{suggest(cell, sample.obs.index)}"
        for cell in cells
        if cell not in sample.obs.index
    ]
    if problems:
        raise InputError(*problems)
