"""One set of counts, written as each tool writes it, reads the same. No annotation becomes a cell."""

import numpy as np
import pandas as pd
import pytest

from karyoflow.errors import InputError
from karyoflow.inputs.matrices.matrix import read_matrix

SIZE, N_BINS = 100_000, 400
RNG = np.random.default_rng(0)
CONTIG = np.repeat(["chr1", "chr2"], N_BINS // 2)
START = np.tile(np.arange(N_BINS // 2) * SIZE, 2)  # 0-based
END = START + SIZE
GC = RNG.normal(0.42, 0.03, N_BINS).round(4)
CELLS = {"A01": RNG.poisson(40, N_BINS), "A02": RNG.poisson(0.3, N_BINS), "A03": np.zeros(N_BINS, int)}
CELLS["A04"] = RNG.poisson(25, N_BINS)
LABELS = [f"{contig}:{start + 1}-{end}" for contig, start, end in zip(CONTIG, START, END, strict=True)]
NOISY = RNG.integers(0, 90, N_BINS)

BED = {"chrom": CONTIG, "start": START, "end": END}
RANGES = {"seqnames": CONTIG, "start": START + 1, "end": END, "width": SIZE, "strand": "*"}
NUC = {"at": [f"{1 - gc:.6f}" for gc in GC], "gc": [f"{gc:.6f}" for gc in GC]}
NUC |= {
    "A": 30_000 - NOISY,
    "C": 20_000 + NOISY,
    "G": 20_000,
    "T": 30_000,
    "N": 0,
    "other": 0,
    "length": SIZE,
}


def table(*columns, **settings):
    joined = {name: values for part in columns for name, values in part.items()}
    return pd.DataFrame(joined).to_csv(**{"sep": "\t", "index": False} | settings)


def cells(heading):
    return {heading.format(name): counts for name, counts in CELLS.items()}


NAMED = {
    "featureCounts": '# Program:featureCounts v2.0.3; Command:"featureCounts" "-F" "SAF"\n'
    + table(
        {"Geneid": NOISY, "Chr": CONTIG, "Start": START + 1, "End": END, "Strand": "+", "Length": SIZE},
        cells("/data/plate/{}.bam"),
    ),
    "QDNAseq": table(
        {"feature": LABELS, "chromosome": CONTIG, "start": START + 1, "end": END, "bases": 100 - NOISY / 7},
        {"gc": 100 * GC, "mappability": 95.5, "blacklist": 0, "residual": GC - 0.42, "use": "TRUE"},
        CELLS,
    ),
    "varbin": table({"chrom": CONTIG, "chrompos": START, "abspos": np.arange(N_BINS) * 10**8}, CELLS),
    "CopyKit": table(
        RANGES,
        {"bin_length": SIZE, "gene_count": NOISY, "cgi_count": NOISY, "dist_telomere": NOISY * SIZE},
        {"gc_content": GC, "abspos": START, "arm": "p"},
        CELLS,
    ),
    "Ginkgo": table({"CHR": CONTIG, "END": END}, CELLS),
    "deepTools": table(
        {"#'chr'": CONTIG, "'start'": START, "'end'": END}, cells("'{}.bam'"), float_format="%.1f"
    ),
    "R's row names": pd.DataFrame(CELLS, LABELS).to_csv(sep=" ", index_label=False),
    "pandas' labels": pd.DataFrame(CELLS, LABELS).to_csv(),
    "saved twice": table({"Unnamed: 0": range(N_BINS)}, BED, CELLS, index=True),
    "long": pd.DataFrame(BED | CELLS)
    .melt(list(BED), var_name="CELL", value_name="COUNT")
    .to_csv(index=False),
}
UNNAMED = {
    "BED3": [BED],
    "BED4": [BED, {"name": LABELS}],
    "numbered windows": [BED, {"name": START // SIZE + 1}],
    "BED5": [BED, {"name": LABELS, "score": 0}],
    "BED6": [BED, {"name": NOISY, "score": NOISY, "strand": "+"}],
    "nuc": [BED, NUC],
}
UNKNOWN = {
    "constant": 7,
    "width": SIZE,
    "index": np.arange(N_BINS),
    "middle": START + SIZE // 2,
    "flag": (NOISY > 1).astype(int),
    "whole percent": (100 * GC).astype(int),
    "fraction": GC,
    "words": LABELS,
    "sum": sum(CELLS.values()),
}


def read(folder, text, name="counts.txt"):
    (folder / name).write_text(text)
    return read_matrix(folder / name)


def assert_same(matrix, names=tuple(CELLS)):
    assert matrix.cells == list(names)
    np.testing.assert_array_equal(matrix.counts, list(CELLS.values())[: len(names)])
    np.testing.assert_array_equal([matrix.bins.start, matrix.bins.end], [START + 1, END])


@pytest.mark.parametrize("tool", NAMED)
def test_a_table_with_a_header(tmp_path, caplog, tool):
    assert_same(read(tmp_path, NAMED[tool]))
    assert not caplog.text


@pytest.mark.parametrize("form", UNNAMED)
def test_bedtools_multicov_has_no_header(tmp_path, form):
    matrix = read(tmp_path, table(*UNNAMED[form], CELLS, header=False))
    assert_same(matrix, ["cell1", "cell2", "cell3", "cell4"])
    np.testing.assert_array_equal(matrix.bins.gc, GC if form == "nuc" else np.nan)


@pytest.mark.parametrize(
    "columns",
    [
        {"counts": CELLS["A01"], "mcounts": NOISY, "pcounts": NOISY, "GC": GC, "copy.number": 2},
        {"reads": CELLS["A01"], "valid": "TRUE", "cor.gc": GC, "cor.map": "NA", "copy": GC - 1},
    ],
    ids=["AneuFinder", "HMMcopy"],
)
def test_a_table_of_one_cell_is_named_after_its_file(tmp_path, columns):
    assert_same(read(tmp_path, table(RANGES, columns), "A01.tsv"), ["A01"])


@pytest.mark.parametrize("kind", UNKNOWN)
def test_annotation_under_an_unknown_name_is_told_by_its_values(tmp_path, caplog, kind):
    assert_same(read(tmp_path, table(BED, {"extra": UNKNOWN[kind]}, CELLS)))
    assert "the column 'extra'" in caplog.text


@pytest.mark.parametrize("n_bins", [3, 12, 250])
def test_no_true_cell_of_any_depth_is_taken_for_annotation(tmp_path, n_bins):
    counts = {
        f"c{n}": RNG.poisson(depth, n_bins) for n, depth in enumerate(np.geomspace(0.001, 5_000, 2_000))
    }
    bins = {name: column[:n_bins] for name, column in BED.items()}
    assert read(tmp_path, table(bins, counts)).cells == list(counts)


def test_equal_file_names_gain_their_folders(tmp_path):
    text = table(BED, {"p1/A01.bam": CELLS["A01"], "p2/A01.bam": CELLS["A02"]})
    assert read(tmp_path, text).cells == ["p1_A01", "p2_A01"]


@pytest.mark.parametrize("rows", [slice(None), slice(1, None, 2)], ids=["touching", "with gaps"])
@pytest.mark.parametrize(("to_start", "to_end"), [(0, 0), (1, 0), (0, -1), (1, 1)])
def test_every_convention_gives_the_same_bins(tmp_path, rows, to_start, to_end):
    written = pd.DataFrame({"chr": CONTIG, "start": START + to_start, "end": END + to_end} | CELLS)[rows]
    bins = read(tmp_path, written.to_csv(index=False)).bins
    np.testing.assert_array_equal([bins.start, bins.end], [START[rows] + 1, END[rows]])


@pytest.mark.parametrize(
    ("header", "extra", "start"),
    [
        ("chrom,start,end", "", 1_235),
        ("seqnames,start,end", "", 1_234),
        ("chr,start,end,Length", ",1112", 1_234),
    ],
)
def test_an_odd_bin_without_neighbours_follows_its_width_or_its_format(tmp_path, header, extra, start):
    bins = read(tmp_path, f"{header},a\n1,1234,2345{extra},5\n").bins
    assert (bins.start.tolist(), bins.end.tolist()) == ([start], [2_345])


@pytest.mark.parametrize("are_even", [True, False])
def test_bins_that_were_widened_to_hold_equal_counts_expect_equal_counts(tmp_path, are_even):
    width = np.where(NOISY > 70, 2 * SIZE, SIZE)
    depth = np.full(N_BINS, 50) if are_even else width / 2_000
    bins = {"chr": "1", "start": width.cumsum() - width, "end": width.cumsum()}
    mappability = read(tmp_path, table(bins, {"a": RNG.poisson(depth)})).bins.mappability
    np.testing.assert_array_equal(mappability, SIZE / width if are_even else np.nan)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table(BED, {"reads": NOISY}, CELLS), "like a table of one cell, but also 'A01'"),
        (table(BED, {"n": NOISY, "bases": NOISY * 50, "length": SIZE, "share": GC}, header=False), "not raw"),
        (table(BED, {"ratio": GC}), "not raw counts: the column 'ratio' holds fractions"),
        (table(CELLS), "needs chrom, start and end"),
    ],
    ids=["ambiguous", "bedtools coverage", "ratios", "no bins"],
)
def test_what_cannot_be_told_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
