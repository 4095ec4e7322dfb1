"""A person's table, applied to a sample with known clones."""

import csv
from io import StringIO

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo

from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.plots.style import clone_colours
from karyoflow.readout.curation import decision_sentences
from karyoflow.readout.sample import EXCLUDED, FAILED, Sample
from karyoflow.readout.verdict import judge, summary_line
from karyoflow.stages.export import export
from karyoflow.stages.report import report
from karyoflow.store.names import split_names
from tumours import TRUNK, Tumour, call_assembled, cells_of, clone_of

LATE = [*TRUNK, ("3", 0, 14, 3)]


@pytest.fixture(scope="module")
def assembled(tmp_path_factory):
    tumour = Tumour(bin_size=100_000).add("early", 24, TRUNK, depth=20).add("late", 16, LATE, depth=20)
    tumour.add("flat", 12, depth=20).add("empty", 1, depth=0.01)
    tumour.add(
        "odd",
        1,
        [(chrom, 0, 16, copies) for chrom, copies in zip("123456", [1, 3] * 3, strict=True)],
        depth=20,
    )
    return tumour.assemble(tmp_path_factory.mktemp("curation"))


@pytest.fixture(scope="module")
def automatic(assembled):
    result = call_assembled(assembled)
    assert [clone_of(result, group)["clone"] for group in ("early", "late", "flat")] == ["A", "B", "C"]
    assert cells_of(result, "odd")["qc_pass"].all()
    assert cells_of(result, "odd")["clone"].isna().all()
    return result


@pytest.fixture
def curate(assembled, tmp_path):
    """Calls the sample with a table. Its ploidies are rounded, as by a spreadsheet."""

    def with_table(table):
        table.to_csv(tmp_path / "curated.tsv", sep="\t", index_label="cell_id", float_format="%.2f")
        return call_assembled(assembled, curated=tmp_path / "curated.tsv")

    return with_table


def copy_of(result, **names):
    table = result.obs.astype({"clone": object})
    return table.assign(clone=table["group"].map(names).fillna(table["clone"]) if names else table["clone"])


def assert_same(left, right):
    np.testing.assert_array_equal(left.layers["state"], right.layers["state"])
    pd.testing.assert_frame_equal(left.obs, right.obs, atol=0.01)
    for table in ("clones", "events", "tree"):
        pd.testing.assert_frame_equal(left.uns[table], right.uns[table], atol=0.01)


def test_an_unedited_copy_is_no_decision(automatic, curate):
    result = curate(copy_of(automatic))
    assert_same(result, automatic)
    assert decision_sentences(Sample(result)) == []
    assert judge(Sample(result)) == judge(Sample(automatic))


def test_a_merged_clone_is_called_again_and_erases_nothing(automatic, curate):
    result = curate(copy_of(automatic, late="A"))
    assert result.uns["clones"][["clone", "cells"]].to_numpy().tolist() == [["A", 40], ["C", 12]]
    assert "B" not in set(result.uns["tree"]["node"])
    gains = result.uns["events"].query("chr == 'chr3' and kind == 'gain'")
    assert set(gains["cell"]) == set(cells_of(result, "late").index)
    assert (result.layers["state"] == automatic.layers["state"]).mean() > 0.999
    assert clone_colours(Sample(result))["C"] == clone_colours(Sample(automatic))["C"]
    assert decision_sentences(Sample(result)) == ["Merged clones A and B into clone A (40 cells)."]


def test_excluded_cells_are_no_failures_and_can_return(automatic, curate):
    table = copy_of(automatic, late="tumour")
    table["exclude"] = table["group"].isin(["early", "empty"]) | (table.index == "cell30")
    result = curate(table)
    sample = Sample(result)
    assert sample.clones == ["tumour", "C"]
    assert [(sample.fate == fate).sum() for fate in (EXCLUDED, FAILED)] == [25, 1]
    assert (result.layers["state"][sample.fate == EXCLUDED] == -1).all()
    assert summary_line(sample) == (
        "t: pass. 28 of 29 cells passed QC, 2 clones. Curated: 3 decisions, with 25 further cells excluded."
    )
    again = copy_of(result)
    again.loc["cell30", "exclude"] = False
    assert curate(again).uns["clones"]["cells"].tolist() == [16, 12]


