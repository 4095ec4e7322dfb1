"""Runs on matrices of known and unknown genomes."""

import bioframe
import numpy as np
import pandas as pd
import pytest

from matrices import MB, chromosomes, result, run, tiled, with_cells

HG38, HG19 = chromosomes("hg38"), chromosomes("hg19")
MALE = [("chrX", 0, np.inf, 1), ("chrY", 0, np.inf, 1)]
ACCESSIONS = {
    name: alias for alias, name in bioframe.assembly_info("hg38").alias_dict.items() if "NC_" in alias
}
NUMBERS = {name: name[3:] for name in HG38} | {"chrX": "23", "chrY": "24"}
UNKNOWN = {"LG1": 90 * MB, "LG2": 70 * MB, "LG3": 50 * MB, "LG4": 20 * MB}


def write_track(path, lengths, value=0.9):
    tiled(lengths, 100_000).assign(gc=value).to_csv(path, sep="\t", index=False, header=False)
    return path


@pytest.mark.parametrize("names", [NUMBERS, ACCESSIONS], ids=["numbers", "accessions"])
def test_sex_chromosomes_genes_and_tracks_match_under_any_alias(names, tmp_path):
    table = with_cells(tiled(HG38), *MALE).replace({"chrom": names})
    (tmp_path / "genes.bed").write_text("chrX\t67544020\t67730619\tAR\n")
    (tmp_path / "list.bed").write_text("X\t5000000\t6000000\n")
    track = write_track(tmp_path / "map.bg", HG38)
    options = [
        "--genes",
        tmp_path / "genes.bed",
        "--mappability",
        track,
        "--blacklist",
        tmp_path / "list.bed",
    ]
    called = result(table, tmp_path, *options, until="call")
    assert (called.uns["input"]["genome"], called.uns["call"]["sex"]) == ("hg38", "male")
    assert called.uns["events"].empty
    assert called.obs["is_euploid"].all()
    assert called.uns["genes"]["chr"].tolist() == [names["chrX"]]
    assert called.var.query("mask_reason == 'blacklist'").index.tolist() == [
        f"{names['chrX']}:5000001-6000000"
    ]
    assert called.var["map"].round(2).eq(0.9).all()


@pytest.mark.parametrize(("options", "losses"), [([], 2), (["--sex-contigs", "LG3,LG4"], 0)])
def test_an_unknown_genome_has_the_sex_contigs_that_it_is_told(options, losses, tmp_path):
    table = with_cells(tiled(UNKNOWN), ("LG3", 0, np.inf, 1), ("LG4", 0, np.inf, 1))
    called = result(table, tmp_path, *options, until="call")
    assert (called.uns["input"]["genome"], len(called.uns["events"])) == ("", losses)


def test_contigs_that_are_no_chromosomes_are_left_out_with_a_note(tmp_path):
    extras = {"chrM": 16_569, "chr1_KI270706v1_random": 175_055, "25": 16_569}
    assembled = result(with_cells(tiled(HG38 | extras)), tmp_path)
    assert list(assembled.var["chr"].unique()) == list(HG38)
    assert "'chrM'" in assembled.uns["input"]["notes"][0]
    assert list(result(with_cells(tiled(HG38)), tmp_path, "--contigs", "23,8").var["chr"].unique()) == [
        "chrX",
        "chr8",
    ]


@pytest.mark.parametrize(
    ("ours", "other"), [("hg38", "hg19"), ("hg19", "hg38"), ("hg38", "hs1"), ("hg38", "mm10")]
)
@pytest.mark.parametrize("option", ["--gc", "--mappability"])
def test_a_track_of_another_build_is_refused_naming_both(ours, other, option, tmp_path):
    table = with_cells(tiled({name: chromosomes(ours)[name] for name in ("chr11", "chr15")}))
    track = write_track(tmp_path / "track.bg", chromosomes(other), 0.4)
    assert f"this is {other}, and the input {ours}" in run(table, tmp_path, option, track, status=1)


