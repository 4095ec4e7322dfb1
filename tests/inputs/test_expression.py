import pytest

from karyoflow.errors import InputError
from karyoflow.inputs.matrices.expression import read_expression


def read(folder, text):
    path = folder / "genes.txt"
    path.write_bytes(text.encode())
    return read_expression(path)


@pytest.mark.parametrize(
    "text",
    [
        "gene\t007\tNA\tcell é\nA\t1\t0\t2.5\nA\t0\t0\t100000\n",
        ",007,NA,cell é\nA,1,0,2.5\nA,0,0,100000.0\n",
        '"007" "NA" "cell é"\n"A" 1 0 2.5\n"A" 0 0 1e+05\n',
        "\ufeffGene name;007;NA;cell é\r\nA;1;0;2.5\r\n;;;\r\nA;0;0;100000\r\n",
    ],
    ids=["plain", "pandas", "R", "Excel"],
)
def test_tables_as_programs_write_them(tmp_path, text):
    sample = read(tmp_path, text)
    assert list(sample.obs_names) == ["007", "NA", "cell é"]
    assert list(sample.var["gene"]) == ["A", "A"]
    assert sample.X.toarray().tolist() == [[1, 0], [0, 0], [2.5, 100_000]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Expected a row of cell names"),
        ("gene,a,b\n", "no genes"),
        ("A title, with, commas, in it\ngene,a,b\nA,1,2\n", "cells named in row 1"),
        ("gene,a,b\nA,1,2\nB,1\n", "row 3: 1 values for the 2 cells"),
        ("gene,a,b\nA,1,NA\n", "row 2: .*NA"),
        ("gene,a,b\nA,1,nan\n", "row 2: 'nan' is no level"),
        ("gene,a,b\nA,1,-0.3\n", "row 2: '-0.3' is no level"),
        ("gene;a;b\nA;1,5;2\n", "row 2: .*decimal point"),
        ("gene,a,b,a\nA,1,2,3\n", "more than one cell is named 'a'"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_the_annotation_of_featurecounts_is_no_cell(tmp_path):
    rows = [
        "# Program:featureCounts v2.0.3",
        "Geneid Chr Start End Strand Length a b",
        "MYC 8;8 1;9 5;20 +;+ 17 3 0",
    ]
    (path := tmp_path / "counts.txt").write_text(
        "\n".join([rows[0], *(row.replace(" ", "\t") for row in rows[1:])])
    )
    assert read_expression(path).to_df()["0"].to_dict() == {"a": 3, "b": 0}
