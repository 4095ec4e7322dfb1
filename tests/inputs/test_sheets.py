"""No cell is lost, counted twice or added to another on its way from a sheet or a folder to the plan."""

import errno
import gzip
from pathlib import Path

import pytest

from alignment_files import only_sample, random_reads, write_gc, write_reads, write_sheet
from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.stages.bins import bins
from karyoflow.stages.count import count
from karyoflow.stages.plan import plan
from saved_files import EXCEL_FORMS, save_as

OPTIONS = Options(gc=Path("gc.wig"))
FASTQ = "@read\nACGT\n+\nIIII\n"


def remote(sheet, options=OPTIONS):
    return plan(sheet, sheet.with_name("plan.json"), options, origin="s3://bucket/sheet")


def sources(folder, *lines):
    (sample,) = remote(write_sheet(folder / "sheet.csv", *lines))["samples"]
    return [(source["kind"], source["library"], source["cell"]) for source in sample["sources"]]


def refusal(source, folder):
    with pytest.raises(InputError) as raised:
        plan(source, folder / "plan.json", OPTIONS)
    return str(raised.value)


@pytest.mark.parametrize("form", EXCEL_FORMS)
def test_a_sheet_from_excel_plans_like_the_clean_one(tmp_path, form):
    rows = [["sample", "path", "cell", "ploidy", "site"], ["Zoë", "é.bam", "007", 3.5, "5 µm – €"]]  # noqa: RUF001
    rows += [["Zoë", "b.bam", "1E10", 2, "NA"], ["Zoë", "c.bam", 12, None, None]]
    planned = remote(save_as(tmp_path / "staged", rows, form))
    assert planned == remote(save_as(tmp_path / "clean", rows, "utf-8"))
    assert [source["cell"] for source in planned["samples"][0]["sources"]] == ["007", "12", "1E10"]


def test_a_sheet_from_r_has_row_names(tmp_path):
    assert sources(tmp_path, '"sample" "path" "cell"', '"1" "s" "a.bam" "x"') == [("cell", "", "x")]


@pytest.mark.parametrize(
    ("columns", "first", "second", "names"),
    [
        ("plate", "p1", "p2", ["p1_c", "p2_c"]),
        ("PLATE ID,lane", "1,L1", "2,L2", ["1_c", "2_c"]),
        ("platename,lane", "a,1", "b,2", ["a_c", "b_c"]),
        ("Well", "A01", "B01", ["A01_c", "B01_c"]),
        ("library,sortPlate", "L,p1", "L,p2", ["L_p1_c", "L_p2_c"]),
        ("plate,well_id", "p,A1", "p,A2", ["p_A1_c", "p_A2_c"]),
        ("row,column", "1,12", "11,2", ["12_1_c", "2_11_c"]),
        ("timepoint,run", "d0,r1", "d7,r2", ["d0_c", "d7_c"]),
    ],
)
def test_rows_from_different_places_are_different_cells(tmp_path, columns, first, second, names):
    found = sources(tmp_path, f"sample,path,cell,{columns}", f"s,a.bam,c,{first}", f"s,b.bam,c,{second}")
    assert [cell for *_, cell in found] == names


def test_plates_in_paths_are_different_cells_unless_the_library_says_otherwise(tmp_path):
    rows = ["s,plate1/A01.bam,A01", "s,plate2/A01.bam,A01"]
    assert [cell for *_, cell in sources(tmp_path, "sample,path,cell", *rows)] == ["plate1_A01", "plate2_A01"]
    assert len(sources(tmp_path, "sample,path,cell,library", *(f"{row},L" for row in rows))) == 1


