import numpy as np
import pandas as pd
import pytest

from alignment_files import (
    CONTIGS,
    Read,
    assembled,
    only_sample,
    random_reads,
    write_gc,
    write_reads,
    write_sheet,
)
from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.stages.bins import bins

CELLS = ["007", "1E10", "NA", "cell é"]


def cell_reads(marks=True):
    return {cell: random_reads(400, seed, cell, marks) for seed, cell in enumerate(CELLS)}


def droplets():
    """The cells' reads, 2,000 empty barcodes of one read, and 30 reads without a barcode."""
    empty = [Read("chr1", 15 * number, barcode=f"E{number}") for number in range(2_000)]
    return [read for reads in cell_reads().values() for read in reads] + empty + random_reads(30, 9)


def read_columns(sample):
    return sample.obs.filter(like="reads_")


@pytest.mark.parametrize("marks", [True, False])
def test_every_layout_of_the_same_reads_gives_the_same_matrix(tmp_path, marks):
    by_cell, rows = cell_reads(marks), []
    numbered = {name.removeprefix("chr"): length for name, length in reversed(CONTIGS.items())}
    for cell, reads in by_cell.items():
        write_reads(tmp_path / f"cells/{cell}.bam", reads)
        write_reads(tmp_path / f"lanes/{cell}_1.bam", reads[::2], sort=False)
        renamed = [read._replace(contig=read.contig.removeprefix("chr")) for read in reads[1::2]]
        write_reads(tmp_path / f"lanes/{cell}_2.bam", renamed, numbered)
        rows += [f"s,lanes/{cell}_{lane}.bam,{cell}" for lane in (2, 1)]
    merged = [read for reads in by_cell.values() for read in reads]
    expected = only_sample(tmp_path / "cells", tmp_path)
    assert expected.obs.index.tolist() == CELLS
    assert expected.obs["reads_total"].eq(400).all()
    assert expected.obs["reads_counted"].tolist() == expected.counts.sum(axis=1).tolist()
    assert expected.about["deduplicated_cells"] == (0 if marks else 4)

    for source, settings in [
        (tmp_path / "cells", {"batch_size": 3, "threads": 2}),
        (write_sheet(tmp_path / "sheet.csv", "sample,path,cell", *rows), {}),
        (write_reads(tmp_path / "indexed.bam", merged, index=True), {"threads": 2}),
        (write_reads(tmp_path / "unsorted.bam", merged, sort=False), {}),
        (write_reads(tmp_path / "merged.cram", merged), {}),
    ]:
        sample = only_sample(source, tmp_path, **settings)
        pd.testing.assert_frame_equal(sample.counts, expected.counts)
        pd.testing.assert_frame_equal(read_columns(sample), read_columns(expected))
        pd.testing.assert_frame_equal(sample.var, expected.var)


def test_cells_are_found_among_empty_barcodes_and_all_reads_are_accounted_for(tmp_path):
    sample = only_sample(write_reads(tmp_path / "run.bam", droplets(), index=True), tmp_path)
    assert sample.obs.index.tolist() == CELLS
    totals = [
        sample.about[name] for name in ("barcodes_seen", "reads_in_other_barcodes", "reads_without_barcode")
    ]
    assert totals == [2_004, 2_000, 30]


def test_a_list_outranks_the_header_which_outranks_the_reads(tmp_path):
    path = write_reads(tmp_path / "run.bam", droplets(), comments=["CB:NA", "CB:E7", "CB:unseen", "other"])
    assert only_sample(path, tmp_path).obs["reads_total"].to_dict() == {"E7": 1, "NA": 400, "unseen": 0}
    listed = write_sheet(tmp_path / "list.txt", "007")
    assert only_sample(path, tmp_path, barcodes=listed).obs.index.tolist() == ["007"]


def test_the_tag_can_be_chosen(tmp_path):
    path = write_reads(tmp_path / "run.bam", random_reads(500, 0))
    with pytest.raises(InputError, match="none of its 500 reads has a barcode in the tag CB"):
        only_sample(path, tmp_path)
    assert only_sample(path, tmp_path, barcode_tag="XA").obs["reads_total"].to_dict() == {"CBZdecoy": 400}


def test_a_list_that_matches_no_barcode_shows_both_spellings(tmp_path):
    path = write_reads(tmp_path / "run.bam", random_reads(50, 0, "ACGT-1"))
    with pytest.raises(InputError, match=r"'ACGT-1'.*'TGCA'"):
        only_sample(path, tmp_path, barcodes=write_sheet(tmp_path / "list.txt", "TGCA"))


def test_a_sheet_of_several_samples_and_libraries(tmp_path):
    for name, seed in (("a", 0), ("b", 1), ("c", 2), ("d", 3)):
        write_reads(
            tmp_path / f"{name}.bam",
            random_reads(300, seed, "AC") + random_reads(300, seed, name * (seed < 2)),
        )
    sheet = write_sheet(
        tmp_path / "sheet.csv",
        "sample,path,library,cell,ploidy,lane,clone,ng/ul",
        *("T,a.bam,north,,3.1,L1,=A,1", "T,b.bam,south,,,L1,<b>,2"),
        *("N,c.bam,,$(x),2,L2,007,3", "N,d.bam,,$(x),,L1,007,3"),
    )
    samples = assembled(sheet, tmp_path)
    tumour, normal = samples["T"].obs, samples["N"].obs
    assert tumour.index.tolist() == ["north_AC", "a", "south_AC", "b"]
    assert tumour["sheet_clone"].tolist() == ["=A", "=A", "<b>", "<b>"]
    np.testing.assert_array_equal(tumour["given_ploidy"], [3.1, 3.1, np.nan, np.nan])
    assert normal.loc["$(x)", ["reads_total", "given_ploidy", "lane", "ng_ul"]].tolist() == [
        1_200,
        2,
        "L1,L2",
        "3",
    ]


