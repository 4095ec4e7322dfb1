"""The name of every file that a run leaves in its output folder, for both schedulers."""

BINS = "bins.npz"
REPORT = "multiqc_report.html"
SECTIONS = "multiqc_sections"  # This folder holds the report's sections, for a facility's own report.
LINKS = "karyoflow_links.css"  # It turns on the sections' links to the explorers.
SECTION_FILES = ("karyoflow_*_mqc.json", "karyoflow_mqc_versions.yaml", "multiqc_config.yaml", LINKS)
FIRST_SECTION = "karyoflow_samples_mqc.json"  # Every report has this section.
COHORT_FILES = {table: f"cohort.{table}.tsv" for table in ("frequencies", "drivers", "error_rates")}
COHORT_SECTION = "karyoflow_frequencies_mqc.json"  # A report has this section if it has those files.
PIPELINE_INFO = "pipeline_info"
SUPERSEDED = "superseded"  # This folder holds an earlier run's outputs until new ones replace them.
WORK = ".karyoflow"

# A sample S has a folder S, with the files S.KIND. It always has the first three.
RESULT, CELLS, EXPLORER = "h5ad", "cells.tsv", "explorer.html"
ALLELE_FILES = ("medicc2_alleles.tsv", "haplotypes.csv.gz")  # It has these only with allele calls.
SAMPLE_FILES = (
    *(RESULT, CELLS, EXPLORER, "clones.tsv", "segments.tsv", "events.tsv", "genes.tsv"),
    *("arms.tsv", "error_rates.tsv", "clone_shares.tsv"),
    *("clones.seg", "cells.seg", "events.bed", "tree.newick", "medicc2.tsv", "hmmcopy.csv.gz"),
    *ALLELE_FILES,
)

# No sample may have these names.
RESERVED_NAMES = (BINS, REPORT, SECTIONS, *COHORT_FILES.values(), PIPELINE_INFO, SUPERSEDED, WORK)
