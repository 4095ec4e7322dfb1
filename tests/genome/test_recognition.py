from pathlib import Path

import bioframe
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import ASSEMBLIES, assembly_name
from karyoflow.genome.bands import cytobands
from karyoflow.genome.bins import Bins
from karyoflow.genome.drivers import driver_genes
from karyoflow.genome.recognition import recognise_extents, recognise_lengths
from karyoflow.genome.sex import assumed_sex_contigs, donor_label, named_sex_contigs
from karyoflow.inputs.binning import identify_matrix, identify_reads, last_bins
from karyoflow.inputs.matrices.matrix import read_matrix
from karyoflow.options import Options
from matrices import MB, chromosomes


@pytest.mark.parametrize("assembly", ASSEMBLIES)
def test_a_header_is_recognised_under_every_alias(assembly):
    info = bioframe.assembly_info(assembly, units=["primary"]).seqinfo
    spellings = [info["name"], *zip(*info["aliases"].str.split(","), strict=False)]
    for names in spellings:
        lengths = dict(zip(names, info["length"], strict=True))
        assert recognise_lengths(lengths | {"decoy": 35 * MB}) == assembly


@pytest.mark.parametrize("assembly", ["hg19", "hg38", "hs1", "mm10", "mm39", "danRer10"])
@pytest.mark.parametrize("last", ["clipped", "whole", "dropped"])
@pytest.mark.parametrize("size", [20_000, 500_000])
def test_a_matrix_is_recognised_however_its_chromosomes_end(assembly, last, size):
    ends = {
        "clipped": lambda n: n,
        "whole": lambda n: -(-n // size) * size,
        "dropped": lambda n: n // size * size,
    }
    bins = Bins.tile({name: ends[last](n) for name, n in chromosomes(assembly).items()}, size)
    assert recognise_extents(last_bins(bins), size) == assembly


@given(st.lists(st.integers(5, 250), min_size=1, max_size=24), st.sampled_from([20_000, 500_000, MB]))
def test_an_invented_genome_is_no_assembly(megabases, size):
    lengths = {f"chr{number}": length * MB for number, length in enumerate(megabases, 1)}
    assert recognise_lengths(lengths) == ""
    assert recognise_extents(last_bins(Bins.tile(lengths, size)), size) == ""


@pytest.mark.parametrize(
    ("name", "assembly"),
    [
        ("hg00733_strandseq_100kb", "hg38"),
        ("navin_t10_100kb_chr1-2", "hg19"),
        ("navin_t10_500kb", "hg38"),
        ("peo1_peo4_500kb", "hg19"),
        ("rpe1_screpliseq_20kb", "hg19"),
        ("tenx_p5847_normal_20kb", "hg38"),
    ],
)
def test_real_matrices(real_data, name, assembly):
    matrix = read_matrix(real_data / "scdna" / name / "counts.tsv.gz")
    assert identify_matrix(matrix.bins, matrix.counts.sum(0), name, Options())[0].assembly == assembly


def test_the_gap_at_a_centromere_decides_where_the_end_alone_does_not():
    bins = Bins.tile({"chr1": 249_500_000}, 500_000)
    for gap, assembly in ((123 * MB, "hg19"), (60 * MB, "")):
        pooled = np.where(np.abs(bins.start - gap) < 1.5 * MB, 0, 100)
        assert identify_matrix(bins, pooled, "m", Options())[0].assembly == assembly


def test_a_stated_genome_is_checked():
    assert [assembly_name(name) for name in ("grch37", "HG38", "None")] == ["hg19", "hg38", ""]
    with pytest.raises(InputError, match="one of hg38, hg19"):
        assembly_name("hg18")
    bins, options = Bins.tile(chromosomes("hg38"), MB), Options(genome="GRCh37")
    with pytest.raises(InputError, match="this is hg19, and the input hg38"):
        identify_reads(bins, Path("a.bam"), options)
    with pytest.raises(InputError, match="this is hg19, and the input hg38"):
        identify_matrix(bins, np.ones(len(bins)), "m", options)
    assert identify_reads(bins, "a.bam", Options(genome="none")).assembly == ""


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("1 2 chrX CHROMOSOME_Y", {"X": ["chrX"], "Y": ["CHROMOSOME_Y"]}),
        ("1 2 Z W", {"Z": ["Z"], "W": ["W"]}),
        ("I II III IV V X", {"X": ["X"]}),
        ("chrVIII chrIX chrX chrXI", {}),
        ("21 22 23 24 25", {}),
        ("W X Y Z", {}),
    ],
)
def test_only_safe_names_are_taken_for_sex_chromosomes(names, expected):
    assert assumed_sex_contigs(names.split(), names.split()) == expected


def test_the_x_of_yeast_is_an_autosome_even_alone():
    bins = Bins.tile({"chrX": chromosomes("sacCer3")["chrX"]}, 10_000)
    assert identify_reads(bins, "a.bam", Options()).sex_contigs == {}


def test_named_sex_contigs_take_their_role_from_name_or_order():
    assert named_sex_contigs(["LG7", "LG9"]) == {"X": ["LG7"], "Y": ["LG9"]}
    assert named_sex_contigs(["chrY", "X1", "X2"]) == {"X": ["X1", "X2"], "Y": ["chrY"]}
    assert donor_label("male", named_sex_contigs(["Z", "W"])) == "female"


@pytest.mark.parametrize("assembly", ["hg19", "hg38"])
def test_cancer_genes_lie_in_their_textbook_bands(assembly):
    genes = driver_genes().query("assembly == @assembly").set_index("gene")
    assert set(genes.index) == set(driver_genes()["gene"])
    known = {
        "MYC": "8q24.21",
        "ERBB2": "17q12",
        "TP53": "17p13.1",
        "CDKN2A": "9p21.3",
        "AR": "Xq12",
        "RB1": "13q14.2",
    }
    for gene, band in known.items():
        contig, start, end = genes.loc[gene, ["chr", "start", "end"]]
        assert cytobands(assembly)[contig[3:]].name(start, end) == band
