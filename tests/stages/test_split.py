"""Every read of the input is in exactly one file, as samtools reads both."""

import resource
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pysam
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import karyoflow
from alignment_files import CONTIGS, Read, only_sample, random_reads, write_reads, write_sheet
from allele_files import random_fragments, write_fasta, write_records
from karyoflow.errors import InputError, KaryoflowError
from karyoflow.exports.clone_files import clone_labels
from karyoflow.reads.splitting import splitter
from runs import karyoflow as command

pytestmark = pytest.mark.skipif(not shutil.which("samtools"), reason="samtools is not installed")


@pytest.fixture(autouse=True)
def no_reference_server(monkeypatch):
    monkeypatch.setenv("REF_PATH", "/dev/null")


def samtools(*arguments):
    done = subprocess.run(["samtools", *map(str, arguments)], capture_output=True, check=True, text=True)
    return done.stdout.splitlines()


def records(*paths):
    """All fields of each record but its read group, with the tags in any order."""
    rows = (line.split("\t") for path in paths for line in samtools("view", path))
    return Counter((*row[:11], *sorted(tag for tag in row[11:] if tag[:3] != "RG:")) for row in rows)


def cells_in(path):
    with pysam.AlignmentFile(path) as file:
        return Counter(record.get_tag("RG") for record in file)


def write_result(path, obs, clones, *, tag="CB", **columns):
    """As much of a result as `split` reads. `clones` has each cell's, or an empty name."""
    obs = obs.assign(
        **{"qc_pass": True, "is_s_phase": False, "is_doublet": False, "clone": clones, "qc_reason": ""}
        | columns
    )
    about = dict.fromkeys(["deduplicated_cells", "reads_without_barcode", "reads_in_other_barcodes"], 0)
    uns = {"sample": "s", "input": about, "clones": pd.DataFrame({"clone": sorted(set(clones) - {""})})}
    uns["karyoflow"] = {"parameters": {"barcode_tag": tag, "barcodes": ""}}
    zeros = np.zeros((len(obs), 1), np.uint16)
    anndata.AnnData(zeros, obs=obs, obsm={"gc_curve": zeros}, uns=uns).write_h5ad(path)
    return path


def table_of_cells(reads):
    return pd.DataFrame({"library": "", "reads_total": list(reads.values())}, index=list(reads))


@pytest.fixture
def plate(tmp_path):
    """A result of the cells a and b, each its own clone, and their folder."""
    for seed, cell in enumerate("ab"):
        write_reads(tmp_path / f"in/{cell}.bam", random_reads(50, seed))
    return write_result(tmp_path / "s.h5ad", table_of_cells({"a": 50, "b": 50}), ["A", "B"]), tmp_path / "in"


def test_cells_lanes_and_barcodes_of_one_sample_go_to_their_clones(tmp_path):
    (fasta := tmp_path / "g.fa").write_text("".join(f">{name}\n{'A' * n}\n" for name, n in CONTIGS.items()))
    unplaced = [Read(None, -1, 4, barcode="X")]
    lane1 = write_reads(tmp_path / "1.bam", random_reads(200, 0), sort=False)
    lane2 = write_reads(tmp_path / "2.cram", random_reads(200, 1) + unplaced)
    failed, doublet, replicating = (
        write_reads(tmp_path / f"{n}.bam", random_reads(30, n)) for n in (3, 4, 5)
    )
    parts = {}
    for seed, library in enumerate("pq"):
        reads = {barcode: random_reads(40, seed, barcode) for barcode in ("X", "empty", None)}
        write_reads(tmp_path / f"{library}.bam", [read for own in reads.values() for read in own] + unplaced)
        parts[library] = records(tmp_path / f"{library}.bam")
    write_sheet(tmp_path / "list.txt", "X")
    rows = ["1.bam,c,,w", "2.cram,c,,w", "3.bam,failed,,w", "4.bam,doublet,,w", "5.bam,X,,w"]
    rows += ["p.bam,,list.txt,p", "q.bam,,list.txt,q"]
    sheet = write_sheet(
        tmp_path / "s.csv", "sample,path,cell,barcodes,library", *(f"s,{row}" for row in rows)
    )
    obs = only_sample(sheet, tmp_path, regions=1).obs.loc[["c", "failed", "doublet", "w_X", "p_X", "q_X"]]
    flags = {
        "qc_pass": [1, 0, 0, 0, 1, 1],
        "is_doublet": [0, 0, 1, 0, 0, 0],
        "is_s_phase": [0, 0, 0, 1, 0, 0],
    }
    result = write_result(tmp_path / "s.h5ad", obs, ["A", "", "A", "B", "A", "B"], **flags)

    with pytest.raises(InputError, match="Give --fasta"):
        karyoflow.split(result, sheet, tmp_path / "out")
    table = karyoflow.split(result, sheet, tmp_path / "out", fasta=fasta, threads=2)

    p, q = (Counter({row: n for row, n in parts[name].items() if "CB:Z:X" in row}) for name in "pq")
    expected = {
        "s.clone_A.bam": records(lane1, lane2) + p,
        "s.clone_B.bam": records(replicating) + q,
        "s.unassigned.bam": records(failed, doublet),
        "s.no_cell.bam": parts["p"] + parts["q"] - p - q,
    }
    assert {name: records(tmp_path / "out" / name) for name in table["file"]} == expected
    assert table["reads"].tolist() == [442, 71, 60, 160] and table["cells"].tolist() == [2, 2, 2, 0]
    clone = tmp_path / "out/s.clone_A.bam"
    assert cells_in(clone) == {"c": 401, "p_X": 41}
    groups = [line for line in samtools("view", "-H", clone) if line.startswith("@RG")]
    assert groups == ["@RG\tID:c\tLB:c\tSM:A", "@RG\tID:p_X\tLB:p_X\tSM:A"]
    assert len(samtools("view", clone, "chr2")) == sum(row[2] == "chr2" for row in records(clone).elements())


