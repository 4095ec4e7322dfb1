"""Counting alleles, against a plain pysam loop, bcftools and the published counts of real cells."""

import gzip
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pysam
import pysam.bcftools
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_files import BINNED, CONTIGS, only_sample, write_sheet
from allele_files import (
    GENOME,
    Record,
    by_site,
    genome_sites,
    plain_alleles,
    random_fragments,
    write_fasta,
    write_records,
    write_sites,
)
from karyoflow.errors import InputError
from karyoflow.reads import duplicates

SITES = genome_sites(step=7)
BARCODES = ("A-1", "B-1", "C-1")


@pytest.fixture(scope="module")
def vcf(tmp_path_factory):
    return write_sites(tmp_path_factory.mktemp("vcf") / "donor.vcf", SITES)


def counted(paths, vcf, *, barcoded=False, **options):
    """The alleles of the lanes of the cell 'c', or of a barcoded library."""
    folder = paths[0].parent
    (folder / "barcodes.txt").write_text("\n".join(BARCODES))
    rows = [f"s,{path},{',barcodes.txt' if barcoded else 'c,'}" for path in paths]
    sheet = write_sheet(folder / "sheet.csv", "sample,path,cell,barcodes", *rows)
    return by_site(only_sample(sheet, folder, snps=vcf, barcode_tag="CB" if barcoded else "none", **options))


def reading(name, position, allele, flag=0, mate=None, contig="chr1", **fields):
    """A record of one base, at a site whose 1-based position is given."""
    fields = {"cigar": "1M", "bases": SITES[contig, position][allele], "qualities": [30]} | fields
    return Record(name, contig, position - 1, flag, mate=mate and (contig, mate - 1), **fields)


@settings(max_examples=12)
@given(
    st.lists(st.integers(0, 1000), min_size=1, max_size=2),
    st.booleans(),
    st.booleans(),
    st.sampled_from([100, 7_000]),
)
def test_any_layout_counts_as_the_plain_loop(tmp_path_factory, vcf, seeds, barcoded, sort, span):
    folder = tmp_path_factory.mktemp("lanes")
    lanes = [random_fragments(120, seed, (*BARCODES, None), span=span) for seed in seeds]
    paths = [write_records(folder / f"{n}.bam", lane, sort=sort, index=sort) for n, lane in enumerate(lanes)]
    expected = sum((plain_alleles(path, SITES, None if barcoded else "c") for path in paths), Counter())
    assert counted(paths, vcf, barcoded=barcoded, regions=3) == expected


def test_the_counts_are_those_of_bcftools(tmp_path, vcf):
    """Of overlapping mates, bcftools adds the qualities up, so only one mate of each pair is used."""
    reads = [
        read._replace(flag=read.flag & ~0xEB, mate=None)
        for read in random_fragments(600, 1)
        if not read.flag & 128 and "P" not in read.cigar
    ]
    path, fasta = write_records(tmp_path / "c.bam", reads), write_fasta(tmp_path / "genome.fa")
    rule = ["-B", "-I", "-q", "20", "-Q", "20", "--ff", "0xF04", "-a", "FORMAT/AD", "--delta-BQ", "99"]
    pileup = pysam.bcftools.mpileup(*rule, "-f", str(fasta), str(path))
    expected = Counter()
    for fields in (line.split("\t") for line in pileup.splitlines() if line.startswith(BINNED)):
        depths = dict(
            zip([fields[3], *fields[4].split(",")], fields[9].split(":")[-1].split(","), strict=True)
        )
        for allele, base in enumerate(SITES.get((fields[0], int(fields[1])), ())):
            expected["c", fields[0], int(fields[1]), allele] = int(depths.get(base, 0))
    assert expected.total() > 500
    assert counted([path], vcf) == +expected


def test_what_counts_of_single_bases(tmp_path, vcf):
    last = CONTIGS["chrX"]
    reads = [
        *(reading("agree", 8, 1, 99, 8), reading("agree", 8, 1, 147, 8)),
        *(reading("differ", 15, 0, 99, 15), reading("differ", 15, 1, 147, 15)),
        *(reading("poor", 22, 0, 99, 22, qualities=[19]), reading("poor", 22, 1, 147, 22, qualities=[20])),
        *(reading("apart", 29, 0, 99, 7_001), reading("apart", 7_001, 1, 147, 29)),
        reading("as_reference", 36, 0, bases="="),
        reading("no_qualities", 43, 1, qualities=None),
        reading("no_bases", 50, 1, bases=None, qualities=None),
        reading("marked", 57, 1, 1024),
        *(reading("first", 1, 1), reading("last", last, 1, contig="chrX")),
    ]
    found = counted([write_records(tmp_path / "c.bam", reads)], vcf)
    expected = [(1, 1), (8, 1), (22, 1), (29, 0), (36, 0), (43, 1), (7_001, 1)]
    assert found == Counter([("c", "chrX", last, 1), *(("c", "chr1", *site) for site in expected)])


