import gzip

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from karyoflow.errors import InputError
from karyoflow.inputs import text
from karyoflow.inputs.text import open_text


def read(path):
    with open_text(path) as stream:
        return stream.read()


@settings(max_examples=200)
@given(st.text("abAB01,;\t\néüÅµ°€“”", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_taken_for_another_encoding(tmp_path_factory, content, encoding):
    (path := tmp_path_factory.getbasetemp() / "text").write_bytes(content.encode(encoding))
    assert read(path) == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("sampled", range(20, 26))
def test_a_long_file_is_known_by_its_start_wherever_that_ends(tmp_path, monkeypatch, encoding, sampled):
    monkeypatch.setattr(text, "SAMPLED_BYTES", sampled)
    content = "é€é,é\n" * 50
    (path := tmp_path / "text.gz").write_bytes(gzip.compress(content.encode(encoding)))
    assert read(path) == content


def test_the_first_filled_worksheet_is_read_and_the_others_are_named(tmp_path, caplog):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx", engine="openpyxl") as book:
        for name, rows in {"empty": [], "plate 1": [["007", 3, 2.5]], "plate 2": [["x"]]}.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
    assert read(path) == "007\t3\t2.5\n"
    assert "only the worksheet 'plate 1' is read, not 'plate 2'" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\3\4cut", "not a readable workbook"), (bytes(range(256)), "neither text")]
)
def test_other_files_are_refused(tmp_path, content, cause):
    (path := tmp_path / "file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(path)
