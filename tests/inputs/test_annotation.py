import gzip

import numpy as np
import pyBigWig
import pysam
import pytest
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.errors import InputError
from karyoflow.genome.bins import Bins
from karyoflow.inputs.annotation import fasta, tracks
from karyoflow.inputs.annotation.bins import annotate
from karyoflow.options import Options
from karyoflow.qc.mask import annotation_masks

BINS = Bins.tile({"1": 2_500, "2": 1_000}, 1_000)
MEANS = [0.3, 0.6, 0.5, 0.25]
PIECES = [("chr2", 0, 1000, 0.25), ("chr1", 0, 500, 0.2), ("chr1", 500, 1250, 0.4)]
PIECES += [("chr1", 1250, 1750, 0.75), ("chr1", 1750, 2500, 0.5)]
TRACKS = {
    "fixed.wig": "track type=wiggle_0\nfixedStep chrom=chr2 start=1 step=1000 span=1000\n0.25\n"
    "fixedStep chrom=chr1 start=1 step=500 span=500\n0.2\n0.4\n0.5\n0.7\n0.5\n",
    "percent.wig": "variableStep chrom=1 span=1000\r\n1 30\r\n1001 60\r\n2001 50\r\n"
    "variableStep chrom=2 span=1000\r\n1 25",
    "track.bedgraph": "# comment\n" + "".join("\t".join(map(str, piece)) + "\n" for piece in PIECES),
}
SEQUENCES = {
    "chr2": "gcAT" * 250,
    "chrM": "A" * 50,
    "chr1": "GAAA" * 250 + "N" * 400 + "C" * 1_080 + "N" * 20,
}


def masked(bins):
    masks = annotation_masks(bins)
    return masks.get("no sequence", False) | masks["blacklist"]


def write_bigwig(path, lengths):
    with pyBigWig.open(str(path), "w") as track:
        track.addHeader(list(lengths.items()))
        contigs, starts, ends, values = map(list, zip(*PIECES, strict=True))
        track.addEntries(contigs, starts, ends=ends, values=values)
    return path


def write_fasta(path, sequences):
    lines = [line for name, bases in sequences.items() for line in (f">{name} text", bases[:70], bases[70:])]
    path.write_text("\r\n".join(lines) + "\r\n")
    return path


@pytest.mark.parametrize("name", TRACKS)
@pytest.mark.parametrize("block", [7, 1 << 20])
def test_tracks_of_any_step_and_order_are_joined_on_coordinates(tmp_path, monkeypatch, name, block):
    monkeypatch.setattr(tracks, "TEXT_BLOCK", block)
    (path := tmp_path / name).write_bytes(gzip.compress(TRACKS[name].encode()))
    bins = annotate(BINS, Options(gc=path, mappability=path))
    np.testing.assert_allclose([bins.gc, bins.mappability], [MEANS, MEANS])
    assert not masked(bins).any()


def test_bigwig(tmp_path, monkeypatch):
    monkeypatch.setattr(tracks, "BIGWIG_WINDOW", 700)
    path = write_bigwig(tmp_path / "map.bw", {"chr2": 1_000, "chr1": 2_500})
    np.testing.assert_allclose(annotate(BINS, Options(mappability=path)).mappability, MEANS, rtol=1e-6)


def test_what_a_track_leaves_out_has_unknown_gc_and_is_unmappable(tmp_path):
    (path := tmp_path / "track.bg").write_text("1 0 500 0.4\n1 500 1000 -1\n1 1500 2500 1\n2 0 1000 1\n")
    bins = annotate(BINS, Options(gc=path, mappability=path))
    assert masked(bins).tolist() == [True, True, False, False]
    np.testing.assert_allclose(bins.mappability, [0.2, 0.5, 1, 1])


@pytest.mark.parametrize("bgzip", [False, True])
def test_gc_comes_from_the_genome_and_a_block_of_n_is_masked(tmp_path, bgzip):
    path = write_fasta(tmp_path / "genome.fa", SEQUENCES)
    if bgzip:
        pysam.tabix_compress(str(path), str(path := tmp_path / "genome.fa.gz"))
    bins = annotate(BINS, Options(fasta=path))
    np.testing.assert_allclose(bins.gc, [0.25, np.nan, 1, 0.5])
    assert masked(bins).tolist() == [False, True, False, False]