def test_a_long_read_counts_at_every_site(tmp_path, vcf):
    read = Record("long", "chr1", 0, cigar="30500M", bases=GENOME["chr1"])
    found = counted([write_records(tmp_path / "c.bam", [read])], vcf)
    assert found == Counter(("c", *site, 0) for site in SITES if site[0] == "chr1")


def test_a_very_deep_site_keeps_its_ratio(tmp_path, vcf):
    reads = [reading(f"r{n}", 8, allele=n % 3 == 0) for n in range(900)]
    found = counted([write_records(tmp_path / "c.bam", reads)], vcf, deduplicate="off")
    assert found == {("c", "chr1", 8, 0): 255, ("c", "chr1", 8, 1): 128}


@pytest.mark.parametrize("barcoded", [False, True])
def test_unmarked_copies_go_with_their_mates_in_any_lane(tmp_path, vcf, monkeypatch, barcoded):
    monkeypatch.setattr(duplicates, "HELD_FRAGMENTS", 50)
    monkeypatch.setattr(duplicates, "PARTITION_BITS", 2)
    molecules = [
        read._replace(
            position=read.position + 100 * n,
            mate=read.mate and (read.contig, read.mate[1] + 100 * n),
            name=f"m{n}",
        )
        for n in range(70)
        for read in [reading("", 1, 0, 99, 50), reading("", 50, 0, 147, 1)][: 1 + (n % 4 > 0)]
    ]
    molecules = [
        read._replace(cigar="30M", bases=GENOME["chr1"][read.position :][:30], qualities=None, barcode="A-1")
        for read in molecules
    ]
    copies = [read._replace(name=f"copy_{read.name}") for read in molecules]
    flipped = [read._replace(name=f"flip_{read.name}", flag=read.flag ^ 0xC0) for read in molecules]
    lanes = [molecules + copies, copies + flipped]
    paths = [write_records(tmp_path / f"{n}.bam", lane, index=True) for n, lane in enumerate(lanes)]
    expected = plain_alleles(write_records(tmp_path / "one.bam", molecules), SITES, None if barcoded else "c")
    assert counted(paths, vcf, barcoded=barcoded) == expected


def test_which_unmarked_copy_stays_depends_on_no_layout(tmp_path, vcf):
    reads = random_fragments(500, 2, BARCODES, marks=False, span=200)
    mixed = write_records(tmp_path / "mixed.bam", reads, index=True)
    expected = counted([mixed], vcf, barcoded=True, regions=3)
    assert 0.3 < expected.total() / plain_alleles(mixed, SITES).total() < 0.9
    assert counted([write_records(mixed, reads[::-1], sort=False)], vcf, barcoded=True, regions=1) == expected
    own = [read for read in reads if read.barcode == "B-1"]
    lanes = [[read for read in own if int(read.name[1:]) % 2 == n] for n in range(2)]
    found = counted([write_records(tmp_path / f"{n}.bam", lane) for n, lane in enumerate(lanes)], vcf)
    assert found == {("c", *key[1:]): n for key, n in expected.items() if key[0] == "B-1"}


def test_a_region_that_sees_no_marks_drops_nothing_from_a_marked_file(tmp_path, vcf):
    reads = [reading(name, 8, 1, barcode="A-1") for name in ("one", "two")]
    reads.append(reading("marked", 8, 1, 1024, contig="chrX", barcode="A-1"))
    path = write_records(tmp_path / "c.bam", reads, index=True)
    assert counted([path], vcf, barcoded=True, regions=3) == {("A-1", "chr1", 8, 1): 2}


@pytest.fixture(scope="module")
def cram(tmp_path_factory):
    """A CRAM whose header points to its genome, and the counts of the same reads."""
    folder, reads = tmp_path_factory.mktemp("cram"), random_fragments(300, 3, BARCODES)
    path = write_records(folder / "c.cram", reads, index=True, fasta=write_fasta(folder / "genome.fa"))
    return path, plain_alleles(write_records(folder / "c.bam", reads), SITES)


def test_cram_counts_as_bam_with_a_gzipped_genome_of_other_names(tmp_path, vcf, cram):
    fasta = write_fasta(
        tmp_path / "b.fa", {name.removeprefix("chr"): GENOME[name].lower() for name in GENOME}
    )
    (packed := tmp_path / "b.fa.gz").write_bytes(gzip.compress(fasta.read_bytes()))
    assert counted([cram[0]], vcf, barcoded=True, fasta=packed, regions=2) == cram[1]
    as_one_cell = counted([cram[0]], vcf, fasta=fasta)
    assert as_one_cell == Counter(("c", *key[1:]) for key in cram[1].elements())
    assert {path.name for path in tmp_path.iterdir()} == {"b.fa", "b.fa.gz"}


