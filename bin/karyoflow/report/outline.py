"""The report's chapters and sections. MultiQC sorts sections by name, which is why they are numbered."""

from dataclasses import dataclass

CHAPTERS = {
    "karyoflow_quality": ("Did it work?", "The quality of each sample and of its cells."),
    "karyoflow_clones": ("Which clones are there?", "Groups of cells that share a copy-number profile."),
    "karyoflow_changes": ("What is gained or lost?", "The events that set the clones apart."),
    "karyoflow_cohort": ("What do the samples share?", "The samples' calls side by side."),
    "karyoflow_evidence": ("Can I believe it?", "The limits of this run, and how it was done."),
}


@dataclass(frozen=True)
class Heading:
    chapter: str
    title: str
    description: str


SECTIONS = {
    "samples": Heading(
        "karyoflow_quality",
        "Samples",
        "To check any event, gene or cell, open the sample's explorer. It is a file of its own: "
        "send it along with this report.",
    ),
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
        "Depth by well; a cross marks a failed cell, and a square a control. Failures along a row or an "
        "edge point to the bench.",
    ),
    "complexity": Heading(
        "karyoflow_quality",
        "Should we sequence deeper?",
        "Medians of the cells that passed. Complexity is the least number of distinct fragments that a "
        "cell's library holds. Optical duplicates make the forecast err on the low side.",
    ),
    "clones": Heading(
        "karyoflow_clones",
        "Clones",
        "Clones are lettered by size, unless they were curated. Ploidy is the mean copy number.",
    ),
    "curation": Heading(
        "karyoflow_clones",
        "Curation",
        "Changes to the automatic result. A clone whose cells or ploidy changed was called again from its "
        "pooled counts, and so were the tree and the events.",
    ),
    "heatmap": Heading(
        "karyoflow_clones",
        "Copy number of every cell",
        "Cells are rows, grouped by clone; small groups are stretched and large ones sampled. White has no "
        "call. The tree starts from the normal genome (○). A branch is as long as its number of events, "
        "unless // shortens it, and ◆ marks a genome doubling. ▼ marks the strongest focal events.",
    ),
    "alleles": Heading(
        "karyoflow_clones",
        "Alleles of every cell",
        "How the copies divide between the two haplotypes. LOH, loss of heterozygosity, leaves only one. At "
        "any place, A is the same haplotype in every cell. White has no call.",
    ),
    "libraries": Heading(
        "karyoflow_clones", "Clones by group", "Shares of the cells that passed, by each column of the sheet."
    ),
    "closeups": Heading(
        "karyoflow_changes",
        "Strongest focal events",
        "Events or peaks of up to 3 Mb, shaded, in a clone that has them and in the closest one that does "
        "not. Dots are pooled counts and the black line is the call. The explorer shows any other event.",
    ),
    "events": Heading(
        "karyoflow_changes",
        "Events",
        "Each change on the way from the normal genome to a clone, the strongest first. Copies are those "
        "just after the event. One in all cells may be germline or an artefact.",
    ),
    "instability": Heading(
        "karyoflow_changes",
        "Chromosome and arm errors",
        "An error is a gain or loss of at least 90% of an arm, or of every arm of a chromosome, in a cell "
        "that passed QC. Against the normal karyotype, inherited changes count. Against a cell's own clone "
        "they do not, nor does an error that recurs so often that its cells form a clone. The 95% intervals "
        "allow for the sampling of cells, but not for differences between replicates.",
    ),
    "frequencies": Heading(
        "karyoflow_cohort",
        "Gains and losses",
        "Against each cell's median copy number, so that a genome doubling is no gain. Every sample weighs "
        "the same wherever it has calls, and its normal cells count too. A change in all cells of a sample "
        "may be germline or an artefact.",
    ),
    "drivers": Heading(
        "karyoflow_cohort",
        "Drivers by sample",
        "Oncogenes that a clone has gained and suppressors that it has lost, with the share of the sample's "
        "cells. Those most often amplified or deleted come first. * marks a change in all cells, which may "
        "be germline or an artefact, and ? a gene without a call.",
    ),
    "cohort_rates": Heading(
        "karyoflow_cohort", "Errors by sample", "Chromosome and arm errors, with their 95% intervals."
    ),
    "limits": Heading(
        "karyoflow_evidence",
        "Detection limits",
        "The smallest gain or loss of one copy that this depth could reveal. Smaller ones may be missing.",
    ),
    "networks": Heading(
        "karyoflow_evidence",
        "Denoising and embedding",
        "The networks propose clones, and raw counts decide. Counts chosen at random are hidden from the "
        "denoiser, scTCA, and from two simple methods, and each predicts them. The error is the mean Poisson "
        "deviance: lower is better, and about 1 is counting noise, which no method can predict.",
    ),
    "methods": Heading("karyoflow_evidence", "Methods", ""),
}