@given(
    st.lists(st.text("ACGTNacgtnSWR", min_size=1, max_size=60), min_size=1, max_size=3),
    st.integers(1, 20),
    st.integers(1, 40),
    st.sampled_from(["\n", "\r\n"]),
)
def test_bases_are_counted_wherever_lines_and_pieces_end(tmp_path_factory, sequences, width, piece, line_end):
    genome = {f"chr{number}": bases for number, bases in enumerate(sequences, 1)}
    lines = [">empty", ">decoy", "GG"]
    for name, bases in genome.items():
        lines += [f">{name} GC>AT", *(bases[at : at + width] for at in range(0, len(bases), width))]
    path = tmp_path_factory.getbasetemp() / "pieces.fa.gz"
    path.write_bytes(gzip.compress(line_end.join(lines).encode()))
    bins = Bins.tile({name: len(bases) for name, bases in genome.items()}, 7)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fasta, "READ_BYTES", piece)
        strong, known = fasta.count_bases(path, bins)
    tiles = [bases[at : at + 7].upper() for bases in sequences for at in range(0, len(bases), 7)]
    assert strong.tolist() == [sum(map(tile.count, "GCS")) for tile in tiles]
    assert known.tolist() == [sum(map(tile.count, "GCSATW")) for tile in tiles]


def test_a_truncated_genome_is_refused(tmp_path):
    content = gzip.compress(write_fasta(tmp_path / "genome.fa", SEQUENCES).read_bytes())
    (path := tmp_path / "genome.fa.gz").write_bytes(content[:-8])
    with pytest.raises(InputError, match=r"genome\.fa\.gz: cannot be read"):
        annotate(BINS, Options(fasta=path))


def test_a_genome_of_another_build_names_the_contig_and_both_lengths(tmp_path):
    genome = write_fasta(tmp_path / "genome.fa", SEQUENCES | {"chr1": "A" * 2_400})
    with pytest.raises(InputError, match="chr1 is 2,400 bases long here and 2,500"):
        annotate(BINS, Options(fasta=genome))
    bigwig = write_bigwig(tmp_path / "map.bw", {"chr2": 1_000, "chr1": 2_600})
    with pytest.raises(InputError, match="chr1 is 2,600 bases long here and 2,500"):
        annotate(BINS, Options(mappability=bigwig))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fixedStep chrom=1 start=1 step=500 span=500\n" + "0.4\n" * 7, "3,500 bases long here and 2,500"),
        ("fixedStep chrom=1 start=1 step=500 span=500\n" + "0.4\n" * 3, "1,500 bases long here and 2,500"),
        ("fixedStep chrom=2L start=1 step=500 span=500\n0.4\n", "'2L'.* match none"),
        ("1\t0\t2500\t2e3\n", "values up to 2000"),
        (">chr1\nACGT\n", "not a whole wig"),
        ("", "match none"),
    ],
)
def test_a_wrong_track_is_refused(tmp_path, text, cause):
    (path := tmp_path / "gc.wig").write_text(text)
    with pytest.raises(InputError, match=cause):
        annotate(BINS, Options(gc=path))


def test_a_genome_that_lacks_a_contig_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"has no contig '2'.*--contigs"):
        annotate(BINS, Options(fasta=write_fasta(tmp_path / "genome.fa", {"1": "A" * 2_500})))


def test_blacklisted_regions_mask_the_bins_that_they_overlap_enough(tmp_path):
    regions = [(0, 1_500), (100, 1_600), (25_000, 27_000), (59_000, 100_000)]
    (path := tmp_path / "list.bed").write_text("".join(f"chr1\t{a}\t{b}\tLow Map\n" for a, b in regions))
    bins = annotate(Bins.tile({"1": 120_000}, 20_000), Options(blacklist=path))
    assert masked(bins).tolist() == [False, True, False, True, True, False]


def test_real_tracks_of_the_other_build_are_refused(real_data):
    bins = Bins.tile({"chr17": 83_257_441}, 20_000)
    assert 0.44 < np.nanmean(annotate(bins, Options(gc=real_data / "tracks/gc_hg38_10kb.wig.gz")).gc) < 0.47
    with pytest.raises(InputError, match="83,257,441"):
        annotate(bins, Options(gc=real_data / "tracks/gc_hg19_10kb.wig.gz"))