def test_a_crams_genome_is_never_taken_from_its_header(tmp_path, vcf, cram):
    assert f"UR:{cram[0].parent}/genome.fa" in pysam.view("-H", "--no-PG", str(cram[0]))
    with pytest.raises(InputError, match="Give that genome with --fasta"):
        counted([cram[0]], vcf)
    with pytest.raises(InputError, match=r"has no contig 'chrM'.*very genome"):
        fewer = {name: GENOME[name] for name in GENOME if name != "chrM"}
        counted([cram[0]], vcf, fasta=write_fasta(tmp_path / "fewer.fa", fewer))
    with pytest.raises(InputError, match="cannot restore its bases from --fasta"):
        masked = GENOME | {"chr2": "N" * 500 + GENOME["chr2"][500:]}
        counted([cram[0]], vcf, fasta=write_fasta(tmp_path / "masked.fa", masked))
    with pytest.raises(InputError, match=r"is CRAM.*Give --fasta"):
        counted([shutil.copy(cram[0], tmp_path / "misnamed.bam")], vcf)


def test_snps_of_another_build_show_in_the_genome_or_else_in_the_reads(tmp_path):
    shifted = {(contig, at + 1): alleles for (contig, at), alleles in SITES.items() if at < 8_000}
    vcf = write_sites(tmp_path / "other.vcf", shifted, contigs={})
    path = write_records(tmp_path / "c.bam", random_fragments(100, 4))
    with pytest.raises(
        InputError, match=r"other.vcf: genome.fa has neither REF nor ALT at [45]\d%.*builds differ"
    ):
        counted([path], vcf, fasta=write_fasta(tmp_path / "genome.fa"))
    with pytest.raises(InputError, match=r"other.vcf: [45]\d% of the reads at its sites.*builds differ"):
        counted([path], vcf)


def test_snps_that_no_read_covers_are_refused(tmp_path):
    vcf = write_sites(tmp_path / "x.vcf", {site: SITES[site] for site in SITES if site[0] == "chrX"})
    with pytest.raises(InputError, match=r"x.vcf: no read of any cell covers one of its 1,287 sites.*'chrX'"):
        counted([write_records(tmp_path / "c.bam", [reading("r", 8, 0)])], vcf)


@pytest.mark.parametrize(("phasing", "n_reads"), [("phased", 16_616), ("eagle", 16_612)])
def test_real_cells_give_the_counts_that_come_with_them(real_data, tmp_path, phasing, n_reads):
    """Eagle's file marks some sites LowQual, and they are left out. Four of them have a read."""
    folder = real_data / "reads" / "strandseq_bm510_chr17_snps"
    options = {"gc": real_data / "tracks" / "gc_hg38_10kb.wig.gz", "bin_size": 20_000}
    vcf = folder / f"RPE1_chr17.{phasing}.vcf.gz"
    sample = only_sample(folder.with_name("strandseq_bm510_chr17"), tmp_path, snps=vcf, **options)
    with pysam.VariantFile(str(vcf)) as records:
        filtered = {record.pos for record in records if "LowQual" in record.filter}
    expected, table = Counter(), pd.read_csv(folder / "alleles.tsv.gz", sep="\t")
    for row in table[~table["end"].isin(filtered)].itertuples():
        cell = f"{row.cell}.sort.mdup"
        expected.update(
            {(cell, row.chrom, row.end, 0): row.ref_count, (cell, row.chrom, row.end, 1): row.alt_count}
        )
    assert by_site(sample) == +expected
    assert sample.obs["allele_reads"].sum() == expected.total() == n_reads


def test_a_real_cell_without_its_marks_gives_nearly_the_same_alleles(real_data, tmp_path):
    """Three in five of its reads are copies. The marks spared the copies with the most good bases."""
    marked = real_data / "reads" / "strandseq_bm510_chr17" / "BM510x04_PE20304.sort.mdup.bam"
    vcf = real_data / "reads" / "strandseq_bm510_chr17_snps" / "RPE1_chr17.phased.vcf.gz"
    options = {"gc": real_data / "tracks" / "gc_hg38_10kb.wig.gz", "bin_size": 20_000}
    bare = tmp_path / "bare.bam"
    pysam.view("-u", "--remove-flags", "1024", "-o", str(bare), str(marked), catch_stdout=False)
    expected, found = (
        counted([path], vcf, **options) for path in (Path(shutil.copy(marked, tmp_path)), bare)
    )
    assert found.total() == pytest.approx(expected.total(), rel=0.05)
    assert (found & expected).total() > 0.98 * found.total()
