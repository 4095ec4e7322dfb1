import numpy as np
import pysam
import pytest

from karyoflow.simulate.counts import PlantedEvent, draw_bins, draw_counts, plant
from karyoflow.simulate.sequences import Haplotypes, write_alignments, write_genome
from karyoflow.simulate.snps import Donor
from karyoflow.store.alleles import Genotype


@pytest.fixture
def bins():
    bins = draw_bins({"chr2": 410_000, "chr1": 200_000}, 20_000, np.random.default_rng(0))
    bins.gc[3] = np.nan
    return bins


def test_counts_follow_copies_depth_and_gaps(bins):
    copies = plant(bins, [PlantedEvent("chr1", 0, 200_000, 4), PlantedEvent("chr1", 0, 40_000, 0)])
    counts = draw_counts(np.tile(copies, (200, 1)), bins, 50, np.random.default_rng(0))
    assert counts.mean() == pytest.approx(50, rel=0.01)
    assert counts[:, copies == 4].mean() / counts[:, 4:20].mean() == pytest.approx(2, rel=0.15)
    assert np.flatnonzero(counts.sum(0) == 0).tolist() == [3, 21, 22]


def test_the_genome_has_the_gc_of_its_bins(bins, tmp_path):
    write_genome(tmp_path / "genome.fa", bins, np.random.default_rng(0))
    with pysam.FastaFile(str(tmp_path / "genome.fa")) as fasta:
        assert fasta.lengths == [410_000, 200_000]
        bases = [fasta.fetch(region=region) for region in bins.table().index]
    assert set(bases.pop(3)) == {"N"}
    gc = [(text.count("G") + text.count("C")) / len(text) for text in bases]
    assert gc == pytest.approx(np.delete(bins.gc, 3), abs=0.02)


@pytest.fixture
def haplotypes(bins, tmp_path):
    rng = np.random.default_rng(0)
    return Haplotypes.of(
        Donor.draw(bins, "phased", np.inf, rng), write_genome(tmp_path / "genome.fa", bins, rng)
    )


def test_reads_show_the_alleles_of_their_haplotype(bins, haplotypes, tmp_path):
    bam, counts = tmp_path / "cell.bam", 1000 * np.isfinite(bins.gc)
    write_alignments(bam, bins, counts, haplotypes, bins.contig.astype(float), np.random.default_rng(0))
    pileup = pysam.mpileup("-B", "-f", str(tmp_path / "genome.fa"), str(bam)).splitlines()
    columns = {(fields[0], int(fields[1])): fields for fields in map(str.split, pileup)}
    is_right = []
    for site in haplotypes.sites.itertuples():
        if fields := columns.get((site.chr, site.position)):
            assert fields[2] == site.ref
            has_alt = (site.genotype == Genotype.ALT_FIRST) == (site.chr == "chr2")
            is_right.append((site.alt in fields[4].upper()) == has_alt)
    assert len(is_right) > 200 and np.mean(is_right) > 0.97


def test_samtools_counts_what_was_planted(bins, haplotypes, tmp_path):
    rng, bam = np.random.default_rng(0), tmp_path / "cell.bam"
    counts = rng.poisson(5, len(bins))
    write_alignments(bam, bins, counts, haplotypes, np.full(len(bins), 0.5), rng)
    regions = bins.table().index
    kept = [int(pysam.view("-c", "-q", "20", "-F", "0xF84", str(bam), region)) for region in regions]
    assert kept == counts.tolist()
    assert int(pysam.view("-c", str(bam))) > 1.1 * counts.sum()
