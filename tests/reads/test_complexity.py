"""The forecast of what twice the reads would bring, against reads that were held back."""

import numpy as np
import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq

from alignment_files import Read, only_sample, write_reads, write_sheet
from karyoflow.reads import duplicates
from karyoflow.reads.bam.alignments import read_header
from karyoflow.reads.complexity import complexity_columns

COLUMNS = ["duplicate_rate", "complexity", "new_fragments", "doubling_gain"]
TIMES_READ = [1] * 30 + [2] * 9 + [3] * 4 + [6]
EXPECTED = [1 - 44 / 66, round(44 + 30 * 29 / 20), 30 - 9 + 4 - 1, 24 / 44]


def forecast(times_read):
    times = np.asarray(times_read, int)
    tallies = [times.sum(), *map(np.count_nonzero, (times, times == 1, times == 2, times % 2))]
    return {
        name: cells[0] for name, cells in complexity_columns(np.array([tallies]), np.array([True])).items()
    }


def lander_waterman(read, distinct):
    """The new fragments from twice the reads, if all molecules were equally likely to be read."""
    depth = brentq(lambda depth: -np.expm1(-depth) / depth - distinct / read, 1e-9, 1e3)
    return distinct * np.exp(-depth)


def copies(barcode=None, *, paired=False, marked=True):
    """Reads of `TIMES_READ`. Copies differ in their clipping, and in which end is read 1."""
    reads = [Read("chr1", 70, mapq=3, barcode=barcode), Read("chrM", 70, barcode=barcode)] * 2
    for molecule, times in enumerate(TIMES_READ):
        for copy in range(times):
            start, mark = 100 + 300 * molecule, 1024 * (marked and copy > 0)
            read = Read("chr2" if molecule % 2 else "chr1", start, mark, barcode=barcode)
            if copy == 2:
                read = read._replace(position=start + 10, cigar="10S40M")
            if paired:
                left, right = (163, 83) if copy % 2 else (99, 147)
                mate = read._replace(position=start + 40, flag=right | mark, cigar="50M", insert=-90)
                reads += [read._replace(flag=left | mark, insert=90), mate]
            else:
                reads.append(read)
    return reads


@pytest.mark.parametrize("paired", [False, True])
def test_marks_lanes_order_and_format_make_no_difference(tmp_path, paired):
    marked, unmarked = copies(paired=paired), copies(paired=paired, marked=False)
    files = {
        "marked.bam": marked,
        "cram.cram": marked,
        "unmarked.bam": unmarked[::-1],
        "lanes.1.bam": marked[::2],
        "lanes.2.bam": unmarked[1::2],
    }
    for name, reads in files.items():
        write_reads(tmp_path / name, reads, sort=False)
    rows = [f"s,{name},{name.split('.')[0]}" for name in files]
    obs = only_sample(write_sheet(tmp_path / "sheet.csv", "sample,path,cell", *rows), tmp_path).obs
    np.testing.assert_allclose(obs[COLUMNS], [EXPECTED] * 4)


def test_barcodes_share_no_copies_in_any_region_or_partition(tmp_path, monkeypatch):
    monkeypatch.setattr(duplicates, "HELD_FRAGMENTS", 10)
    path = write_reads(tmp_path / "a.bam", copies("A") + copies("B") + copies(), index=True)
    obs = only_sample(path, tmp_path, barcodes=write_sheet(tmp_path / "list.txt", "A", "B", "C")).obs
    np.testing.assert_allclose(obs[COLUMNS], [EXPECTED, EXPECTED, [np.nan] * 4])


def test_nothing_is_forecast_where_duplicates_may_have_been_removed(tmp_path):
    reads = [Read("chr1", 10 * number) for number in range(200)]
    write_reads(tmp_path / "in/marked.bam", [*reads, Read("chr1", 0, 1024)])
    write_reads(tmp_path / "in/removed.bam", [*reads, Read("chr1", 0)])
    obs = only_sample(tmp_path / "in", tmp_path).obs
    np.testing.assert_allclose(obs["doubling_gain"], [0.99, np.nan])
    np.testing.assert_allclose(obs["duplicate_rate"], 1 / 201)


@pytest.mark.parametrize("depth", [0.1, 1, 4])
@pytest.mark.parametrize("spread", [0, 0.5, 1.5])
def test_the_forecast_holds_however_uneven_the_amplification(depth, spread):
    rng = np.random.default_rng(0)
    rates = depth * rng.lognormal(0, spread, 300_000)
    first, second = rng.poisson(rates), rng.poisson(rates)
    found = forecast(first)
    gain = np.count_nonzero(first + second) / np.count_nonzero(first) - 1
    assert found["doubling_gain"] == pytest.approx(gain, abs=0.015)
    assert (0.95 if not spread else 0) < found["complexity"] / len(rates) < 1.05


@given(st.lists(st.integers(1, 9), min_size=1))
def test_twice_the_reads_never_bring_more_than_twice_the_fragments_or_than_there_are(times_read):
    found = forecast(times_read)
    assert 0 <= found["doubling_gain"] <= 1
    assert len(times_read) + found["new_fragments"] <= found["complexity"]


def halve(path, out):
    """Keep half of the read names, and have samtools mark their duplicates anew."""
    steps = [
        ["view", "-u", "--subsample", "0.5", "--remove-flags", "1024", "-o", "{out}", "{path}"],
        ["sort", "-u", "-n", "-o", "{out}", "{path}"],
        ["fixmate", "-u", "-m", "{path}", "{out}"],
        ["sort", "-u", "-o", "{out}", "{path}"],
        ["markdup", "-u", "{path}", "{out}"],
    ]
    out.parent.mkdir(exist_ok=True)
    for number, (tool, *words) in enumerate(steps):
        written = out.with_suffix(f".{number}")
        getattr(pysam, tool)(*(word.format(path=path, out=written) for word in words), catch_stdout=False)
        path = written
    path.rename(out)


def test_halves_of_real_cells_forecast_the_whole(real_data, tmp_path):
    cells = real_data / "reads/strandseq_bm510_chr17"
    for path in cells.glob("*.bam"):
        halve(path, tmp_path / "halves" / path.name)
    gc = tmp_path / "gc.bedgraph"
    gc.write_text(f"chr17\t0\t{read_header(path).contigs['chr17']}\t0.4\n")
    half, whole = (
        only_sample(folder, tmp_path, gc=gc, contigs="chr17", bin_size=500_000).obs
        for folder in (tmp_path / "halves", cells)
    )
    new = whole["reads_counted"] - half["reads_counted"]
    even = list(
        map(
            lander_waterman,
            half["reads_counted"] / (1 - half["duplicate_rate"]),
            half["reads_counted"],
            strict=True,
        )
    )
    errors, even_errors = half["new_fragments"] / new - 1, even / new - 1
    total_errors = (half["new_fragments"] - new) / whole["reads_counted"]
    for name, values in {"new": errors, "all": total_errors, "Lander-Waterman": even_errors}.items():
        print(f"{name}: mean {values.mean():+.1%}, from {values.min():+.1%} to {values.max():+.1%}")
    assert len(errors) == 11 and abs(errors.mean()) < 0.04 and total_errors.abs().max() < 0.04
    assert even_errors.mean() < -0.08
