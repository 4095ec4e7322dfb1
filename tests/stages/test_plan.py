import random
from pathlib import Path

import pytest

from alignment_files import CONTIGS, random_reads, write_reads, write_sheet
from karyoflow import limits
from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.stages.plan import plan

GC = Path("gc.wig")
CLEAN = "sample,path,cell,ploidy,Site\nT 1,a.bam,007,3.5,é\nT 1,b/c.bam,NA,,1E10\n1E10,/d.cram,1E10,2,\n"


def remote(folder, text, **settings):
    """The plan of a sheet that came from a bucket, so that none of its files is opened."""
    (sheet := folder / "staged").write_bytes(text if isinstance(text, bytes) else text.encode())
    return plan(sheet, folder / "plan.json", Options(gc=GC, **settings), origin="s3://bucket/run/sheet.csv")


def cells(planned):
    return [source["cell"] for sample in planned["samples"] for source in sample["sources"]]


def test_names_stay_as_typed_and_paths_start_at_the_sheet(tmp_path):
    planned = remote(tmp_path, CLEAN)
    assert [sample["name"] for sample in planned["samples"]] == ["1E10", "T 1"]
    assert cells(planned) == ["1E10", "007", "NA"]
    assert [batch["files"] for batch in planned["batches"]] == [
        ["/d.cram"],
        ["s3://bucket/run/a.bam", "s3://bucket/run/b/c.bam"],
    ]
    first = planned["samples"][1]["sources"][0]
    assert (first["ploidy"], first["columns"]) == (3.5, {"Site": "é"})


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace(",", ";").replace("3.5", "3,5").replace("\n", "\r\n") + ";;;;\r\n\r\n",
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "".join('"' + line.replace(",", '", "') + '"\n\n' for line in CLEAN.splitlines()),
        "Run of 3 May,,\nsep=,\n"
        + CLEAN.replace("sample,path,cell", "Sample ID, PATH ,Cell")
        + "# checked\n",
        CLEAN.replace("\n", ",,\n").replace("3.5", "3.5N").replace("NA,,", "NA,n/a,"),
        CLEAN.replace("a.bam", "./x/../a.bam").replace("/d.cram", "file:///d.cram").replace("2,\n", "2"),
        CLEAN + "#T 1,left_out.bam,x,,\n",
        CLEAN.replace("\n1E10", "\nsample,path,cell,ploidy,Site\n1E10"),
    ],
)
def test_a_sheet_plans_the_same_however_it_was_saved(tmp_path, text):
    assert remote(tmp_path, text) == remote(tmp_path, CLEAN)


def test_a_cell_named_with_a_hash_is_no_comment(tmp_path):
    assert cells(remote(tmp_path, "cell,sample,path\n#1,s,a.bam\n# a note, with a comma\n")) == ["#1"]


def test_an_accent_spelt_two_ways_makes_one_sample(tmp_path):
    planned = remote(tmp_path, "sample,path\nZo\u00eb,a.bam\nZoe\u0308,b.bam")
    assert [sample["name"] for sample in planned["samples"]] == ["Zoë"]


def test_ten_thousand_cells_are_batched_whatever_the_order_of_the_rows(tmp_path):
    rows = [f"s,plate{cell % 26}/{cell}_{lane}.bam,c{cell}" for cell in range(10_000) for lane in range(2)]
    planned = remote(tmp_path, "\n".join(["sample,path,cell", *rows]))
    assert [len(batch["files"]) for batch in planned["batches"]] == [200] * 100
    random.Random(0).shuffle(rows)
    assert remote(tmp_path, "\n".join(["sample,path,cell", *rows])) == planned


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "sample,path\ns,plate1/A01.bam\ns,plate2/A01.bam\ns,plate2/A02.bam",
            ["A02", "plate1_A01", "plate2_A01"],
        ),
        ("sample,path\ns,p1/bam/A01.bam\ns,p2/bam/A01.bam", ["p1_bam_A01", "p2_bam_A01"]),
        ("sample,path,cell,library\ns,a.bam,A01,L1\ns,b.bam,A01,L2\ns,c.bam,A01,L2", ["L1_A01", "L2_A01"]),
    ],
)
def test_equal_names_from_different_plates_are_different_cells(tmp_path, text, names):
    assert cells(remote(tmp_path, text)) == names


@pytest.mark.parametrize("name", ["$(date)", "it's", "../up", "<script>", "=1+1", "-rf", ".", "a/b"])
def test_a_sample_name_that_could_be_more_than_text_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="row 2: the sample name") as refusal:
        remote(tmp_path, f"sample,path\n{name},a.bam")
    assert name in str(refusal.value)


