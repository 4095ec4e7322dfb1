"""The table of --curated, as people and their programs save it."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.errors import InputError
from karyoflow.inputs.curation.matching import of_cells, plan_curation, rows_of_sample
from karyoflow.inputs.curation.table import read_curation
from karyoflow.store.names import join_names, split_names

COPY = [
    ["cell_id", "Clone", "qc_reason", "clone", "ploidy", "exclude", "sample"],
    ["a", "sheet", "", "'+8, late", "2.0561798", "False", "P1"],
    ["'=b", "sheet", "", "", "3.1", "True", "P1"],
    ["c", "sheet", "too few fragments", "", "", "False", "P1"],
]
ROWS = {
    "a": {"clone": "+8, late", "ploidy": 2.06},
    "=b": {"clone": "", "ploidy": 3.1, "exclude": True},
    "c": {"follows": True},
}


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "curated.csv").write_text(text)
        return tmp_path / "curated.csv"

    return write


def sample(name, *cells):
    return {"id": f"id_{name}", "name": name, "sources": [{"cell": cell} for cell in cells]}


def test_a_copy_reads_alike_after_excel_and_r(tmp_path):
    copy = pd.DataFrame(COPY[1:], columns=COPY[0])
    german = copy.replace({"False": "FALSCH", "True": "WAHR", "2.0561798": "2,06", "3.1": "3,1"})
    copy.to_csv(tmp_path / "plain.tsv", sep="\t", index=False)
    german.to_csv(tmp_path / "german.csv", sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    copy.replace("", "NA").to_csv(tmp_path / "readr.csv", index=False)
    copy.to_csv(tmp_path / "write_table.txt", sep="\t", index_label=False)
    typed = copy.assign(ploidy=pd.to_numeric(copy["ploidy"]), exclude=copy["exclude"] == "True")
    typed.to_excel(tmp_path / "book.xlsx", index=False)
    for path in tmp_path.iterdir():
        assert read_curation(path) == {"P1": ROWS}, path.name


def test_an_empty_field_of_a_short_table_decides_nothing(table):
    rows = read_curation(table("Cell ID,Exclude,Clone,Ploidy\na,x,,\nb,,NA,\nc,,,4N\nc,no,,4\n"))
    assert rows == {"": {"a": {"exclude": True}, "b": {"clone": "NA"}, "c": {"ploidy": 4}}}


def test_a_name_has_one_spelling_of_its_spaces(table):
    rows = read_curation(table("cell_id,clone\na,late\N{NO-BREAK SPACE}clone\nb, late  clone \n"))
    assert rows == {"": {"a": {"clone": "late clone"}, "b": {"clone": "late clone"}}}


def test_joined_tables_go_to_their_samples(table):
    path = table("cell_id,clone,sample\nA01,X,7\ncell_id,well,exclude,sample\nA01,A01,yes,P2\n")
    samples = [sample("007", "A01"), sample("P2", "A01"), sample("P3", "A01")]
    assert plan_curation(path, samples) == {
        "id_007": {"A01": {"clone": "X"}},
        "id_P2": {"A01": {"exclude": True}},
    }
    assert rows_of_sample(path, "P2") == {"A01": {"exclude": True}}


def test_a_number_that_lost_its_zeros_finds_its_cell():
    assert of_cells({"7": {"exclude": True}}, ["007", "070"], "P1") == {"007": {"exclude": True}}
    with pytest.raises(InputError, match="has no cell '7'"):
        of_cells({"7": {}}, ["007", "07"], "P1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,clone\na,B\n", "has no column cell_id"),
        ("cell_id,notes\na,bad\n", "none of the columns"),
        ("cell_id,clone\n", "no rows"),
        ("cell_id,clone,clone\na,B,C\n", "'clone' appears twice"),
        ("cell_id,exclude\na,perhaps\n", "row 2: exclude is 'perhaps'"),
        ("cell_id,ploidy\na,45\n", "row 2: ploidy is '45'"),
        ("cell_id,clone\na,B\na,C\n", "row 3: the cell 'a' has an earlier row"),
        ("cell_id,clone\na,B, late\n", "row 2: 3 fields"),
        ("cell_id,clone\na,B\n", "names no sample"),
        ("cell_id,clone,sample\na,B,P9\n", "no sample 'P9'"),
        ("cell_id,clone,sample\nz,B,P1\n", "sample P1 has no cell 'z'"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(table, text, message):
    with pytest.raises(InputError, match=message):
        plan_curation(table(text), [sample("P1", "a"), sample("P2", "a")])


@given(st.lists(st.text("A ,\"'<|", min_size=1)))
def test_a_list_of_clones_gives_back_any_names(names):
    assert split_names(join_names(names)) == names
