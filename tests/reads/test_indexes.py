"""Whatever index lies beside a barcoded file, every read is counted or the index is refused."""

import gzip

import pytest

from alignment_files import only_sample, random_reads, write_reads
from karyoflow.errors import InputError

N_READS = 4_000


def reads(seed, n_reads=N_READS):
    return random_reads(n_reads // 2, seed, "A") + random_reads(n_reads // 2, seed + 1, "B")


EARLIER = {
    "first contig only": [read for read in reads(0) if read.contig == "chr1"],
    "last contigs only": [read for read in reads(0) if read.contig != "chr1"],
    "no reads": [],
    "fewer reads": reads(5, 1_000),
    "more reads": reads(7, 12_000),
}


@pytest.mark.parametrize("earlier", EARLIER)
@pytest.mark.parametrize(("suffix", "index"), [("bam", "bai"), ("bam", "csi"), ("cram", "crai")])
def test_the_index_of_an_earlier_file(tmp_path, earlier, suffix, index):
    write_reads(tmp_path / f"a.{suffix}", EARLIER[earlier], index=index)
    path = write_reads(tmp_path / f"a.{suffix}", reads(0))
    try:
        sample = only_sample(path, tmp_path, regions=2)
    except InputError as error:
        assert suffix == "bam" and "index" in str(error)
    else:
        assert sample.obs["reads_total"].sum() == N_READS
        assert sample.counts.equals(only_sample(write_reads(tmp_path / "b.bam", reads(0)), tmp_path).counts)


def test_a_cram_index_that_stops_after_the_first_contig(tmp_path):
    path, index = write_reads(tmp_path / "a.cram", reads(0), index=True), tmp_path / "a.cram.crai"
    first, *others = gzip.decompress(index.read_bytes()).splitlines(keepends=True)
    assert others
    index.write_bytes(gzip.compress(first))
    assert only_sample(path, tmp_path, regions=3).obs["reads_total"].sum() == N_READS


def test_an_unsorted_cram_beside_an_index_loses_nothing(tmp_path):
    write_reads(tmp_path / "a.cram", reads(0), index=True)
    path = write_reads(tmp_path / "a.cram", reads(0, 30_000), sort=False)
    try:
        assert only_sample(path, tmp_path, regions=2).obs["reads_total"].sum() == 30_000
    except InputError as error:
        assert "sorted by position" in str(error)


@pytest.mark.parametrize("index", ["bai", "csi"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_an_index_that_is_cut_short_is_named(tmp_path, index, kept):
    path, cut = write_reads(tmp_path / "a.bam", reads(0), index=index), tmp_path / f"a.bam.{index}"
    cut.write_bytes(cut.read_bytes()[: int(kept * cut.stat().st_size)])
    with pytest.raises(InputError, match=f"a.bam.{index}"):
        only_sample(path, tmp_path)