def test_all_problems_come_at_once_with_their_rows(tmp_path):
    for name in "abcdefg":
        write_reads(tmp_path / f"{name}.bam", random_reads(5, 0))
    write_reads(tmp_path / "hg19.bam", [], CONTIGS | {"chr2": 21_000})
    (tmp_path / "cut.bam").write_bytes((tmp_path / "a.bam").read_bytes()[:-40])
    (tmp_path / "text.bam").write_text("@HD\tVN:1.6\n")
    (tmp_path / "empty.txt").touch()
    rows = {
        "s,a.bam,a,,2": "",
        "s,a.bam,again,,": "listed twice",
        "s,b.bam,a,,3": "differ in ploidy (2.0, 3.0)",
        "s,gone.bam,x,,": "gone.bam does not exist",
        "s,hg19.bam,y,,": "chr2 is 21,000 bases long here and 20,000",
        "s,cut.bam,z,,": "cut.bam: truncated",
        "s,text.bam,t,,": "not a BAM or CRAM",
        ",c.bam,c,,": "sample is empty",
        "s,d.bam,d,,diploid": "ploidy is 'diploid'",
        "s,e.bam,e,auto,": "both a cell and barcodes",
        "S,f.bam,f,,": "'s' and 'S' are all but the same",
        "u,g.bam,,empty.txt,": "no barcodes",
        "v,.,,,": "is a folder",
        "s,h.bam,h,,3,5": "6 fields under 5 columns",
    }
    sheet = write_sheet(tmp_path / "sheet.csv", "sample,path,cell,barcodes,ploidy", *rows)
    with pytest.raises(InputError) as refusal:
        plan(sheet, tmp_path / "plan.json", Options(gc=GC))
    problems = refusal.value.problems
    for row, cause in list(enumerate(rows.values(), 2))[1:]:
        assert any(
            problem.startswith(f"{sheet}, row {row}: ") and cause in problem for problem in problems
        ), cause
    assert len(problems) == len(rows) - 1
    assert not (tmp_path / "plan.json").exists()


def test_a_damaged_file_leaves_the_other_samples_their_run(tmp_path, caplog):
    whole = write_reads(tmp_path / "b.bam", random_reads(5, 0))
    (tmp_path / "a.bam").write_bytes(whole.read_bytes()[:60])
    sheet = write_sheet(tmp_path / "sheet.csv", "sample,path,cell", "s,a.bam,a", "t,b.bam,b")
    assert plan(sheet, tmp_path / "plan.json", Options(gc=GC))["header"] == str(whole)
    assert "a.bam: truncated" in caplog.text


def test_files_that_the_scheduler_misses_are_reported_with_their_rows(tmp_path):
    sheet = write_sheet(tmp_path / "sheet.csv", CLEAN)
    with pytest.raises(InputError, match=r"row 3: gs://b/b/c\.bam was not found"):
        plan(sheet, tmp_path / "plan.json", Options(gc=GC), origin="gs://b/s.csv", absent=["gs://b/b/c.bam"])


def test_a_folder_and_its_listing_give_one_plan(tmp_path):
    folder, files = tmp_path / "run $1", ["p1/A01.bam", "p2/A01.bam", "p2/._A01.bam", "p2/notes.txt"]
    for name in files:
        write_reads(folder / name, [])
    (folder / "p1/loop").symlink_to(folder)
    planned = plan(folder, tmp_path / "plan.json", Options(gc=GC))
    assert (planned["samples"][0]["name"], cells(planned)) == ("run _1", ["p1_A01", "p2_A01"])
    listing = write_sheet(tmp_path / "listing", *files)
    assert (
        plan(Path(), tmp_path / "plan.json", Options(gc=GC), origin=str(folder), listing=listing) == planned
    )


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("sample,path\n", {}, "no rows"),
        ("sample,bam\ns,a.bam\n", {}, "needs the columns sample and path"),
        ("sample,path,Path\ns,a.bam,b.bam\n", {}, "'path' appears twice"),
        ("sample,path\ns,a.bam\ns,counts.tsv\n", {}, "either alignments or count matrices"),
        ('sample,path,cell\ns,a.bam,"a\tb"\n', {}, "control character"),
        ('sample,path,note\ns,a.bam,"open\ns,b.bam,x\n', {}, "quote"),
        ("sample,path\ns,counts.tsv\n", {"barcodes": Path("list.txt")}, "no barcoded file"),
        ("sample,path\ns,a.bam\n", {"barcode_tag": "CB:Z"}, "two letters"),
    ],
)
def test_refusals_name_their_cause(tmp_path, text, settings, cause):
    with pytest.raises(InputError, match=cause):
        remote(tmp_path, text, **settings)


def test_a_sample_beyond_the_limit_is_refused_before_counting(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 100)
    for name in "ab":
        write_reads(tmp_path / f"in/{name}.bam", [])
    with pytest.raises(InputError, match="2 cells are too many"):
        plan(tmp_path / "in", tmp_path / "plan.json", Options(gc=GC, bin_size=1_000))


def test_reads_need_gc(tmp_path):
    with pytest.raises(InputError, match=r"--fasta.*--gc"):
        plan(write_reads(tmp_path / "a.bam", []), tmp_path / "plan.json", Options())