@settings(max_examples=6)
@given(
    st.lists(st.sampled_from(["", "A", "a", "../b c", "=é\t1"]), min_size=1, max_size=5).filter(any),
    st.integers(0, 99),
    st.booleans(),
)
def test_no_read_of_a_barcoded_file_is_lost_or_repeated(tmp_path_factory, clones, seed, sort):
    folder = Path(tempfile.mkdtemp(dir=tmp_path_factory.getbasetemp()))
    cells = {f"{'C' * (n + 1)}-1": 1 + 7 * n * seed % 50 for n in range(len(clones))}
    barcodes = cells | {"G-1": seed, None: seed % 3}
    reads = [read for barcode, n in barcodes.items() for read in random_reads(n, seed, barcode)]
    path = write_reads(folder / "all.bam", reads, sort=False)
    if sort:
        samtools("sort", "-o", path := folder / "sorted.bam", folder / "all.bam")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitter, "OPEN_OUTPUTS", 3)
        table = karyoflow.split(
            write_result(folder / "s.h5ad", table_of_cells(cells), clones), path, folder / "out"
        )
    written = [folder / "out" / name for name in table["file"]]
    assert records(*written) == records(path) and table["reads"].sum() == len(reads)
    for clone, file in zip(sorted(set(clones) - {""}), written, strict=False):
        assert cells_in(file) == {
            cell: cells[cell] for cell, own in zip(cells, clones, strict=True) if own == clone
        }
    assert {*(folder / "out").iterdir()} == {
        *written,
        *(Path(f"{file}.bai") for file in written),
        folder / "out/s.split.tsv",
    }
    assert "\t=" not in (folder / "out/s.split.tsv").read_text()


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a_2", "a 2"]), unique=True))
def test_any_names_give_distinct_and_plain_files(clones):
    labels = clone_labels(clones)
    assert len({label.lower() for label in labels}) == len(clones)
    assert all(label.isascii() and len(label) < 60 and not set(label) & set("/. $'\"*#") for label in labels)


