import shutil
import subprocess
from pathlib import Path

import numpy as np
import pysam
import pytest

from alignment_files import (
    CONTIGS,
    Read,
    only_sample,
    random_reads,
    read_part,
    write_gc,
    write_reads,
    write_sheet,
)
from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.reads import barcodes
from karyoflow.reads.bam.alignments import read_header
from karyoflow.stages.assemble import assemble
from karyoflow.stages.bins import bins
from karyoflow.stages.count import count
from karyoflow.stages.plan import plan
from karyoflow.store.bins import read_bins
from karyoflow.store.counts import Counts
from karyoflow.store.plan import Batch


def count_cell(path, folder, **settings):
    """One file's counts and bins."""
    options = Options(**{"bin_size": 1_000, "barcode_tag": "none", "threads": 1} | settings)
    batch = Batch(id="b", sample="s", files=[str(path)], indexes=[], lanes=[[0]], first_source=0, region=None)
    bins(path, folder / "bins.npz", options)
    count(batch, folder / "bins.npz", folder / "counts.npz", options)
    return Counts(folder / "counts.npz")["counts"][0].astype(int), read_bins(folder / "bins.npz")


def test_a_read_on_a_boundary_counts_in_the_bin_that_starts_there(tmp_path):
    reads = [Read("chr1", 999), Read("chr1", 1_000), Read("chr1", 1_000, 16), Read("chrX", 9_000)]
    counts, genome = count_cell(write_reads(tmp_path / "a.bam", reads), tmp_path)
    assert (counts[:2].tolist(), counts[-1], counts.sum()) == ([1, 2], 1, 4)
    assert (genome.start[-1], genome.end[-1]) == (9_001, 9_001)


def test_pairs_count_like_their_single_reads(tmp_path):
    singles = [Read("chr2", position) for position in range(0, 19_000, 170)]
    pairs = [read._replace(flag=99) for read in singles] + [
        Read("chr2", read.position + 400, 147) for read in singles
    ]
    counts = [count_cell(write_reads(tmp_path / "a.bam", reads), tmp_path)[0] for reads in (singles, pairs)]
    assert counts[0].sum() == len(singles)
    np.testing.assert_array_equal(*counts)


@pytest.mark.parametrize("suffix", ["bam", "cram"])
def test_copies_of_a_pair_count_once_from_whichever_end_they_were_read(tmp_path, suffix):
    copies = [Read("chr1", 960, 99, insert=90), Read("chr1", 1_000, 83, insert=-90)]
    longer = Read("chr1", 1_010, 83, insert=-100)
    counts, _ = count_cell(write_reads(tmp_path / f"a.{suffix}", [*copies, *copies, longer]), tmp_path)
    assert counts[:2].tolist() == [1, 1]


def test_options_choose_the_contigs_and_the_mapping_quality(tmp_path):
    path = write_reads(tmp_path / "a.bam", [Read("chrM", 5, mapq=3), Read("chr1", 5)])
    counts, genome = count_cell(path, tmp_path, contigs="MT", min_mapq=3)
    assert (genome.names.tolist(), counts.tolist()) == (["chrM"], [1])


