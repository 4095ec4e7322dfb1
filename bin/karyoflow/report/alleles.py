"""What one sample's SNPs gave."""

from markupsafe import Markup

from karyoflow.readout.sample import Sample
from karyoflow.report.html import paragraph

SOURCES = {
    "phased": "the donor's phased genotypes",
    "unphased": "the donor's unphased genotypes",
    "population": "a population's common sites",
}
PHASING = {
    "phased": "Switch errors were corrected",
    "unphased": "Sites were phased",
    "population": "Heterozygous sites were found in the pooled cells, and phased",
}


def snp_line(sample: Sample) -> Markup:
    about = sample.uns["alleles"]
    return paragraph(
        f"The SNPs are {SOURCES[about['source']]}. Reads cover {about['sites']:,} of them, of which "
        f"{about['heterozygous_sites']:,} are heterozygous. Alleles are called in "
        f"{about['called_share']:.0%} of the good cells' unmasked bins."
    )


def why_no_alleles(sample: Sample) -> str:
    if "alleles" not in sample.uns:
        return "This sample was run without --snps."
    return " ".join(["Its SNPs could not be used.", *sample.uns["alleles"]["warnings"]])


def allele_sentences(sample: Sample) -> list[str]:
    """For the methods of a sample with calls."""
    if not sample.has_alleles:
        return ["Copy number is total: alleles are not resolved."]
    about = sample.uns["alleles"]
    source = about["source"]
    return [
        f"Alleles were read at {about['heterozygous_sites']:,} heterozygous SNPs among {SOURCES[source]}.",
        f"{PHASING[source]} from the clones in which the alleles are out of balance.",
        "The copies of each haplotype were then called, allowing for sequencing errors "
        f"({about['error_rate']:.2%} of the reads) and reference bias ({about['alt_share']:.1%} of the reads "
        "had the alternative allele).",
    ]
