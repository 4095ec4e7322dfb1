"""The counter against a plain pysam loop, on arbitrary records in every layout."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alignment_files import CONTIGS, Read, plain_count, random_reads, write_reads
from karyoflow.genome.bins import Bins
from karyoflow.inputs.gather import gather_reads
from karyoflow.inputs.sheets.layout import describe, find_sources
from karyoflow.inputs.sheets.samplesheet import Row
from karyoflow.options import Options
from karyoflow.reads import duplicates
from karyoflow.reads.fates import FATES
from karyoflow.stages import count as count_stage
from karyoflow.store.bins import write_bins
from karyoflow.store.counts import Counts

GENOME = Bins.tile({name: CONTIGS[name] for name in ("chr1", "chr2", "chrX")}, 1_000)
BARCODES = ["A-1", "AA-1", "SA1090-A96213A-R22-C43"]

placed = st.builds(
    Read,
    contig=st.sampled_from(list(CONTIGS)),
    position=st.sampled_from([0, 5, 960, 970, 999, 1_000, 1_010, 9_000, 9_001, 19_999, 30_499]),
    flag=st.sampled_from([0, 0, 16, 16, 99, 83]) | st.integers(0, 4095),
    mapq=st.sampled_from([60, 60, 255, 20, 19, 0]),
    cigar=st.sampled_from(["50M", "10M", "5S45M", "2H3S40M10S", "20M10D20M", "10=1X5I19N20M"]),
    barcode=st.sampled_from([*BARCODES, None]),
    insert=st.sampled_from([0, 90, -90, 80]),
)
unplaced = st.builds(Read, st.none(), st.just(-1), st.just(4), barcode=st.sampled_from(BARCODES))
lane = st.tuples(st.lists(placed | placed | unplaced, max_size=60), st.booleans()).map(
    lambda drawn: [read._replace(flag=read.flag & ~1024) if drawn[1] else read for read in drawn[0]]
)


def counted(paths, folder, *, barcoded, **settings):
    """As `plain_count`, by the count step."""
    options = Options(**{"threads": 1, "barcode_tag": "CB" if barcoded else "none"} | settings)
    (listed := folder / "barcodes.txt").write_text("\n".join(BARCODES))
    rows = [
        Row("", "s", str(path), **({"barcodes": str(listed)} if barcoded else {"cell": "c"}))
        for path in paths
    ]
    sample, batches = describe("s", find_sources(rows, options, per_cell=False), options)
    write_bins(GENOME, folder / "bins.npz")
    for batch in batches:
        count_stage.count(batch, folder / "bins.npz", folder / batch["id"], options)
    tasks = [Counts(folder / batch["id"]) for batch in batches]
    cells, _ = gather_reads(sample, GENOME, tasks, [listed], options)
    names, bins = cells.names if barcoded else [""], GENOME.table().index
    fragments = {(names[cell], bins[row]): n for (cell, row), n in np.ndenumerate(cells.counts[0])}
    fates = {(names[cell], FATES[fate]): n for (cell, fate), n in np.ndenumerate(cells.tallies[0])}
    return +Counter(fragments), +Counter(fates), cells.totals["reads_without_barcode"]


def assert_equal_to_loop(paths, folder, *, barcoded, **settings):
    fragments, fates, untagged = counted(paths, folder, barcoded=barcoded, **settings)
    expected = plain_count(paths, barcoded=barcoded, deduplicate=settings.get("deduplicate") != "off")
    assert fragments == {key: n for key, n in expected[0].items() if key[0] is not None}
    assert fates == {key: n for key, n in expected[1].items() if key[0] is not None}
    assert untagged == sum(n for key, n in expected[1].items() if key[0] is None)


@settings(max_examples=60)
@given(st.lists(lane, min_size=1, max_size=3), st.booleans(), st.sampled_from(["auto", "off"]))
def test_the_lanes_of_a_cell(tmp_path_factory, lanes, sort, deduplicate):
    folder = tmp_path_factory.mktemp("cell")
    paths = [write_reads(folder / f"{number}.bam", reads, sort=sort) for number, reads in enumerate(lanes)]
    assert_equal_to_loop(paths, folder, barcoded=False, deduplicate=deduplicate)


@settings(max_examples=60)
@given(st.lists(lane, min_size=1, max_size=2), st.sampled_from([False, "bai", "csi"]), st.integers(1, 4))
def test_the_lanes_of_a_barcoded_library(tmp_path_factory, lanes, index, regions):
    folder = tmp_path_factory.mktemp("barcoded")
    lanes[0].append(Read("chr2", 7, barcode="A-1"))
    paths = [
        write_reads(folder / f"{number}.bam", reads, sort=bool(index), index=index)
        for number, reads in enumerate(lanes)
    ]
    assert_equal_to_loop(paths, folder, barcoded=True, regions=regions)


@pytest.mark.parametrize(
    ("suffix", "threads", "marks"),
    [("bam", 1, False), ("bam", 2, True), ("cram", 1, True), ("cram", 2, False)],
)
def test_files_of_many_blocks_with_fragments_spilt_to_disk(tmp_path, monkeypatch, suffix, threads, marks):
    monkeypatch.setattr(duplicates, "HELD_FRAGMENTS", 200)
    monkeypatch.setattr(duplicates, "PARTITION_BITS", 3)
    monkeypatch.setattr("karyoflow.reads.barcoded.BLOCK_FRAGMENTS", 100)
    reads = [
        read for seed, code in enumerate([*BARCODES, None]) for read in random_reads(900, seed, code, marks)
    ]
    path = write_reads(tmp_path / f"reads.{suffix}", [*reads, Read(None, -1, 4, barcode="A-1")], index=True)
    assert_equal_to_loop([path], tmp_path, barcoded=True, threads=threads, regions=2)
    assert_equal_to_loop([path], tmp_path, barcoded=False, threads=threads)


@pytest.mark.parametrize("barcoded", [False, True])
def test_a_bin_holds_more_than_sixteen_bits(tmp_path, barcoded):
    path = write_reads(tmp_path / "lane0.bam", [Read("chr1", 5, barcode="A-1")] * 6_600)
    paths = [path, *(tmp_path / f"lane{number}.bam" for number in range(1, 10))]
    for copy in paths[1:]:
        copy.write_bytes(path.read_bytes())
    fragments, *_ = counted(paths, tmp_path, barcoded=barcoded, deduplicate="off")
    assert list(fragments.values()) == [66_000]