@pytest.mark.parametrize(("ours", "other"), [("hg38", "hg19"), ("hg19", "hg38")])
def test_the_real_blacklist_of_another_build_is_refused(ours, other, real_data, tmp_path):
    table, lists = with_cells(tiled({"chr2": chromosomes(ours)["chr2"]})), real_data / "tracks"
    run(table, tmp_path, "--blacklist", lists / f"{ours}_blacklist.v2.bed.gz")
    printed = run(table, tmp_path, "--blacklist", lists / f"{other}_blacklist.v2.bed.gz", status=1)
    assert f"this is {other}, and the input {ours}" in printed


@pytest.mark.parametrize(
    ("genes", "cause"),
    [
        ("8\t128747679\t128753674\tMYC\n", "MYC lies elsewhere than in hg38.*this is hg19"),
        ("1\t249200395\t249214145\tPGBD2\n", "contig 1 .*the input hg38"),
    ],
)
def test_genes_of_another_build_are_refused(genes, cause, tmp_path):
    (tmp_path / "genes.bed").write_text(genes)
    printed = run(with_cells(tiled(HG38)), tmp_path, "--genes", tmp_path / "genes.bed", status=1)
    assert pd.Series([printed]).str.contains(cause).item()


def test_a_matrix_too_short_to_recognise_still_refuses_a_track_that_ends_before_it(tmp_path):
    table = with_cells(tiled({"chr17": 83 * MB}, 500_000))
    assert "this is hg19" in run(
        table, tmp_path, "--gc", write_track(tmp_path / "gc.bg", HG19, 0.4), status=1
    )


def test_what_is_left_out_reaches_the_log_and_the_verdict(tmp_path):
    (tmp_path / "genes.bed").write_text("chr5\t100\t900\tELSEWHERE\n")
    (tmp_path / "list.bed").write_text("chr2\t0\t4500000\n")
    options = ["--genes", tmp_path / "genes.bed", "--blacklist", tmp_path / "list.bed"]
    table = with_cells(tiled({"chr1": 5 * MB, "chr2": 5 * MB}, 100_000), cells=20, depth=4000)
    for extra, extent in (([], "only 10 Mb,"), (["--genome", "hg38"], "only 10 Mb, 0.3% of hg38")):
        *log, verdict = run(table, tmp_path, *options, *extra).splitlines()
        assert verdict.startswith("m: warn. 20 of 20 cells passed QC.")
        for warning in ("'chr2' is masked (blacklist)", extent, "No gene of --genes"):
            assert warning in verdict
            assert warning in "".join(log)


def test_a_womans_empty_y_is_no_warning(tmp_path):
    printed = run(with_cells(tiled(HG38), ("chrY", 0, np.inf, 0), cells=20), tmp_path)
    assert printed.splitlines()[-1] == "m: pass. 20 of 20 cells passed QC."


@pytest.mark.parametrize("offset", [0, 13_000])
def test_a_coarsened_matrix_equals_one_made_at_that_size(offset, tmp_path):
    fine = with_cells(tiled({"chr1": 30_250_000, "chr2": 20 * MB}, 100_000), depth=500_000)
    fine[["start", "end"]] += offset
    groups = fine.groupby(["chrom", (fine["start"] - offset) // MB])
    coarse = result(fine, tmp_path, "--bin-size", MB)
    np.testing.assert_array_equal(coarse.X.T, groups.sum().filter(like="cell"))
    np.testing.assert_array_equal(
        coarse.var[["start", "end"]].T, [groups["start"].min() + 1, groups["end"].max()]
    )
    np.testing.assert_allclose(coarse.var["gc"], groups["gc"].mean(), atol=0.005)


def test_bins_that_a_coarsened_matrix_lacks_are_no_loss(tmp_path):
    fine = with_cells(tiled(UNKNOWN, 100_000), depth=2000)
    thinned = fine[~((fine["chrom"] == "LG2") & (fine["start"] < 30 * MB) & (fine.index % 10 % 8 > 2))]
    called = result(thinned, tmp_path, "--bin-size", MB, until="call")
    assert (called.layers["state"] == 2).all()


@pytest.mark.parametrize("size", [20_000, 250_000])
def test_a_bin_size_that_the_matrix_does_not_divide_is_refused(size, tmp_path):
    printed = run(with_cells(tiled(UNKNOWN, 100_000)), tmp_path, "--bin-size", size, status=1)
    assert "has bins of 100,000 bases, which do not divide it" in printed
