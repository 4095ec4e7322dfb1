"""Everything that one sample shows, by section."""

from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.heatmap import COLUMNS, allele_heatmap, genome_heatmap, measuring_grid
from karyoflow.plots.quality import plate_figure, quality_figure, well_positions
from karyoflow.readout.evidence import read_counts, read_states
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.report.alleles import snp_line, why_no_alleles
from karyoflow.report.clones import clone_table, limit_table
from karyoflow.report.closeups import closeups
from karyoflow.report.complexity import deeper_sequencing
from karyoflow.report.curation import decision_list
from karyoflow.report.events import event_listing
from karyoflow.report.groups import share_tables
from karyoflow.report.html import note, paragraph, picture
from karyoflow.report.instability import instability
from karyoflow.report.links import link
from karyoflow.report.methods import methods
from karyoflow.report.networks import networks
from karyoflow.report.picker import Absent, Pane

UNCALLED = (
    "Nothing was called. These are the counts, corrected for known biases and scaled to the sheet's ploidy, "
    "or else to 2."
)


def sample_panes(sample: Sample, failure: str = "") -> dict[str, Pane]:
    """By key of `SECTIONS`. `failure` is what went wrong with the sample, if anything did."""
    axis = GenomeAxis(sample)
    grid = axis.grid(COLUMNS) if sample.has_calls else measuring_grid(sample, axis)
    copies = read_states(sample, grid) if sample.has_calls else read_counts(sample, grid)[0]
    heatmap = picture(genome_heatmap(sample, axis, grid, copies), "Heatmap of copy number")
    heatmap += paragraph(link("Zoom in with the explorer."))
    unreached = Absent(_why_unreached(sample, failure))
    from_calls = {
        "clones": clone_table,
        "curation": decision_list,
        "alleles": _alleles,
        "libraries": share_tables,
        "closeups": closeups,
        "events": event_listing,
        "instability": instability,
        "limits": limit_table,
    }
    return {
        "quality": picture(quality_figure(sample), "Distributions of cell quality"),
        "complexity": deeper_sequencing(sample),
        "plates": _plates(sample),
        "heatmap": heatmap if sample.has_calls else note(UNCALLED) + heatmap,
        "networks": networks(sample, grid, copies) if "denoise" in sample.uns else unreached,
        "methods": methods(sample),
        **{key: draw(sample) if sample.has_calls else unreached for key, draw in from_calls.items()},
    }


def _why_unreached(sample: Sample, failure: str) -> str:
    if PASSED not in sample.fate:
        return "No cell of this sample passed QC, so nothing was called."
    if failure:
        return f"This sample failed before it got this far: {failure}"
    last = next((stage for stage in ("cluster", "denoise") if stage in sample.uns), "assemble")
    return f"This sample's result ends with the stage {last}. The rest of the run adds this section."


def _plates(sample: Sample) -> Pane:
    if len(wells := well_positions(sample)):
        return picture(plate_figure(sample, wells), "Depth by well")
    return Absent("The samplesheet gives this sample no wells, such as B7, in a column named well.")


def _alleles(sample: Sample) -> Pane:
    if not sample.has_alleles:
        return Absent(why_no_alleles(sample))
    return picture(allele_heatmap(sample, GenomeAxis(sample)), "Heatmap of alleles") + snp_line(sample)
