"""The report's chapters and sections. MultiQC sorts sections by name, which is why they are numbered."""

from dataclasses import dataclass

CHAPTERS = {
    "karyoflow_quality": ("Did it work?", "The quality of each sample and of its cells."),
    "karyoflow_clones": ("Which clones are there?", "Groups of cells that share a copy-number profile."),
    "karyoflow_changes": ("What is gained or lost?", "The events and the genes that set the clones apart."),
    "karyoflow_evidence": ("Can I believe it?", "The data behind the calls, and the limits of this run."),
}


@dataclass(frozen=True)
class Heading:
    chapter: str
    title: str
    description: str


SECTIONS = {
    "samples": Heading("karyoflow_quality", "Samples", ""),
    "cell_fates": Heading(
        "karyoflow_quality",
        "Cells",
        "Only cells that passed shape the clones. Replicating cells are sound, but their DNA is part-copied.",
    ),
    "read_fates": Heading(
        "karyoflow_quality", "Reads", "What became of every read. A pair counts once, as one fragment."
    ),
    "quality": Heading(
        "karyoflow_quality",
        "Depth, noise and GC",
        "Dashed lines are the thresholds, which adapt to each sample; noise fails a cell only if it is "
        "clearly above its line. MAPD is the median difference between neighbouring windows. Cells beyond an "
        "axis are counted in its last bar.",
    ),
    "plates": Heading(
        "karyoflow_quality",
        "Plate map",
        "Depth by well; a cross marks a failed cell. Failures along a row or an edge point to the bench.",
    ),
    "clones": Heading(
        "karyoflow_clones",
        "Clones",
        "Clones are lettered by size. Ploidy is the mean copy number.",
    ),
    "heatmap": Heading(
        "karyoflow_clones",
        "Copy number of every cell",
        "Cells are rows, grouped by clone; small groups are stretched and large ones sampled. White has no "
        "call. The tree starts from the normal genome (○), its numbers count the events on a branch, and ◆ "
        "marks a genome doubling. ▼ marks the strongest focal events, which can be narrower than a pixel.",
    ),
    "profiles": Heading(
        "karyoflow_clones",
        "Clone profiles",
        "Dots are the pooled counts of a clone's cells and the black line is the call; ▲ marks a call above "
        "the axis. Dots that gather between whole numbers suggest a mixture of clones or a wrong ploidy.",
    ),
    "libraries": Heading("karyoflow_clones", "Clones by library", "Shares of the cells that passed."),
    "embedding": Heading(
        "karyoflow_clones",
        "Embedding",
        "Each point is a cell as a network sees it. The networks propose clones and raw counts decide, "
        "so clones that differ by a few focal events may overlap here.",
    ),
    "closeups": Heading(
        "karyoflow_changes",
        "Strongest focal events",
        "Events of 3 Mb or less, shaded, in a clone that has them and in one that does not. Dots are "
        "pooled counts and the black line is the call.",
    ),
    "events": Heading(
        "karyoflow_changes",
        "Events",
        "Each change on the way from the normal genome to a clone, the largest first, and then those "
        "private to one cell. Copies are those just after the event. One in all cells may be germline or an "
        "artefact. “Not in normals” means that the panel of normals, named under Methods, lacks it.",
    ),
    "genes": Heading(
        "karyoflow_changes",
        "Genes",
        "Copies of each gene in each clone. Gained and lost are relative to the clone's median copy "
        "number. Genes in focal events come first.",
    ),
    "measured": Heading(
        "karyoflow_evidence",
        "Raw counts of every cell",
        "Each cell alone, failed ones included: counts corrected for known biases and scaled to its ploidy "
        "(2 if that is unknown), with no denoising or segmentation.",
    ),
    "denoising": Heading(
        "karyoflow_evidence",
        "Denoising",
        "Counts chosen at random are hidden from the denoiser, scTCA, and from two simple methods, and each "
        "predicts them. The error is the mean Poisson deviance: lower is better, and about 1 is "
        "counting noise, which no method can predict.",
    ),
    "limits": Heading(
        "karyoflow_evidence",
        "Detection limits",
        "The smallest gain or loss of one copy that this depth could reveal. Smaller ones may be missing.",
    ),
    "methods": Heading("karyoflow_evidence", "Methods", ""),
}
