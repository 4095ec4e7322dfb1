"""snps: read a sample's VCF once, for all of its counting tasks."""

from pathlib import Path

from karyoflow.inputs.alleles.placing import read_snps
from karyoflow.inputs.binning import identify_reads
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.store.bins import read_bins
from karyoflow.store.sites import write_sites


def snps(vcf: Path, bins: Path, out: Path, options: Options) -> None:
    """Write the sites of `vcf` that lie in the bins."""
    sites = read_snps(vcf, identify_reads(read_bins(bins), bins, options), options.fasta).sites
    log.info("%s", sites.note)
    write_sites(sites, out)