@pytest.mark.parametrize(
    ("columns", "first", "second"),
    [
        ("lane", "1", "2"),
        ("plate,well,Flow cell", "P1,A01,X", "p1,a1,Y"),
        ("Run ID,date", "r1,May", "r2,June"),
        ("sequencing site", "Oslo", "Rome"),
        ("md5,Notes,grade", "ab,first,2", "cd,topped up,"),
    ],
)
def test_lanes_add_up(tmp_path, columns, first, second):
    rows = [f"s,a.bam,c,{first}", f"s,b.bam,c,{second}"]
    found = sources(tmp_path, f"sample,path,cell,{columns}", *rows)
    assert [cell for *_, cell in found] == ["c"]
    assert sources(tmp_path, f"sample,path,cell,{columns}", *rows[::-1]) == found


@pytest.mark.parametrize(
    ("column", "second", "cause"),
    [("gate", "G2", "gate .*column 'lane'"), ("plate", "", "plate .*every row")],
)
def test_rows_that_may_not_be_lanes_are_refused(tmp_path, column, second, cause):
    with pytest.raises(InputError, match=f"row 3: .*differ in {cause}"):
        sources(tmp_path, f"sample,path,cell,{column}", "s,a.bam,c,G1", f"s,b.bam,c,{second}")


def test_two_plates_of_two_lanes_keep_their_reads_apart(tmp_path):
    rows = []
    for plate, lane in [(1, 1), (1, 2), (2, 1), (2, 2)]:
        write_reads(tmp_path / f"{plate}{lane}.bam", random_reads(100 * plate, lane))
        rows.append(f"s,{plate}{lane}.bam,A01,p{plate},{lane}")
    obs = only_sample(write_sheet(tmp_path / "sheet.csv", "sample,path,cell,plate,lane", *rows), tmp_path).obs
    assert obs["reads_total"].to_dict() == {"p1_A01": 200, "p2_A01": 400}
    assert obs["library"].tolist() == ["p1", "p2"]


def test_barcoded_files_from_different_places_are_different_libraries(tmp_path):
    found = sources(tmp_path, "sample,path,barcodes,section", "s,a.bam,auto,A", "s,b.bam,auto,B")
    assert found == [("barcoded", "A", ""), ("barcoded", "B", "")]


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        (["sample,path,library", "s,a.bam,p1", "s,b.bam,p1", "s,c.bam,p2"], "cell"),
        (["sample,path,library,well", "s,a.bam,p1,A1", "s,b.bam,p2,A1"], "cell"),
        (["sample,path,plate", "s,a.bam,p1", "s,b.bam,p2"], "cell"),
        (["sample,path,library", *(f"s,{n}.bam,L{n}" for n in range(48))], "cell"),
        (["sample,path,library", "s,a.bam,north", "s,b.bam,south"], "barcoded"),
    ],
)
def test_a_file_alone_in_its_library_is_of_the_kind_of_its_sample(tmp_path, lines, kind):
    assert [source[0] for source in sources(tmp_path, *lines)] == [kind] * (len(lines) - 1)


def test_cells_with_a_library_each_are_known_by_their_lack_of_barcodes(plates, tmp_path, caplog):
    sheet = write_sheet(
        tmp_path / "sheet.csv", "sample,path,library", "s,in/p1/A01.bam,L1", "s,in/p2/A01.bam,L2"
    )
    assert only_sample(sheet, tmp_path).obs["reads_total"].to_dict() == {"L1_A01": 5, "L2_A01": 5}
    assert "no tag CB, so each is one cell" in caplog.text


@pytest.fixture
def plates(tmp_path):
    for plate in ("p1", "p2"):
        write_reads(tmp_path / f"in/{plate}/A01.bam", random_reads(5, 0))
    return tmp_path / "in"


def test_a_plate_that_cannot_be_read_is_named(plates, tmp_path, monkeypatch):
    """Permissions do not bind the root user of a container, so the listing itself is made to fail."""
    iterdir = Path.iterdir

    def denied(folder):
        if folder.name == "p2":
            raise PermissionError(errno.EACCES, "Permission denied", str(folder))
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", denied)
    assert f"{plates}/p2: cannot be read (Permission denied)" in refusal(plates, tmp_path)


