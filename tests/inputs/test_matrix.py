import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from karyoflow import limits
from karyoflow.errors import InputError
from karyoflow.inputs.matrices import table
from karyoflow.inputs.matrices.matrix import read_matrix
from saved_files import EXCEL_FORMS, save_as

CELLS = ["1E10", "007", "NA", "cell é 1"]
COUNTS = [[3, 0, 1], [0, 100_000, 2], [7, 1, 0], [1, 2, 300]]
CLEAN = """chrom,start,end,gc,mappability,1E10,007,NA,cell é 1
chr2,0,100000,0.41,1,3,0,7,1
chr2,100000,200000,NA,0.5,0,100000,1,2
chr10,0,100000,0.5,0.9,1,2,0,300
"""
HEADER, *ROWS = CLEAN.splitlines()


def lines(*rows):
    return "\n".join(rows) + "\n"


def each_field(change):
    return lines(*(",".join(map(change, row.split(","))) for row in (HEADER, *ROWS)))


def long_form():
    bins = ["chr2,1,100000,0.41,1", "chr2,100001,200000,-1,0.5", "chr10,1,100000,0.5,0.9"]
    rows = [
        f"{bin_},{reads},NA,2,{cell}"
        for cell, counts in zip(CELLS, COUNTS, strict=True)
        for bin_, reads in zip(bins, counts, strict=True)
    ]
    return lines("chr,start,end,gc,map,reads,copy,state,cell_id", *rows)


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "Excel": "\ufeff" + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n") + ";;;;;;;;\r\n",
    "quoted": each_field(lambda field: f'"{field}"'),
    "padded": each_field(lambda field: f" {field} "),
    "titled": "Run 12\n\n" + CLEAN.replace("chrom,start,end,gc", "#Chr,Start,END,GC") + "\n# end\n",
    "remark": "# chrom start end of each bin\n" + CLEAN,
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "shuffled": lines(HEADER, *ROWS[::-1]),
    "R's numbers": CLEAN.replace("100000", "1e+05"),
    "a late float": CLEAN.replace("300", "3e2") + ",,,,,,,,\n",
    "R's row names": lines(HEADER, *(f"{number},{row}" for number, row in enumerate(ROWS))),
    "pandas' index": lines(f",{HEADER}", *(f"{number},{row}.0" for number, row in enumerate(ROWS))),
    "1-based": CLEAN.replace(",0,100000,0", ",1,100000,0").replace("chr2,100000", "chr2,100001"),
    "percent": CLEAN.replace("0.41,1", "41,1").replace("0.5,0.9", "50,0.9"),
    "scTCA": lines(
        "#bin size = 100000",
        "chr,gc-content,mappability," + ",".join(CELLS),
        *("chr2,0.41,1,3,0,7,1", "chr2,-1,0.5,0,100000,1,2", "chr10,0.5,0.9,1,2,0,300"),
    ),
    "HMMcopy": long_form(),
}


def assert_clean(matrix):
    assert matrix.cells == CELLS
    assert matrix.counts.tolist() == COUNTS
    bins = matrix.bins
    assert bins.names[bins.contig].tolist() == ["chr2", "chr2", "chr10"]
    assert (bins.start.tolist(), bins.end.tolist()) == ([1, 100_001, 1], [100_000, 200_000, 100_000])
    np.testing.assert_allclose([bins.gc, bins.mappability], [[0.41, np.nan, 0.5], [1, 0.5, 0.9]])


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("in_blocks", [False, True])
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, monkeypatch, form, in_blocks):
    content = SAVED[form].encode()
    if in_blocks:
        monkeypatch.setattr(table, "BLOCK_BYTES", 100)
        monkeypatch.setattr(table, "BLOCK_BYTES_PER_COLUMN", 1)
    (path := tmp_path / "counts").write_bytes(gzip.compress(content) if in_blocks else content)
    assert_clean(read_matrix(path))


@pytest.mark.parametrize("form", EXCEL_FORMS)
def test_a_table_from_excel(tmp_path, form):
    rows = [[float(field) if field[0].isdigit() else field for field in row.split(",")] for row in ROWS]
    assert_clean(read_matrix(save_as(tmp_path / "counts", [HEADER.split(","), *rows], form)))