def test_every_kind_of_decision_survives_a_second_curation(automatic, curate):
    table = copy_of(automatic, flat="normal")
    table.loc["cell0", "exclude"] = True
    table.loc["cell1", "clone"] = "B"
    table.loc["cell2", "clone"] = None
    table.loc[["cell3", "cell4", "cell5"], "clone"] = "side"
    table.loc["cell30", "ploidy"] = 4.2
    table.loc[table["group"] == "odd", "ploidy"] = 4
    result = curate(table)
    assert decision_sentences(Sample(result)) == [
        "Excluded 1 cell of clone A.",
        "Renamed clone C to normal.",
        "Moved 1 cell from clone A to no clone.",
        "Moved 1 cell from clone A to clone B.",
        "Moved 3 cells from clone A to clone side.",
        "Set the ploidy of 1 cell of no clone to 4.",
        "Set the ploidy of clone B (17 cells) to 4.2.",
    ]
    before, after = Sample(automatic), Sample(result)
    assert (after.clone_state("B").clip(0) == 2 * before.clone_state("B").clip(0)).mean() > 0.995
    assert (after.clone_state("A") == before.clone_state("A")).mean() > 0.995
    assert cells_of(result, "odd")["ploidy"].item() == pytest.approx(4, abs=0.2)
    assert result.obs.loc["cell1", "clone_confidence"] < 0.5

    again = curate(copy_of(result))
    assert_same(again, result)
    kinds = ["kind", "clone", "before", "cells"]
    pd.testing.assert_frame_equal(*(one.uns["curation"]["decisions"][kinds] for one in (again, result)))
    assert not len(again.uns["curation"]["warnings"])


def test_the_verdict_warns_of_what_the_counts_or_the_table_contradict(automatic, curate):
    table = copy_of(automatic, odd="C", empty="A").astype({"automatic_clone": object})
    table.loc["cell0", "automatic_clone"] = "B"
    table.loc[table["group"] == "odd", "ploidy"] = 6
    result = curate(table)
    status, reason = judge(Sample(result))
    assert status == "warn"
    for words in (
        "of another run",
        "stay set aside by QC",
        "C fits 1 of its cells poorly",
        "take its ploidy",
    ):
        assert words in reason
    assert clone_of(result, "flat")["ploidy"] == 2


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"ploidy": {"cell0": 4, "cell1": 6}}, "clone A ploidies from 4 to 6"),
        ({"clone": {"cell0": "b"}}, "differ only in case"),
        ({"clone": {"cell99": "B"}}, "has no cell 'cell99'"),
        ({"exclude": {f"cell{n}": True for n in range(52)}}, "no good cell in any clone"),
    ],
)
def test_wishes_that_cannot_be_met_are_refused(curate, columns, message):
    with pytest.raises(InputError, match=message):
        curate(pd.DataFrame(columns))


def test_any_text_names_a_clone(assembled, automatic, curate, tmp_path, open_page):
    odd = '<b>it\'s</b>, ("8q")/1:[x];'
    result = curate(copy_of(automatic, early=odd, late="NA", flat="diploid"))
    np.testing.assert_array_equal(result.layers["state"], automatic.layers["state"])
    assert clone_colours(Sample(result))[odd] == clone_colours(Sample(automatic))["A"]

    parts = [assembled.with_name(f"{step}.h5") for step in ("assemble", "cluster", "call")]
    export(parts, tmp_path / "t", Options(threads=1, curated=tmp_path / "curated.tsv"))
    texts = {
        kind: (tmp_path / "t" / f"t.{kind}")
        for kind in ("tree.newick", "medicc2.tsv", "events.tsv", "events.bed")
    }
    taxa = {odd, "clone_NA", "clone_diploid", "diploid"}
    tree = Phylo.read(StringIO(texts["tree.newick"].read_text()), "newick")
    assert {leaf.name for leaf in tree.get_terminals()} == taxa
    assert set(pd.read_csv(texts["medicc2.tsv"], sep="\t")["sample_id"]) == taxa
    events = csv.DictReader(texts["events.tsv"].read_text().splitlines(), delimiter="\t")
    assert split_names(next(events)["clones"]) == [odd, "NA"]
    assert {len(line.split()) for line in texts["events.bed"].read_text().splitlines()} == {6}
    assert_same(call_assembled(assembled, curated=tmp_path / "t" / "t.cells.tsv"), result)

    explorer = open_page(tmp_path / "t" / "t.explorer.html")
    explorer.get_by_role("link", name="Clones", exact=True).click()
    explorer.get_by_role("link", name=odd, exact=True).first.click()
    explorer.get_by_role("link", name="Its 3 events").wait_for()
    explorer.get_by_role("link", name="Compare with its sister NA").wait_for()
    report([tmp_path / "t" / "t.h5ad"], tmp_path, Options(threads=1), {})
    page = open_page(tmp_path / "multiqc_report.html")
    assert page.get_by_role("listitem").filter(has_text=f"Renamed clone A to {odd}.").count() == 1