def test_empty_and_tiny_files_are_listed_with_a_reason(tmp_path):
    for name, reads in {"good": random_reads(4_000, 0), "empty": [], "tiny": random_reads(10, 1)}.items():
        write_reads(tmp_path / f"in/{name}.bam", reads)
    obs = only_sample(tmp_path / "in", tmp_path).obs
    assert obs["reads_total"].to_dict() == {"empty": 0, "good": 4_000, "tiny": 10}
    assert obs.loc[["empty", "tiny"], "qc_reason"].ne("").all()


def test_bins_whose_reads_mostly_fail_mapq_are_masked(tmp_path):
    even = [Read(name, at) for name in ("chr1", "chr2", "chrX") for at in range(0, CONTIGS[name], 100)]
    write_reads(
        tmp_path / "in/a.bam", even + [Read("chr1", 4_500, mapq=0)] * 11 + [Read("chr1", 0, mapq=0)] * 9
    )
    masked = only_sample(tmp_path / "in", tmp_path).var.query("masked and chr == 'chr1'")
    assert masked.index.tolist() == ["chr1:4001-5000"]


def test_bins_can_be_reused_but_only_for_their_genome(tmp_path):
    path = write_reads(tmp_path / "in/a.bam", random_reads(500, 0))
    bins(path, tmp_path / "bins.npz", Options(gc=write_gc(tmp_path / "gc.wig"), bin_size=1_000))
    reused = only_sample(tmp_path / "in", tmp_path, bins=tmp_path / "bins.npz")
    pd.testing.assert_frame_equal(reused.var, only_sample(tmp_path / "in", tmp_path).var)
    with pytest.raises(InputError, match="--bins fixes"):
        only_sample(tmp_path / "in", tmp_path, bins=tmp_path / "bins.npz", bin_size=5_000)
    write_reads(path, [], CONTIGS | {"chr1": 31_000})
    with pytest.raises(InputError, match="chr1 is 31,000 bases long here and 30,500"):
        only_sample(tmp_path / "in", tmp_path, bins=tmp_path / "bins.npz")
    with pytest.raises(InputError, match="not readable as bins"):
        only_sample(tmp_path / "in", tmp_path, bins=tmp_path / "gc.wig")


def test_genes_of_another_genome_stop_the_run_before_counting(tmp_path):
    options = Options(genes=write_sheet(tmp_path / "genes.bed", "2L\t0\t9\tAdh"))
    with pytest.raises(InputError, match=r"'2L'.* match none"):
        bins(write_reads(tmp_path / "a.bam", []), tmp_path / "bins.npz", options)


def test_matrices_are_libraries_and_take_tracks(tmp_path):
    counts = np.random.default_rng(0).poisson(50, (2, 20))
    for name, column in zip("ab", counts, strict=True):
        rows = (f"2,{1_000 * row},{1_000 * row + 1_000},{reads}" for row, reads in enumerate(column))
        write_sheet(tmp_path / f"{name}.csv", "chrom,start,end,A01", *rows)
    sheet = write_sheet(tmp_path / "sheet.csv", "sample,path,library", "s,b.csv,p2", "s,a.csv,p1")
    sample = only_sample(sheet, tmp_path, blacklist=write_sheet(tmp_path / "list.bed", "chr2\t0\t1000"))
    assert sample.obs.index.tolist() == ["p1_A01", "p2_A01"]
    np.testing.assert_array_equal(sample.counts, counts)
    np.testing.assert_allclose(sample.var["gc"], 0.4)
    assert sample.var.query("masked").index.tolist() == ["2:1-1000"]
    write_sheet(tmp_path / "b.csv", "chrom,start,end,A01", "2,0,500,7")
    with pytest.raises(InputError, match="bins differ"):
        only_sample(sheet, tmp_path)


def test_the_real_centromere_is_masked_without_a_mappability_track(real_data, tmp_path):
    gc = real_data / "tracks/gc_hg38_10kb.wig.gz"
    var = only_sample(real_data / "reads/strandseq_bm510_chr17", tmp_path, gc=gc, bin_size=20_000).var
    centromere = var["start"].between(22_800_000, 26_580_000)
    assert var["masked"][centromere].all()
    assert var["masked"][~centromere].mean() < 0.05


@pytest.mark.parametrize(("listed", "warnings"), [(CELLS, 0), (CELLS[:1], 1)])
def test_a_list_that_discards_most_reads_is_a_warning(tmp_path, caplog, listed, warnings):
    bam = write_reads(tmp_path / "run.bam", [read for reads in cell_reads().values() for read in reads])
    sample = only_sample(bam, tmp_path, barcodes=write_sheet(tmp_path / "list.txt", *listed))
    for text in (" ".join(sample.about["warnings"]), caplog.text):
        assert text.count("75% of the barcoded reads are in barcodes that are not among") == warnings
