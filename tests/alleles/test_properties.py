import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from karyoflow.alleles.paths import FROM_NORMAL, best_path, normal_haplotypes, offered_copies
from karyoflow.alleles.votes import Votes
from karyoflow.store.alleles import AlleleCounts

SEEDS = st.integers(0, 2**32 - 1)


@given(SEEDS, st.integers(1, 3))
def test_each_covered_site_of_a_cell_votes_once_for_an_allele_that_it_read(seed, threads):
    rng = np.random.default_rng(seed)
    reads = (rng.integers(256, size=(5, 30, 2)) * (rng.random((5, 30, 2)) < 0.4)).astype(np.uint8)
    sites = pd.DataFrame(
        {"bin": np.arange(30) // 3, "position": np.arange(30), "genotype": 0, "phase_set": 0}
    )
    cells, bins = rng.random(5) < 0.8, rng.random(10) < 0.8
    votes = Votes.cast(AlleleCounts(sites, sparse.csr_array(reads.reshape(5, -1))), cells, bins, threads)
    for cell, own in enumerate(reads[cells][:, bins[sites["bin"]]]):
        pooled = votes.pooled(np.array([cell]), slice(0, len(own)))
        np.testing.assert_array_equal(pooled.sum(1), own.any(1))
        assert (pooled <= own).all()


@given(SEEDS)
def test_a_path_mirrors_when_the_haplotypes_are_exchanged(seed):
    rng = np.random.default_rng(seed)
    totals = rng.integers(7, size=8).repeat(5)
    offered, opens_contig = offered_copies(totals), np.arange(40) % 20 == 0
    costs, base = 10 * rng.random(offered.shape), normal_haplotypes(np.full(40, 2))
    mirrored_costs = np.take_along_axis(costs, (totals[:, None] - offered) % offered.shape[1], axis=1)
    path, mirrored = (
        best_path(each, totals, base, opens_contig, FROM_NORMAL) for each in (costs, mirrored_costs)
    )
    is_sure = path.is_called & path.is_oriented
    assert ((path.copies_a >= 0) & (path.copies_a <= totals)).all()
    np.testing.assert_array_equal(mirrored.copies_a[is_sure], (totals - path.copies_a)[is_sure])