def test_there_may_be_more_files_than_can_be_open(tmp_path):
    cells = dict.fromkeys(map(str, range(300)), 1)
    for cell in cells:
        write_reads(tmp_path / f"in/{cell}.bam", [Read("chr1", 999 - int(cell))])
    result = write_result(tmp_path / "s.h5ad", table_of_cells(cells), ["A"] * len(cells))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
    try:
        karyoflow.split(result, tmp_path / "in", tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert cells_in(tmp_path / "out/s.clone_A.bam") == cells


def test_cram_gets_its_bases_and_tags_back_from_the_genome(tmp_path):
    fasta, cram = write_fasta(tmp_path / "genome.fa"), tmp_path / "in/a.cram"
    cram.parent.mkdir()
    write_records(cram, random_fragments(100, 0), fasta=fasta)
    expected = records(cram)
    result = write_result(tmp_path / "s.h5ad", table_of_cells({"a": expected.total()}), ["A"])
    karyoflow.split(result, cram.parent, tmp_path, fasta=fasta.rename(tmp_path / "moved.fa"), threads=2)
    assert records(tmp_path / "s.clone_A.bam") == expected
    assert any(field.startswith("MD:Z:") for row in expected for field in row)


def test_a_long_contig_gets_a_csi_index(tmp_path):
    write_reads(tmp_path / "in/a.bam", [Read("chr1", 6 * 10**8)], {"chr1": 7 * 10**8})
    karyoflow.split(
        write_result(tmp_path / "s.h5ad", table_of_cells({"a": 1}), ["A"]), tmp_path / "in", tmp_path
    )
    assert len(samtools("view", tmp_path / "s.clone_A.bam", "chr1:600000000-600000010")) == 1


def test_a_rerun_replaces_its_own_files_and_no_others(plate, tmp_path):
    (result, cells), out = plate, tmp_path / "out"
    assert "s.clone_B.bam: 50 reads of 1 cells" in command("split", result, "--input", cells, "-o", out)
    mine = write_sheet(out / "s.clone_C.bam", "mine")
    obs = table_of_cells({"a": 50, "b": 50})
    with pytest.raises(InputError, match=r"s\.clone_C\.bam is not a whole output"):
        karyoflow.split(write_result(result, obs, ["C", "C"]), cells, out)
    karyoflow.split(write_result(result, obs, ["A", "A"]), cells, out)
    assert {path.name for path in out.iterdir()} == {
        "s.clone_A.bam",
        "s.clone_A.bam.bai",
        "s.split.tsv",
        mine.name,
    }

    sheet = write_sheet(tmp_path / "s.csv", "sample,path,cell", "s,out/s.clone_A.bam,a", "s,in/b.bam,b")
    with pytest.raises(InputError, match="is an input"):
        karyoflow.split(result, sheet, out)
    with pytest.raises(InputError, match="would pass for cells"):
        karyoflow.split(result, cells, cells / "clones")


def test_the_wrong_input_is_refused_and_leaves_nothing(plate, tmp_path, caplog):
    (result, cells), out = plate, tmp_path / "out"

    def refused(cause, input=cells):
        with pytest.raises(KaryoflowError, match=cause):
            karyoflow.split(result, input, out)
        assert not list(out.glob("*"))

    refused("has no sample 's', only 't'", write_sheet(tmp_path / "t.csv", "sample,path", "t,in/a.bam"))
    refused("has no read of 2 of the cells", cells / "a.bam")
    lying = tmp_path / "lying.bam"
    header = write_sheet(
        tmp_path / "h.sam", "@HD\tVN:1.6\tSO:coordinate", *samtools("view", "-H", cells / "a.bam")
    )
    unsorted = write_reads(
        tmp_path / "u.bam", random_reads(50, 0, "a") + random_reads(50, 1, "b"), sort=False
    )
    pysam.reheader(str(header), str(unsorted), save_stdout=str(lying))
    refused("sorted as its header says", lying)
    content = bytearray((cells / "b.bam").read_bytes())
    content[-40] ^= 1
    (cells / "b.bam").write_bytes(content)
    refused(r"b\.bam: damaged")
    write_reads(cells / "b.bam", [], dict(reversed(CONTIGS.items())))
    refused("list different contigs")
    (cells / "b.bam").unlink()
    refused(r"has no file for 1 of the cells \('b'\)")

    write_reads(cells / "b.bam", random_reads(70, 0))
    write_reads(cells / "later.bam", random_reads(5, 0))
    assert karyoflow.split(result, cells, out)["reads"].tolist() == [50, 70, 5]
    assert "other numbers of reads" in caplog.text


def test_a_result_of_a_matrix_is_refused(planted_result, tmp_path):
    with pytest.raises(InputError, match="count matrix"):
        karyoflow.split(planted_result.result, tmp_path, tmp_path.parent / "out")


def test_real_cells_that_are_sorted_on_disk_give_what_samtools_merges(real_data, tmp_path, monkeypatch):
    monkeypatch.setattr(splitter, "SORTING_BYTES", 1)
    monkeypatch.setattr(splitter, "LEAST_SORTING_BYTES", 1 << 21)
    paths = sorted(real_data.glob("reads/strandseq_bm510_chr17/*.bam"))[:2]
    sheet = write_sheet(tmp_path / "s.csv", "sample,path", *(f"s,{path}" for path in paths))
    cells = {path.stem: int(*samtools("view", "-c", path)) for path in paths}
    karyoflow.split(write_result(tmp_path / "s.h5ad", table_of_cells(cells), ["A", "A"]), sheet, tmp_path)
    samtools("merge", "-u", tmp_path / "merged.bam", *paths)
    assert records(tmp_path / "s.clone_A.bam") == records(tmp_path / "merged.bam")
    assert cells_in(tmp_path / "s.clone_A.bam") == cells
    assert (
        sum("\tSM:A\tPL:Illumina" in line for line in samtools("view", "-H", tmp_path / "s.clone_A.bam")) == 2
    )
