"""The folder of cellsnp-lite beside a matrix, and what a sheet says of alleles."""

import gzip
from collections import Counter

import anndata
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import mmwrite

from alignment_files import assembled, only_sample, write_sheet
from allele_files import Record, by_site, write_records, write_vcf
from cellsnp_files import ALT, CELLS, ON_BINS, REF, SITES, write_folder, write_matrix
from karyoflow import Options, analyse
from karyoflow.errors import InputError
from karyoflow.inputs.alleles import market
from karyoflow.inputs.alleles.tally import AlleleTally
from karyoflow.store.alleles import Genotype
from runs import karyoflow


def expected(cells=CELLS, rows=range(ON_BINS)):
    return +Counter(
        {
            (cell, *SITES[row], allele): reads[row, column]
            for allele, reads in enumerate((REF, ALT))
            for row in rows
            for column, cell in enumerate(cells)
            if cell
        }
    )


@pytest.fixture
def sheet(tmp_path):
    write_matrix(tmp_path / "counts.tsv")
    write_folder(tmp_path / "cellsnp")
    return write_sheet(tmp_path / "sheet.csv", "sample,path,alleles", "s,counts.tsv,cellsnp/")


def test_a_folder_alone_gives_a_populations_sites(sheet, tmp_path):
    sample = only_sample(sheet, tmp_path)
    assert by_site(sample) == expected()
    assert sample.alleles.sites["bin"].tolist() == [0, 1, 19]
    assert (sample.alleles.sites["genotype"] == Genotype.UNKNOWN).all()
    assert sample.obs["allele_reads"].tolist() == [6, 2, 8]


def test_the_donors_vcf_chooses_orients_and_phases_the_sites(sheet, tmp_path):
    lines = ["1 1000 G A . GT:PS 1|0:9", "1 1001 A G . GT 1|1", "2 500 A G . GT 0/1", "2 600 A G . GT 0/1"]
    sample = only_sample(sheet, tmp_path, snps=write_vcf(tmp_path / "donor.vcf", lines, contigs={}))
    swapped = Counter({(*key[:3], 1 - key[3]): n for key, n in expected(rows=[1]).items()})
    assert by_site(sample) == expected(rows=[0]) + swapped
    described = sample.alleles.sites[["genotype", "phase_set"]].to_numpy().tolist()
    assert described == [[Genotype.ALT_FIRST, 9], [Genotype.HETEROZYGOUS, 0]]


def test_genotypes_in_the_folders_own_vcf_are_the_donors(sheet, tmp_path):
    lines = [f"{contig} {at} A G . GT {'1/1' if at == 1_001 else '0|1'}" for contig, at in SITES]
    write_vcf(tmp_path / "cellsnp" / "cellSNP.base.vcf", lines, contigs={})
    sample = only_sample(sheet, tmp_path)
    assert by_site(sample) == expected(rows=[0, 1])
    assert (sample.alleles.sites["genotype"] == Genotype.REF_FIRST).all()


def test_cells_are_matched_by_name_in_gzipped_files(sheet, tmp_path):
    write_matrix(tmp_path / "counts.tsv", ["GGTA.1", "TTTT.1", "AAAC.1"])
    for path in list((tmp_path / "cellsnp").iterdir()):
        path.with_name(f"{path.name}.gz").write_bytes(
            gzip.compress(path.read_bytes().replace(b"\n", b"\r\n"))
        )
        path.unlink()
    sample = only_sample(sheet, tmp_path)
    assert by_site(sample) == expected(["AAAC.1", None, "GGTA.1"])
    assert (
        "cellsnp lacks 1 of the matrix's cells, which get no allele counts: 'TTTT.1'."
        in sample.about["warnings"]
    )


