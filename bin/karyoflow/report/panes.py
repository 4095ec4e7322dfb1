"""Everything that one sample shows, by section. Each matrix is read once."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from markupsafe import Markup

from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.embedding import embedding_figure, projections
from karyoflow.plots.heatmap import COLUMNS, genome_heatmap, measuring_grid, raw_beside_denoised
from karyoflow.plots.profiles import profile_figure
from karyoflow.plots.quality import plate_figure, quality_figure, well_positions
from karyoflow.readout.evidence import Profile, read_counts, read_states
from karyoflow.readout.regions import Region, whole_chromosome
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.readout.windows import Windows
from karyoflow.report import changes, clones, methods
from karyoflow.report.html import note, picture
from karyoflow.report.listing import Pane

SHOWCASE_BINS = 700  # With about one bin to a pixel, drawing does not smooth the raw panel.
MAX_PROFILES = 16  # `karyoflow plot` draws any further clone.


def sample_panes(sample: Sample, threads: int = 1) -> dict[str, Pane]:
    """By key of `SECTIONS`. A section for which the sample has nothing is absent.

    A second thread passes over the matrices while the sections that do not need them are drawn.
    """
    axis = GenomeAxis(sample)
    coarse, fine = measuring_grid(sample, axis), axis.grid(COLUMNS)
    with ThreadPoolExecutor(1) as reader:
        counts = reader.submit(read_counts, sample, coarse)
        states = reader.submit(read_states, sample, fine) if sample.has_calls else None
        reader.shutdown(wait=threads == 1)
        panes = _cell_panes(sample) | (_clone_panes(sample) if states else {})
        measured, pooled = counts.result()
        html = {"measured": picture(genome_heatmap(sample, axis, coarse, measured), "Corrected counts")}
        if "denoise" in sample.uns:
            html["denoising"] = _denoising(sample, coarse, measured)
        if states:
            html["profiles"] = _profiles(sample, axis, list(pooled.values()))
            html["heatmap"] = picture(genome_heatmap(sample, axis, fine, states.result()), "Heatmap of calls")
    return panes | _as_panes(html)


def _cell_panes(sample: Sample) -> dict[str, Pane]:
    html = {
        "quality": picture(quality_figure(sample), "Distributions of cell quality"),
        "methods": methods.methods(sample),
    }
    if len(wells := well_positions(sample)):
        html["plates"] = picture(plate_figure(sample, wells), "Depth by well")
    if points := projections(sample):
        html["embedding"] = picture(embedding_figure(sample, points), "Embeddings of the cells")
    return _as_panes(html)


def _clone_panes(sample: Sample) -> dict[str, Pane]:
    listings = {"events": changes.event_listing(sample)}
    if not sample.genes.empty:
        listings["genes"] = changes.gene_listing(sample)
    html = {
        "clones": clones.clone_table(sample),
        "limits": clones.limit_table(sample),
        "closeups": changes.closeups(sample),
    }
    if sample.obs["library"].nunique() > 1:
        html["libraries"] = clones.library_table(sample)
    return listings | _as_panes(html)


def _as_panes(html: dict[str, Markup]) -> dict[str, Pane]:
    return {key: Pane(content) for key, content in html.items()}


def _profiles(sample: Sample, axis: GenomeAxis, pooled: list[Profile]) -> Markup:
    shown = picture(profile_figure(sample, axis, pooled[:MAX_PROFILES]), "Profiles of the clones")
    if len(pooled) > MAX_PROFILES:
        shown += note(f"The {MAX_PROFILES} largest clones. karyoflow plot --clone draws any other.")
    return shown


def _denoising(sample: Sample, grid: Windows, measured: np.ndarray) -> Markup:
    if not sample.ran("denoise"):
        return note(sample.uns["denoise"]["skipped"])
    figure = raw_beside_denoised(sample, _most_varied(sample, grid, measured))
    return methods.heldout_table(sample) + picture(figure, "Raw counts beside denoised ones")


def _most_varied(sample: Sample, grid: Windows, measured: np.ndarray) -> Region:
    """The stretch with the most structure, from the good cells' copy numbers on `grid`.

    Structure is the covariance of neighbouring windows, to which counting noise adds nothing.
    """
    relative = np.nan_to_num(measured / sample.ploidy[:, None], nan=1)[sample.fate == PASSED].clip(0, 2)
    length = SHOWCASE_BINS * sample.bin_size

    def structure(windows: np.ndarray) -> float:
        centred = relative[:, windows] - relative[:, windows].mean(axis=1, keepdims=True)
        return (centred[:, 1:] * centred[:, :-1]).sum() if len(windows) > 1 else -np.inf

    tiles = grid.table.groupby(["chr", grid.table["start"] // length], observed=True).indices
    chromosome, tile = max(tiles, key=lambda key: structure(tiles[key]))
    whole = whole_chromosome(sample, chromosome)
    start = max(min(tile * length, whole.end - length) + 1, whole.start)
    return Region(chromosome, start, min(start + length - 1, whole.end))