def test_a_bad_value_in_a_late_block_is_named_with_its_row(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "BLOCK_BYTES", 100)
    monkeypatch.setattr(table, "BLOCK_BYTES_PER_COLUMN", 1)
    rows = [f"{n},1,{10 * n},{10 * n + 10},{n % 7},{'#REF!' if n == 80 else n % 5}" for n in range(99)]
    (path := tmp_path / "counts.csv").write_text(lines("# title", "chrom,start,end,a,b", "", *rows))
    with pytest.raises(InputError, match="row 84: '#REF!' in 'b' is no count"):
        read_matrix(path)


def write_anndata(path, values):
    var = {"chr": pd.Categorical(["chr2", "chr2", "chr10"]), "start": [1, 100_001, 1]}
    var |= {"end": [100_000, 200_000, 100_000], "gc": [0.41, -1, 0.5], "map": [1, 0.5, 0.9]}
    anndata.AnnData(values, pd.DataFrame(index=CELLS), pd.DataFrame(var, index=list("abc"))).write_h5ad(path)
    return path


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_scgenome_anndata(tmp_path, layout):
    assert_clean(read_matrix(write_anndata(tmp_path / "cells.h5ad", layout(np.array(COUNTS, float)))))


def test_logged_anndata_is_refused(tmp_path):
    with pytest.raises(InputError, match="not raw counts"):
        read_matrix(write_anndata(tmp_path / "cells.h5ad", np.log1p(COUNTS)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace(",300", ",1.58"), "not raw counts: 'cell é 1' has 1.58 at chr10 0"),
        (CLEAN.replace(",300", ",-1"), "not raw counts.*-1"),
        (CLEAN.replace(",300", ","), "has no value at chr10"),
        (CLEAN.replace(",300", ",inf"), "not raw counts.*inf"),
        (CLEAN.replace(",300", ',"1,300"'), "row 4: '1,300' in 'cell é 1' is no count"),
        (CLEAN.replace(",300", ""), "row 4: 8 values, not 9"),
        (CLEAN.replace("007", "NA"), "more than one cell is named 'NA'"),
        (CLEAN.replace("007", ""), "column 7 has no name"),
        (CLEAN + ROWS[0], "chr2:0-100000 repeats"),
        (CLEAN.replace("chr10,0,100000", "chr10,0,"), "chr10:0-nan"),
        (CLEAN.replace("chr10,0,100000", "chr10,0,1 Mb"), "column end must hold plain numbers.*1 Mb"),
        (CLEAN + "Total,100000,400000,0.91,2.4,4,100002,8,303", "'Total' cannot be a contig"),
        (CLEAN.replace(",0.9,", ",90,"), "column map: has values up to 90"),
        (lines(HEADER), "no rows"),
        (lines("chrom,start,end", "1,0,100"), "no cells"),
        (lines("gene,a,b", "MYC,1,2"), "found no header.*'gene,a,b'"),
        (SAVED["scTCA"].split("\n", 1)[1], "#bin size"),
        (long_form().rsplit("chr10", 1)[0], "cells that lack bins: 'cell é 1'"),
        (
            lines("chrom,start,end,a", *(f"1,{10 * n},{10 * n + 10},{2 + n // 700}" for n in range(1_500))),
            "not raw counts.*copy numbers",
        ),
    ],
    ids=lambda value: value[-24:],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, text, cause):
    (path := tmp_path / "counts.csv").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"counts.csv.*{cause}"):
        read_matrix(path)


@pytest.mark.parametrize("rows", [3, 50_000])
def test_a_truncated_table_is_never_read_in_part(tmp_path, rows):
    text = lines("chrom,start,end,a", *(f"1,{10 * n},{10 * n + 10},{n % 7}" for n in range(rows)))
    (path := tmp_path / "counts.csv.gz").write_bytes(gzip.compress(text.encode())[:-9])
    with pytest.raises(InputError, match="cannot be read"):
        read_matrix(path)


def test_too_many_cells_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 3)
    (path := tmp_path / "counts.csv").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(InputError, match="4 cells are too many"):
        read_matrix(path)


def test_real_counts_load_and_published_copy_numbers_do_not(real_data):
    folder = real_data / "scdna/navin_t10_500kb"
    expected = pd.read_csv(folder / "counts.tsv.gz", sep="\t").iloc[:, 5:]
    matrix = read_matrix(folder / "counts.tsv.gz")
    assert matrix.cells == list(expected)
    np.testing.assert_array_equal(matrix.counts, expected.T)
    with pytest.raises(InputError, match="not raw counts"):
        read_matrix(folder / "published_cn.tsv.gz")
