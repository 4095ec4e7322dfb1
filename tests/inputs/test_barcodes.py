import pytest

from alignment_files import Read, only_sample, random_reads, write_gc, write_reads, write_sheet
from karyoflow import limits
from karyoflow.errors import InputError
from karyoflow.inputs.sheets.barcodes import read_barcodes
from karyoflow.options import Options
from karyoflow.reads import probe
from karyoflow.stages.plan import plan
from saved_files import EXCEL_FORMS, save_as

FIRST, SECOND, OTHER = "AAACCTGAGAAACCAT", "CCACCTGAGAAACCGC", "TTTCCTGAGAAACCTA"
LISTS = {
    "plain": "{b}\n{a}\n\n",
    "Windows": '\ufeff"{a}"\r\n"{b}"\r\n{a}',
    "with counts": "{a},5\n{b},9\n",
    "tag": "CB\n{a}\n{b}\n",
    "Cell Ranger": "barcode,cell_id,reads\nNO_BARCODE,None,90\n{a},0,5\n{b},1,9\n",
    "second column": "Reads;Cell Barcode\n5;{a}\n9;{b}\n",
    "write.csv": '"","x"\n"1","{a}"\n"2","{b}"\n',
    "write.csv without row names": '"x"\n"{a}"\n"{b}"\n',
    "write.table": '"x"\n"1" "{a}"\n"2" "{b}"\n',
    "write.table of a frame": '"barcode"\t"n"\n"1"\t"{a}"\t5\n"2"\t"{b}"\t9\n',
    "write.table of one column": '"barcode"\n"1" "{a}"\n"2" "{b}"\n',
    "pandas": ",0\n0,{a}\n1,{b}\n",
    "joined": "barcode\n{a}\nbarcode\n{b}\n",
}


@pytest.mark.parametrize("form", LISTS)
@pytest.mark.parametrize("cells", [(f"{FIRST}-1", f"{SECOND}-1"), ("SA1-R2-C3", "SA1-R2-C4"), ("007", "NA")])
def test_a_list_gives_the_same_cells_however_it_was_saved(tmp_path, form, cells):
    path = write_sheet(tmp_path / "list", LISTS[form].format(a=cells[0], b=cells[1]))
    assert read_barcodes(path) == list(cells)


@pytest.mark.parametrize(
    "text", ["Good nuclei\n{a}\nNA\n{b}", ",n\n{a},5\n{b},9", "cell,bc\n1,{a}\n2,{b}", "  5 {a}\n  9 {b}"]
)
def test_sequences_are_found_under_any_heading(tmp_path, text):
    assert read_barcodes(write_sheet(tmp_path / "list", text.format(a=FIRST, b=SECOND))) == [FIRST, SECOND]


@pytest.mark.parametrize("form", EXCEL_FORMS)
def test_a_list_from_excel(tmp_path, form):
    rows = [["Qualité", "barcode"], [1, "007"], [2.5, "1E10"]]
    assert read_barcodes(save_as(tmp_path / "list", rows, form)) == ["007", "1E10"]


def test_a_name_with_the_word_cell_is_no_header(tmp_path):
    assert read_barcodes(write_sheet(tmp_path / "list", "007", "cell 1", "cell 2")) == [
        "007",
        "cell 1",
        "cell 2",
    ]


def test_a_stray_row_and_a_whitelist_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="row 4: 'Total' is no barcode"):
        read_barcodes(write_sheet(tmp_path / "list", FIRST, SECOND, OTHER, "Total"))
    monkeypatch.setattr(limits, "MAX_CELLS", 2)
    with pytest.raises(InputError, match="3 cells are too many"):
        read_barcodes(write_sheet(tmp_path / "list", FIRST, SECOND, OTHER))


@pytest.mark.parametrize(("in_file", "in_list"), [("-1", ""), ("-1", ".1"), ("-2", ""), ("", "-1")])
def test_the_suffix_need_not_be_listed_as_the_file_has_it(tmp_path, in_file, in_list):
    reads = random_reads(200, 0, FIRST + in_file) + random_reads(300, 1, OTHER + in_file)
    listed = write_sheet(tmp_path / "list", FIRST + in_list, SECOND + in_list)
    obs = only_sample(write_reads(tmp_path / "a.bam", reads), tmp_path, barcodes=listed).obs
    assert obs["reads_total"].to_dict() == {FIRST + in_file: 200, SECOND + in_file: 0}


def planned(folder, path, *listed):
    options = Options(gc=write_gc(folder / "gc.wig"), barcodes=write_sheet(folder / "list", *listed))
    return plan(path, folder / "plan.json", options)


@pytest.mark.parametrize("suffix", ["bam", "cram"])
@pytest.mark.parametrize("listed", [f"{OTHER}-1", f"{FIRST}-3", FIRST])
def test_a_list_that_cannot_work_is_refused_from_the_first_reads(tmp_path, monkeypatch, suffix, listed):
    """The last list does not say which of the file's two runs it means."""
    monkeypatch.setattr(probe, "PROBED_RECORDS", 1_000)
    reads = [Read("chr1", n, barcode=f"{FIRST}-{n % 2 + 1}") for n in range(30_000)]
    with pytest.raises(InputError, match=f"list: the barcodes of .*{FIRST}-1.*not among those listed"):
        planned(tmp_path, write_reads(tmp_path / f"a.{suffix}", reads), listed)


def test_the_first_reads_of_a_file_that_is_sorted_by_cell_refuse_no_list(tmp_path, monkeypatch):
    monkeypatch.setattr(probe, "PROBED_RECORDS", 100)
    reads = [Read("chr1", n % 30_000, barcode=FIRST) for n in range(80_000)] + [
        Read("chr1", 0, barcode=SECOND)
    ]
    path = write_reads(tmp_path / "a.bam", reads, sort=False)
    assert probe.probe_barcodes(path, "CB").barcodes == [FIRST]
    assert planned(tmp_path, path, SECOND)["batches"]