def test_libraries_with_equal_barcodes_keep_their_own_folders_and_sites(sheet, tmp_path):
    write_matrix(tmp_path / "more.tsv")
    write_folder(tmp_path / "more", rows=slice(1, 2))
    write_sheet(sheet, "sample,path,library,alleles", "s,more.tsv,a,more", "s,counts.tsv,b,cellsnp")
    first, second = ([f"{library}_{cell}" for cell in CELLS] for library in "ab")
    sample = only_sample(sheet, tmp_path)
    assert by_site(sample) == expected(first, rows=[1]) + expected(second)
    write_sheet(sheet, "sample,path,library,alleles", "s,more.tsv,a,more", "s,counts.tsv,b,more")
    with pytest.raises(InputError, match="beside two matrices that both have a cell"):
        only_sample(sheet, tmp_path)


def test_a_chromosome_without_snps_is_named(sheet, tmp_path):
    sample = only_sample(sheet, tmp_path, snps=write_vcf(tmp_path / "a.vcf", ["chr2 500 A G ."], (), {}))
    assert "No read covers a SNP on 'chr1', so alleles cannot be called there." in sample.about["warnings"]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("samples.tsv", "AAAC-1\nCCGT", "TTTT-1\nTTTA", "only 1 of its 3 cells"),
        ("samples.tsv", "AAAC-1\n", "", "has 6 sites x 3 cells, but .* cellSNP.samples.tsv 2 cells"),
        ("samples.tsv", "AAAC", "CCGT", "lists 'CCGT-1' twice"),
        (
            "base.vcf",
            "chr2\t7\t.\tA\tG\t.\tPASS\t.\n",
            "",
            "has 6 sites x 3 cells, but cellSNP.base.vcf lists 5",
        ),
        ("tag.DP.mtx", "5\t3\t2\n", "", "has 13 entries, and its header announces 14"),
        ("tag.DP.mtx", "5\t3\t2\n", "5\t4\t2\n", r"has the line '5\\t4\\t2'"),
        ("tag.DP.mtx", "5\t3\t2\n", "5\t3\t2.5\n", r"has the line '5\\t3\\t2.5'"),
        ("tag.DP.mtx", "6\t3\t14\n", "", "has 1 sites x 1 cells"),
        ("tag.DP.mtx", "coordinate", "array", "expected the line"),
        ("tag.AD.mtx", "3\t3\t4\n", "3\t3\t5\n", r"more reads of ALT \(AD\) than of both"),
    ],
)
def test_a_faulty_folder_is_refused_with_its_cause(sheet, tmp_path, name, old, new, message):
    path = tmp_path / "cellsnp" / f"cellSNP.{name}"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        only_sample(sheet, tmp_path)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["s,counts.tsv,donor.vcf,cellsnp"], "only 0 of its 4 sites .* different genome builds"),
        (["s,counts.tsv,donor.vcf,NA"], "row 2: snps is given, but a matrix holds no alleles"),
        (["s,counts.tsv,,lost"], "row 2: .*lost does not exist"),
        (["s,counts.tsv,,."], "row 2: .*has no cellSNP.base.vcf, cellSNP.samples.tsv"),
        (["s,counts.tsv,cellsnp,cellsnp"], "row 2: .*cellsnp is a folder"),
        (["s,a.bam,,cellsnp"], "row 2: alleles goes with a count matrix"),
        (["s,a.bam,lost.vcf,"], "row 2: .*lost.vcf does not exist"),
        (["s,a.bam,counts.tsv,"], "row 2: .*counts.tsv: not a VCF"),
        (["s,a.bam,donor.vcf,", "s,b.bam,other.vcf,"], "row 3: the sample's rows differ in snps"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_cause(sheet, tmp_path, rows, message):
    write_vcf(tmp_path / "donor.vcf", ["chr1 77 A G . GT 0/1"], contigs={})
    write_records(tmp_path / "a.bam", [])
    with pytest.raises(InputError, match=message):
        only_sample(write_sheet(sheet, "sample,path,SNPs,Alleles", *rows), tmp_path)


def test_reads_of_neither_allele_show_another_build_if_they_are_many(sheet, tmp_path):
    other = tmp_path / "cellsnp" / "cellSNP.tag.OTH.mtx"
    mmwrite(other, sparse.coo_array(np.sign(REF + ALT)))
    assert by_site(only_sample(sheet, tmp_path)) == expected()
    mmwrite(other, sparse.coo_array(REF + ALT))
    with pytest.raises(InputError, match=r"50% of the reads at its sites show neither.*builds differ"):
        only_sample(sheet, tmp_path)


def test_the_option_needs_something_to_count(sheet, tmp_path):
    vcf = write_vcf(tmp_path / "donor.vcf", ["chr1 77 A G . GT 0/1"])
    with pytest.raises(InputError, match="--snps is given, but a matrix holds no alleles"):
        only_sample(tmp_path / "counts.tsv", tmp_path, snps=vcf)


def test_each_sample_has_its_own_vcf_or_else_the_options(tmp_path):
    for name in "abc":
        write_records(tmp_path / f"{name}.bam", [Record("r", "chr1", 0, cigar="2M", bases="AG")])
    write_vcf(tmp_path / "own.vcf", ["chr1 1 A G . GT 0/1"])
    common = write_vcf(tmp_path / "common.vcf", ["chr1 2 A G ."], samples=())
    rows = ["x,a.bam,a,", "x,b.bam,b,own.vcf", "y,c.bam,c,"]
    sheet = write_sheet(tmp_path / "sheet.csv", "sample,path,cell,snps", *rows)
    samples = assembled(sheet, tmp_path, snps=common)
    assert by_site(samples["x"]) == {("a", "chr1", 1, 0): 1, ("b", "chr1", 1, 0): 1}
    assert by_site(samples["y"]) == {("c", "chr1", 2, 1): 1}
    without = assembled(sheet, tmp_path)["y"]
    assert without.alleles is None and "allele_reads" not in without.obs


def test_a_rerun_notices_a_file_that_changed_within_the_folder(sheet, tmp_path):
    command = "run", "--input", sheet, "--outdir", tmp_path / "out", "--until", "assemble"
    karyoflow(*command)
    assert "assemble/s: reused" in karyoflow(*command)
    (tmp_path / "cellsnp" / "cellSNP.samples.tsv").write_text("\n".join(CELLS[::-1]))
    karyoflow(*command)
    result = anndata.read_h5ad(tmp_path / "out" / "s" / "s.h5ad")
    assert (
        result.obs["allele_reads"].tolist()
        == result.obsm["allele_counts"].toarray().sum(axis=1).tolist()
        == [8, 2, 6]
    )

    again = analyse(result, Options(until="assemble"), alleles=tmp_path / "cellsnp")
    assert again.obs["allele_reads"].tolist() == [8, 2, 6]


@given(st.integers(0, 1000), st.integers(1, 70), st.sampled_from([7, 100, 1 << 20]))
def test_matrices_in_any_order_and_pieces_add_up(tmp_path_factory, seed, n_cells, piece_bytes):
    folder, rng = tmp_path_factory.mktemp("tally"), np.random.default_rng(seed)
    reads, tally = rng.poisson(0.1, (2, 12, n_cells)) * rng.integers(1, 20), AlleleTally(folder, cpus=2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(market, "PIECE_BYTES", piece_bytes)
        for allele, matrix in enumerate(reads):
            mmwrite(folder / "reads.mtx", sparse.csc_array(matrix), field="integer", symmetry="general")
            pieces = []
            market.read_entries(folder / "reads.mtx", pieces.append, threads=2)
            for sites, cells, n in pieces:
                tally.add(cells, sites, n * (1 - allele), n * allele)
    counts, is_covered = tally.total(n_cells, 12)
    np.testing.assert_array_equal(is_covered, reads.any(axis=(0, 2)))
    np.testing.assert_array_equal(counts.toarray(), reads[:, is_covered].T.reshape(n_cells, -1))
    assert counts.has_canonical_format and counts.data.all()
