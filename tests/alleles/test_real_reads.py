"""Eleven real cells of RPE-1 on chr17, whose long arm has one copy of each haplotype."""

import numpy as np
import pysam
import pytest

from karyoflow.model.haplotypes import minor_copies
from runs import karyoflow
from tumours import MB, call_assembled

LONG_ARM, REWRITTEN = (28 * MB, 83 * MB), (50 * MB, 70 * MB)


@pytest.fixture(scope="module")
def cells(real_data):
    return real_data / "reads" / "strandseq_bm510_chr17"


@pytest.fixture(scope="module")
def vcfs(cells, tmp_path_factory):
    """The two that come with the cells, and Eagle's without its genotypes."""
    given, folder = cells.with_name(f"{cells.name}_snps"), tmp_path_factory.mktemp("vcfs")
    paths = {name: given / f"RPE1_chr17.{name}.vcf.gz" for name in ("phased", "eagle")}
    with pysam.VariantFile(str(paths["eagle"])) as eagle:
        lines = [*str(eagle.header).splitlines(), *(str(record).rstrip() for record in eagle)]
    (folder / "sites.vcf").write_text("".join("\t".join(line.split("\t")[:8]) + "\n" for line in lines))
    return paths | {"sites": folder / "sites.vcf"}


@pytest.fixture(scope="module")
def rewritten(cells, vcfs, tmp_path_factory):
    """The same cells, with the bases of the first haplotype at every SNP of a stretch."""
    folder = tmp_path_factory.mktemp("rewritten")
    with pysam.VariantFile(str(vcfs["phased"])) as vcf:
        kept = {site.start: site.samples[0].alleles[0] for site in vcf.fetch("chr17", *REWRITTEN)}
    for path in cells.glob("*.bam"):
        with pysam.AlignmentFile(path) as bam, pysam.AlignmentFile(folder / path.name, "wbu", bam) as out:
            for read in bam:
                if REWRITTEN[0] < read.reference_start < REWRITTEN[1]:
                    bases, qualities = list(read.query_sequence), read.query_qualities
                    for offset, position in read.get_aligned_pairs(matches_only=True):
                        bases[offset] = kept.get(position, bases[offset])
                    read.query_sequence, read.query_qualities = "".join(bases), qualities
                out.write(read)
    return folder


@pytest.fixture
def called(real_data, vcfs, tmp_path):
    def call(reads, vcf):
        given = ["--input", reads, "--snps", vcfs[vcf], "--gc", real_data / "tracks" / "gc_hg38_10kb.wig.gz"]
        karyoflow("run", *given, "--outdir", tmp_path, "--until", "assemble", "--threads", 1)
        return call_assembled(next(tmp_path.glob(".karyoflow/assemble/*/assemble.h5")))

    return call


def minor_and_total(result, start, end):
    var = result.var
    here = result[
        result.obs["qc_pass"], (var["chr"] == "chr17") & var["start"].between(start, end) & ~var["masked"]
    ]
    return minor_copies(here.layers["state"], here.layers["haplotype_a"]), here.layers["state"]


@pytest.mark.parametrize("vcf", ["phased", "eagle"])
def test_the_long_arm_is_heterozygous(called, cells, vcf):
    result = called(cells, vcf)
    minor, _ = minor_and_total(result, *LONG_ARM)
    assert np.mean(minor == 1) > 0.95
    assert "loh" not in set(result.uns["events"]["kind"])
    assert not len(result.uns["alleles"]["warnings"])


@pytest.mark.parametrize("vcf", ["eagle", "sites"])
def test_a_stretch_of_one_haplotype_is_a_copy_neutral_loh(called, rewritten, vcf):
    result = called(rewritten, vcf)
    minor, total = minor_and_total(result, *REWRITTEN)
    assert np.mean((minor == 0) & (total == 2)) > 0.9
    (event,) = result.uns["events"].query("kind == 'loh'").itertuples()
    assert (event.change, event.copy_number, event.minor_copy_number, event.cell) == (0, 2, 0, "")
    np.testing.assert_allclose([event.start, event.end], REWRITTEN, atol=MB)
