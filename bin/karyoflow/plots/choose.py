"""The figure that answers a request for a region, gene, clone or cell."""

from collections.abc import Sequence
from dataclasses import dataclass

from karyoflow.errors import InputError
from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.closeup import closeup
from karyoflow.plots.heatmap import COLUMNS, allele_heatmap, genome_heatmap, measuring_grid
from karyoflow.plots.profiles import profile_figure
from karyoflow.plots.shares import share_figure
from karyoflow.plots.style import Canvas, add_title, styled
from karyoflow.readout.evidence import read_cell, read_counts, read_states
from karyoflow.readout.regions import find_gene, parse_region, suggest
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import clone_tree


@dataclass(frozen=True)
class Request:
    """The options of `karyoflow plot`."""

    region: str | None = None
    gene: str | None = None
    clones: Sequence[str] = ()
    cells: Sequence[str] = ()
    alleles: bool = False
    annotate: Sequence[str] = ()
    title: str | None = None  # None stands for the sample's name
    shares: Sequence[str] = ()


@styled
def figure_for(sample: Sample, request: Request) -> Canvas:
    """A close-up if a place is named, else the profiles of the clones and cells named, else the heatmap."""
    _check_names(sample, request.clones, request.cells)
    if request.alleles:
        sample.require_alleles()
    is_detail = request.region or request.gene or request.clones or request.cells
    if is_detail and request.annotate:
        raise InputError(
            "--annotate is for the heatmap of all cells. Give no region, gene, clone or cell with it."
        )
    if request.shares:
        if is_detail or request.alleles or request.annotate:
            raise InputError("--shares is a picture of its own. Give only --title with it.")
        sample.require_calls()
        figure = share_figure(sample, request.shares)
    else:
        figure = _detail(sample, request) if is_detail else _heatmap(sample, request)
    title = sample.name if request.title is None else request.title
    return add_title(figure, title) if title else figure


def _detail(sample: Sample, request: Request) -> Canvas:
    clones, cells = request.clones, request.cells
    focus = find_gene(sample, request.gene) if request.gene else None
    place = (
        parse_region(sample, request.region) if request.region else focus.flanked(sample) if focus else None
    )
    if place:
        if sample.has_calls and not (clones or cells):
            clones = clone_tree(sample).leaves()  # Sisters are then neighbours.
        return closeup(sample, place, clones, cells, focus, alleles=request.alleles)
    axis = GenomeAxis(sample)
    pooled = read_counts(sample, axis.grid(1))[1] if clones else {}
    profiles = [read_cell(sample, cell, axis.span) for cell in cells]
    return profile_figure(sample, axis, profiles + [pooled[clone] for clone in clones])


def _heatmap(sample: Sample, request: Request) -> Canvas:
    axis = GenomeAxis(sample)
    if request.alleles:
        return allele_heatmap(sample, axis, request.annotate)
    grid = axis.grid(COLUMNS) if sample.has_calls else measuring_grid(sample, axis)
    copies = read_states(sample, grid) if sample.has_calls else read_counts(sample, grid)[0]
    return genome_heatmap(sample, axis, grid, copies, request.annotate)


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
