"""The tables and exports of a sample with haplotypes, against the planted truth."""

import numpy as np
import pandas as pd
import pytest

import karyoflow
from karyoflow.exports.medicc2 import write_haplotypes
from karyoflow.exports.text import inert
from karyoflow.readout.sample import Sample
from karyoflow.store.outputs import ALLELE_FILES
from planted_result import CLONES, NO_ALLELE_CALL, read, within


def test_segments_break_where_the_haplotypes_change(planted_alleles):
    table = read(planted_alleles, "segments.tsv", dtype=str).query("clone == 'B' and chr == 'chr1'")
    assert table[["start", "copy_number", "copies_a", "copies_b", "loh"]].to_numpy().tolist() == [
        ["1", "2", "1", "1", "False"],
        ["500001", "40", "39", "1", "False"],
        ["700001", "2", "1", "1", "False"],
        ["1700001", "2", "", "", ""],
        ["2100001", "2", "1", "1", "False"],
        ["2400001", "2", "2", "0", "True"],
        ["3000001", "2", "1", "1", "False"],
        ["3300001", "1", "0", "1", "True"],
        ["3500001", "2", "1", "1", "False"],
        ["3600001", "3", "2", "1", "False"],
    ]
    for_igv = read(planted_alleles, "clones.seg", skiprows=1).query("ID == 'B' and chrom == 'chr1'")
    assert for_igv["seg.mean"].tolist() == [2, 40, 2, 1, 2, 3]


def test_genes_have_minor_copies_and_loh(planted_alleles):
    genes = read(planted_alleles, "genes.tsv", dtype=str).set_index("gene")
    assert genes[["minor_A", "minor_B", "minor_C", "loh_in"]].T.to_dict("list") == {
        "ONCO": ["1", "1", "1", ""],
        "HIDDEN": ["", "", "", ""],
        "BESIDE": ["1", "0", "0", "B,C"],
        "CUT": ["1", "1", "0", ""],
        "'=GENE<b>": ["1", "1", "1", ""],
        "XLINKED": ["", "", "", ""],
    }


def test_events_say_which_leave_loh(planted_alleles):
    events = read(planted_alleles, "events.tsv").set_index("event")
    assert events.index[events["loh"]].tolist() == ["E4", "E5", "E6"]
    assert events["name"][["E5", "E9"]].tolist() == [
        "chr1:2.4-3.0 Mb LOH",
        "chr2:2.0-3.0 Mb allelic imbalance",
    ]
    assert {"E5|loh|2|B,C|2+0", "E8|gain|3|C|2+1"} < set(read(planted_alleles, "events.bed", header=None)[3])


def test_medicc2_gets_every_allele_call_and_no_guess(planted_alleles):
    table, var = read(planted_alleles, "medicc2_alleles.tsv"), planted_alleles.var
    assert list(table) == ["sample_id", "chrom", "start", "end", "cn_a", "cn_b"]
    written = {name: np.full((2, len(var)), -1) for name in ("diploid", *"ABC")}
    for name, chrom, start, end, *copies in table.to_numpy():
        written[name][:, within(var, chrom, start + 1, end) & ~var["masked"]] = np.c_[copies]
    on_x, has_call = (var["chr"] == "chrX").to_numpy(), ~var["masked"] & ~within(var, *NO_ALLELE_CALL)
    assert all((copies[:, on_x].T == [1, 0]).all() for copies in written.values())
    assert all((copies[:, ~has_call] == -1).all() for copies in written.values())
    assert (written["diploid"][:, has_call & ~on_x] == 1).all()
    for clone in "ABC":
        state, a = (
            planted_alleles.state[CLONES.index(clone)],
            planted_alleles.haplotype_a[CLONES.index(clone)],
        )
        assert (written[clone] == np.minimum([a, state - a], 8))[:, has_call & ~on_x].all()


def test_a_clone_with_few_allele_calls_does_not_empty_medicc2s_table(planted_alleles, tmp_path, caplog):
    result = karyoflow.read_result(planted_alleles.result, layers=[])
    result.varm["clone_haplotype_a"][20:, 2] = -1
    write_haplotypes(Sample(result), tmp_path / "table")
    table = pd.read_csv(tmp_path / "table", sep="\t")
    assert set(table["sample_id"]) == {"diploid", "A", "B"} and "chr2" in set(table["chrom"])
    assert "leaves out clone C" in caplog.text


def test_signals_gets_each_cells_reads_on_the_windows_of_its_copy_numbers(planted_alleles):
    table, result = read(planted_alleles, "haplotypes.csv.gz"), karyoflow.read_result(planted_alleles.result)
    assert set(table) == {"chr", "start", "end", "cell_id", "hap_label", "allele_id", "readcount"}
    keys = ["chr", "start", "end", "cell_id"]
    joined = table.astype({"chr": str}).merge(read(planted_alleles, "hmmcopy.csv.gz"), on=keys)
    assert len(joined) == len(table) and not table.duplicated([*keys, "allele_id"]).any()
    totals = table.groupby(["allele_id", "cell_id"])["readcount"].sum()
    for allele, layer in enumerate(("reads_a", "reads_b")):
        assert (
            totals[allele][result.obs_names[:-1].map(inert)].tolist()
            == result.layers[layer][:-1].sum(1).tolist()
        )
    assert joined.query("chr == '1' and start == 2500001 and cell_id == 'cell40'")["allele_id"].tolist() == [
        0
    ]


@pytest.mark.parametrize("kind", ALLELE_FILES)
def test_without_alleles_there_is_no_such_file(planted_result, kind):
    assert not planted_result.result.with_name(f"planted.{kind}").exists()
