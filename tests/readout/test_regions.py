import pytest

from karyoflow.errors import InputError
from karyoflow.readout.regions import Region, find_gene, format_length, parse_region
from karyoflow.readout.sample import Sample
from karyoflow.store.parts import Parts


@pytest.fixture
def sample(planted_result):
    with Parts(planted_result.result) as stored:
        yield Sample(stored)


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("chr2", Region("chr2", 1, 3_010_000)),
        ("x", Region("chrX", 1, 2_000_000)),
        ("1:1,000,001-1,500,000", Region("chr1", 1_000_001, 1_500_000)),
        (" Chr1: 500kb - 1.5M", Region("chr1", 500_000, 1_500_000)),
        ("chr1:0-900M", Region("chr1", 1, 4_000_000)),
    ],
)
def test_regions_as_people_type_them(sample, text, region):
    assert parse_region(sample, text) == region


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("chr9", "It has chr1, chr2, chrX"),
        ("chr1:abc", "expected chr8"),
        ("chr1:2M-1M", "ends before it starts"),
        ("chr1:8M-9M", "holds no bin"),
        ("chr1:1-2M", "unit"),
    ],
)
def test_a_bad_region_is_explained(sample, text, message):
    with pytest.raises(InputError, match=message):
        parse_region(sample, text)


def test_genes_are_found_in_any_case_and_near_misses_are_suggested(sample):
    assert find_gene(sample, "onco") == Region("chr1", 550_001, 600_000)
    with pytest.raises(InputError, match="Similar names: ONCO"):
        find_gene(sample, "ONCO1")


def test_lengths_have_three_digits():
    assert [format_length(n) for n in (500, 20_000, 999_900, 1_240_000)] == [
        "500 bp",
        "20 kb",
        "1 Mb",
        "1.24 Mb",
    ]
