import numpy as np
import pytest

import karyoflow
from karyoflow.errors import InputError
from karyoflow.model.haplotypes import minor_copies
from karyoflow.readout.alleles import clone_loh, pooled_allele_reads
from karyoflow.readout.sample import Sample
from planted_result import NO_ALLELE_CALL, within

COPY_NEUTRAL, LOSS = ("chr1", 2_400_001, 3_000_000), ("chr1", 3_300_001, 3_500_000)
MIRRORED = ("chr1", 3_600_001, 4_000_000)


@pytest.fixture(scope="module")
def sample(planted_alleles):
    return Sample(karyoflow.read_result(planted_alleles.result))


def test_loh_is_neither_a_deletion_nor_a_single_x_nor_a_missing_call(sample):
    assert not clone_loh(sample, "A").any()
    assert np.array_equal(clone_loh(sample, "C"), within(sample.var, *COPY_NEUTRAL))
    assert np.array_equal(clone_loh(sample, "B"), clone_loh(sample, "C") | within(sample.var, *LOSS))
    minor = minor_copies(sample.clone_state("B"), sample.clone_haplotype_a("B"))
    assert set(minor[within(sample.var, *NO_ALLELE_CALL)]) == {-1}


def test_pooled_reads_show_mirrored_gains(sample):
    pooled = pooled_allele_reads(sample)
    reads = np.array([pooled[clone][:, within(sample.var, *MIRRORED)].sum(axis=1) for clone in "ABC"])
    assert reads[:, 0] / reads.sum(axis=1) == pytest.approx([1 / 2, 2 / 3, 1 / 3], abs=0.04)


def test_a_sample_without_snps_has_no_loh_and_says_how_to_get_some(planted_result):
    sample = Sample(karyoflow.read_result(planted_result.result, layers=[]))
    assert not clone_loh(sample, "B").any()
    with pytest.raises(InputError, match="--snps"):
        sample.require_alleles()