@pytest.mark.parametrize("name", ["p3", "plate.3", "p1/A02.bam"])
def test_a_dangling_link_is_named(plates, tmp_path, name):
    (plates / name).symlink_to(tmp_path / "unmounted")
    message = refusal(plates, tmp_path)
    assert f"{plates}/{name}" in message and "does not exist" in message


@pytest.mark.parametrize("link", ["symbolic", "hard", "folder"])
@pytest.mark.parametrize("by_sheet", [False, True])
def test_a_file_that_is_reached_twice_is_named(plates, tmp_path, link, by_sheet):
    if link == "folder":
        (plates / "p3").symlink_to(plates / "p1")
    else:
        (again := plates / "p3/A01.bam").parent.mkdir()
        (again.symlink_to if link == "symbolic" else again.hardlink_to)(plates / "p1/A01.bam")
    sheet = write_sheet(tmp_path / "sheet.csv", "sample,path", "s,in/p1/A01.bam", "s,in/p3/A01.bam")
    message = refusal(sheet if by_sheet else plates, tmp_path)
    assert f"{plates}/p3/A01.bam is the same file as {plates}/p1/A01.bam" in message


@pytest.mark.parametrize("barcodes", ["", "auto"])
def test_a_task_notices_a_repeated_file_that_the_plan_could_not_see(plates, tmp_path, barcodes):
    options = Options(gc=write_gc(tmp_path / "gc.wig"), bin_size=1_000)
    sheet = write_sheet(
        tmp_path / "sheet", "sample,path,barcodes", f"s,a.bam,{barcodes}", f"s,b.bam,{barcodes}"
    )
    batch, staged = remote(sheet, options)["batches"][0], [tmp_path / "a.bam", tmp_path / "b.bam"]
    for link in staged:
        link.symlink_to(plates / "p1/A01.bam")
    bins(staged[0], tmp_path / "bins.npz", options)
    with pytest.raises(InputError, match=r"b\.bam is the same file as .*a\.bam"):
        count(batch, tmp_path / "bins.npz", tmp_path / "out.npz", options, staged=staged)


@pytest.mark.parametrize("names", [("A_L001", "A_L002"), ("A", "A.sorted.markdup")])
def test_files_named_like_one_cell_are_pointed_out(tmp_path, caplog, names):
    for name in names:
        write_reads(tmp_path / f"in/{name}.bam", [])
    plan(tmp_path / "in", tmp_path / "plan.json", OPTIONS)
    assert "named like lanes or copies" in caplog.text


def test_a_cell_that_is_there_only_as_sam_is_pointed_out(plates, tmp_path, caplog):
    for name in ("A01", "A02"):
        (plates / f"p1/{name}.sam").touch()
    plan(plates, tmp_path / "plan.json", OPTIONS)
    assert "SAM files are not counted ('p1/A02.sam')" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("A01_R1.fastq.gz", FASTQ),
        ("s_1_sequence.txt.gz", FASTQ),
        ("folder/plate/A01.FQ.gz", FASTQ),
        ("sheet.csv", "sample,path\ns,A01.fq.gz\n"),
        ("sheet.csv", "sample,fastq_1,fastq_2\ns,a_1.fastq.gz,a_2.fastq.gz\n"),
    ],
)
def test_fastq_needs_aligning(tmp_path, name, content):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(gzip.compress(content.encode()) if "gz" in name else content.encode())
    message = refusal(tmp_path / name.split("/")[0], tmp_path)
    assert "need aligning" in message and "'From FASTQ' of docs/recipes.md" in message
    assert "\n## From FASTQ\n" in (Path(__file__).parents[2] / "docs/recipes.md").read_text()


def test_a_matrix_may_name_its_cells_after_fastq_files(tmp_path):
    assert sources(tmp_path, "chrom,start,end,A01.fastq.gz", "1,0,100,5") == [("matrix", "", "")]
