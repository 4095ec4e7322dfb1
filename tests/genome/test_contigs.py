import pytest

from karyoflow.errors import InputError
from karyoflow.genome.contigs import chosen_contigs, genome_order, match_contigs, primary_contigs

MB = 10**6
ASSEMBLIES = {
    "GRCh38": (
        {"chr1": 248 * MB, "chr22": 50 * MB, "chrX": 156 * MB, "chrY": 57 * MB},
        {"chrM": 16_569, "chr6_GL000250v2_alt": 5 * MB, "chrEBV": 171_823, "HLA-A*01:01:01:01": 3_503}
        | {f"chrUn_JTFH0{number}v1_decoy": 2_000 for number in range(2_000)},
    ),
    "hs37d5": ({"1": 249 * MB, "21": 48 * MB}, {"MT": 16_569, "hs37d5": 35 * MB, "GL000192.1": 547_496}),
    "mouse": ({"chr1": 195 * MB, "chr19": 61 * MB, "chrY": 91 * MB}, {"chr4_GL456216_random": 66_673}),
    "fly": (
        {"2L": 23 * MB, "2R": 25 * MB, "4": MB, "X": 23 * MB},
        {"211000022278279": 12_714, "mitochondrion_genome": 19_524, "rDNA": 76_973},
    ),
    "Arabidopsis": ({"Chr1": 30 * MB, "Chr5": 26 * MB}, {"ChrC": 154_478, "ChrM": 366_924}),
    "yeast": ({"chrI": 230_218, "chrXIV": 784_333}, {"chrmt": 85_779}),
    "chicken": ({"1": 197 * MB, "38": 667_312, "W": 7 * MB, "Z": 82 * MB}, {"MT": 16_775}),
    "RefSeq": ({"NC_000001.11": 248 * MB, "NC_000021.9": 46 * MB}, {"NC_012920.1": 16_569, "NT_1.1": 5 * MB}),
}


@pytest.mark.parametrize("assembly", ASSEMBLIES)
def test_chromosomes_are_told_from_the_rest(assembly):
    chromosomes, rest = ASSEMBLIES[assembly]
    assert primary_contigs(rest | chromosomes) == list(chromosomes)


def test_spellings_match():
    matches = match_contigs(["1", "ChrX", "MT", "chr02", "7"], ["chr1", "chr2", "chrX", "chrM"])
    assert matches == {"1": "chr1", "ChrX": "chrX", "MT": "chrM", "chr02": "chr2"}


def test_a_contig_is_matched_once():
    assert match_contigs(["1", "chr1"], ["chr1"]) == {"chr1": "chr1"}


def test_chosen_contigs_must_exist():
    assert chosen_contigs("X, 1", ["chr1", "chrX"], "a.bam") == ["chrX", "chr1"]
    with pytest.raises(InputError, match=r"a\.bam has no contig '9'"):
        chosen_contigs("1,9", ["chr1", "chrX"], "a.bam")


def test_genome_order_is_by_number():
    assert genome_order(["chrX", "chr10", "chr2R", "chr2L", "chr1"]) == [
        "chr1",
        "chr2L",
        "chr2R",
        "chr10",
        "chrX",
    ]