@pytest.mark.parametrize("suffix", ["bam", "cram"])
@pytest.mark.parametrize("damage", ["truncated", "damaged"])
def test_a_broken_file_is_named_and_never_counted_in_part(tmp_path, suffix, damage):
    path = write_reads(tmp_path / f"a.{suffix}", random_reads(3_000, 0))
    content = bytearray(path.read_bytes())
    middle = 2 * len(content) // 3
    content[middle : None if damage == "truncated" else middle + 8] = bytes(8)
    path.write_bytes(content)
    with pytest.raises(InputError, match=f"a.{suffix}: {damage}"):
        count_cell(path, tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == {path.name, "bins.npz"}


def test_the_index_of_another_file_is_noticed(tmp_path):
    write_reads(tmp_path / "a.bam", random_reads(3_000, 0, "A"), index=True)
    path = write_reads(tmp_path / "a.bam", random_reads(3_500, 1, "A"))
    with pytest.raises(InputError, match=r"a\.bam: damaged.*index"):
        only_sample(path, tmp_path)


def test_cram_is_counted_without_its_reference(tmp_path):
    (fasta := tmp_path / "genome.fa").write_text(
        "".join(f">{name}\n{'A' * n}\n" for name, n in CONTIGS.items())
    )
    reads = [read for read in random_reads(500, 0) if read.position < CONTIGS[read.contig] - 50]
    bam, cram = write_reads(tmp_path / "a.bam", reads), tmp_path / "a.cram"
    pysam.view("-C", "-T", str(fasta), "-o", str(cram), str(bam), catch_stdout=False)
    fasta.unlink()
    np.testing.assert_array_equal(count_cell(cram, tmp_path)[0], count_cell(bam, tmp_path)[0])


@pytest.mark.parametrize("suffix", ["bam", "cram"])
def test_a_barcoded_file_listed_as_one_cell_is_stopped_with_advice(tmp_path, suffix):
    write_reads(tmp_path / f"in/all.{suffix}", random_reads(100, 0, "A") + random_reads(100, 1, "B"))
    with pytest.raises(InputError, match=rf"all\.{suffix}: listed as one cell.*'auto' under barcodes"):
        only_sample(tmp_path / "in", tmp_path)
    assert only_sample(tmp_path / "in", tmp_path, barcode_tag="none").obs["reads_total"].tolist() == [200]


def test_a_tag_with_too_many_values_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(barcodes, "MAX_BARCODES", 50)
    path = write_reads(tmp_path / "a.bam", [Read("chr1", n, barcode=f"U{n}") for n in range(60)])
    with pytest.raises(InputError, match="--barcode-tag"):
        only_sample(path, tmp_path)


def test_tasks_work_from_renamed_copies(tmp_path):
    for lane in (1, 2):
        reads = random_reads(300, lane, "A") + random_reads(300, lane + 2, "B")
        write_reads(tmp_path / f"in/{lane}.bam", reads, index=True)
    write_sheet(tmp_path / "in/list.txt", "A", "B")
    sheet = write_sheet(
        tmp_path / "in/sheet.csv", "sample,path,barcodes", "s,1.bam,list.txt", "s,2.bam,list.txt"
    )
    options = Options(gc=write_gc(tmp_path / "gc.wig"), bin_size=1_000, regions=2, threads=1)
    planned = plan(sheet, tmp_path / "plan.json", options, origin="s3://bucket/sheet.csv")

    def stage(origins):
        return [
            Path(shutil.copy(tmp_path / "in" / Path(origin).name, tmp_path / f"copy{n}"))
            for n, origin in enumerate(origins)
        ]

    bins(*stage([planned["header"]]), tmp_path / "bins.npz", options)
    outs, indexes = [tmp_path / "x", tmp_path / "y"], list(tmp_path.glob("in/*.bai"))
    for batch, out in zip(planned["batches"], outs, strict=True):
        count(batch, tmp_path / "bins.npz", out, options, staged=stage(batch["files"]), indexes=indexes)
    assert all(Counts(out)["tallies"].any() for out in outs)
    (sample,) = planned["samples"]
    assemble(sample, tmp_path / "bins.npz", outs, tmp_path / "part", options, staged=stage(sample["files"]))
    assert read_part(tmp_path / "part").counts.equals(only_sample(sheet, tmp_path).counts)

    with pytest.raises(InputError, match="2 batches"):
        assemble(sample, tmp_path / "bins.npz", outs[:1], tmp_path / "part", options)
    count(planned["batches"][0], tmp_path / "bins.npz", outs[0], options, staged=stage(batch["files"]))
    with pytest.raises(InputError, match="index came or went"):
        assemble(
            sample, tmp_path / "bins.npz", outs, tmp_path / "part", options, staged=stage(sample["files"])
        )


@pytest.mark.skipif(not shutil.which("samtools"), reason="samtools is not installed")
def test_counts_equal_samtools_on_every_real_file(real_data, tmp_path, monkeypatch):
    monkeypatch.setenv("REF_PATH", str(tmp_path))
    files = sorted(path for path in real_data.glob("reads/*/*") if path.suffix in (".bam", ".cram"))
    assert len(files) >= 22
    for path in files:
        contigs = ",".join(read_header(path).contigs)
        counts, genome = count_cell(path, tmp_path, bin_size=20_000, contigs=contigs, deduplicate="off")
        source = path.with_name("level-9.bam") if path.name.startswith("level") else path  # the same reads
        command = [
            "samtools",
            "view",
            "-q",
            "20",
            "-F",
            "0xF84",
            "-T",
            real_data / "reads/htslib/ce.fa",
            source,
        ]
        expected = np.zeros_like(counts)
        for line in subprocess.run(command, capture_output=True, check=True, text=True).stdout.splitlines():
            _, _, contig, position, _ = line.split("\t", 4)
            expected[genome.rows[contig].start + (int(position) - 1) // 20_000] += 1
        np.testing.assert_array_equal(counts, expected, path.name)


def test_real_cells_without_their_marks_count_within_a_percent(real_data, tmp_path):
    for path in sorted(real_data.glob("reads/strandseq_bm510_chr17/*.bam")):
        unmarked = tmp_path / "unmarked.bam"
        pysam.view("-u", "--remove-flags", "1024", "-o", str(unmarked), str(path), catch_stdout=False)
        marked, found = (count_cell(file, tmp_path, bin_size=20_000)[0] for file in (path, unmarked))
        assert np.abs(found - marked).sum() < 0.01 * marked.sum()
