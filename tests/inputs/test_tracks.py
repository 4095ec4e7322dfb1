"""A text track is read as its format defines, or refused with the line."""

import pytest

from karyoflow.errors import InputError
from karyoflow.inputs.annotation import tracks
from karyoflow.inputs.annotation.tracks import read_track

FIXED = "fixedStep chrom=1 start=1 step=10 span=10"


@pytest.fixture(params=[5, 1 << 20])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(tracks, "TEXT_BLOCK", request.param)

    def intervals(*lines):
        (path := tmp_path / "track").write_text("\n".join(lines))
        pieces = list(read_track(path, ["1"]))
        return [row for piece in pieces for row in zip(piece.start, piece.end, piece.value, strict=True)]

    return intervals


def test_each_section_has_its_own_kind_and_span(read):
    lines = [FIXED, "0.1", "", "# remark", "0.2", "variableStep chrom=1 span=5", "21 0.3"]
    lines += ["#bedGraph section 1:30-40", "1 30 40 0.4", "fixedStep chrom=1 start=41 step=1", "0.5", "0.6"]
    assert read(*lines) == [
        (0, 10, 0.1),
        (10, 20, 0.2),
        (20, 25, 0.3),
        (30, 40, 0.4),
        (40, 41, 0.5),
        (41, 42, 0.6),
    ]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["1 0 10 1", "2 0 10 1", "", "1 10 20 1", "1 15 30 1"], "line 5: 1:16 has a second value"),
        (["1 0 10 1", "1 0 10 1"], "line 2: .*overlap"),
        (["fixedStep chrom=1 start=1 step=10 span=20", "1", "1"], "line 3: .*overlap"),
        (["track name=a", FIXED, "1", "track name=b", FIXED, "1"], "line 6: .*one track"),
        (["# GC", "fixedStep chrom=1 start=1 step=10", "1"], "line 2: .*add span=10"),
        (["variableStep chrom=1", "1 1", "11 1", "21 1"], "line 2: .*span=N"),
        ([FIXED, "1", "1 10 20 1"], "line 3: .*'1 10 20 1' where fixedStep has: value"),
        (["variableStep chrom=1 span=10", "1 1", "1", "1"], "line 3: .*where variableStep has"),
        (["1 0 10 1", "1 30 20 1"], "line 2: .*'1 30 20 1'"),
        (["1 0 10 1 1", "1 10 20"], "line 1: "),
        (["fixedStep start=1 step=1", "1"], "line 1: .*needs chrom"),
    ],
)
def test_what_the_format_forbids_or_nobody_means_is_refused(read, lines, cause):
    with pytest.raises(InputError, match=f"track, {cause}"):
        read(*lines)
