from dataclasses import replace

import numpy as np
import pandas as pd
import pysam
import pytest
from scipy.io import mmread

from karyoflow.errors import InputError
from karyoflow.simulate.files import read_truth, write_simulation
from karyoflow.simulate.haplotypes import haplotype_figures
from karyoflow.simulate.scenarios import SCENARIOS
from karyoflow.simulate.tumour import simulate_tumour
from karyoflow.store.alleles import Genotype

SMALL = replace(
    SCENARIOS["alleles"],
    cells=30,
    clones=4,
    trunk_events=(2, 0),
    trunk_loh=1,
    private_events=0,
    switch_bp=5e6,
)


def simulate(**changes):
    return simulate_tumour(replace(SMALL, **changes), 0, ["18", "19", "20"])


@pytest.fixture(scope="module")
def sample():
    return simulate()


def reads_of(sample):
    """A row for each good cell, site and allele that was read."""
    entries = sample.alleles.counts.tocoo()
    site, is_alt = np.divmod(entries.col, 2)
    reads = pd.DataFrame({"cell": entries.row, "site": site, "is_alt": is_alt, "reads": entries.data})
    reads["bin"] = sample.alleles.sites["bin"].to_numpy()[site]
    reads["is_a"], reads["is_b"] = sample.has_alt[:, site] == is_alt
    return reads[(sample.kind[reads["cell"]] == "good") & sample.callable[reads["bin"]]]


def test_three_clones_differ_from_a_relative_in_haplotype_only(sample):
    firsts = [np.flatnonzero(sample.clone == clone)[0] for clone in range(1, 5)]
    copies, a = sample.copies[firsts], sample.haplotype_a[firsts]
    assert (copies[1] == copies[2]).all() and (a[1] != a[2]).sum() > 500
    parent = sample.parent[4] - 1
    assert (copies[3] == copies[parent]).all()
    assert np.minimum(a[3], copies[3] - a[3])[a[3] != a[parent]].max() == 0


def test_reads_follow_the_copies_of_each_haplotype(sample):
    reads = reads_of(sample).query("is_a != is_b")
    place = reads["cell"], reads["bin"]
    by_share = reads.groupby(sample.haplotype_a[place] / sample.copies[place].clip(1))["is_a"]
    observed = by_share.mean()[by_share.size() > 2_000]
    assert len(observed) >= 4
    assert observed.to_numpy() == pytest.approx(observed.index, abs=0.025)


def test_errors_and_reference_bias_have_their_rates():
    reads = reads_of(simulate(genotypes="population", error_rate=0.05, reference_bias=0))
    assert 1 - reads.query("is_a == is_b")["is_a"].mean() == pytest.approx(0.05, abs=0.005)
    reads = reads_of(simulate(reference_bias=0.5)).query("is_a != is_b")
    assert np.average(reads["is_alt"], weights=reads["reads"]) == pytest.approx(1 / 3, abs=0.015)


@pytest.mark.parametrize(("dropout", "agreement"), [(0, 0.5), (0.8, 0.87)])
def test_dropout_makes_neighbouring_reads_agree(dropout, agreement):
    sample = simulate(dropout=dropout, fragments=3_000_000)
    reads = reads_of(sample).query("is_a != is_b")
    place = reads["cell"], reads["bin"]
    reads = reads[2 * sample.haplotype_a[place] == sample.copies[place]]
    gaps = np.diff(sample.alleles.sites["position"].to_numpy()[reads["site"]])
    agrees = np.diff(reads["is_a"].astype(int)) == 0
    assert agrees[(gaps > 0) & (gaps < 3_000)].mean() == pytest.approx(agreement, abs=0.03)


def test_the_phase_of_the_genotypes_switches_as_often_as_asked(sample):
    is_in_phase = (sample.alleles.sites["genotype"] == Genotype.ALT_FIRST) == sample.has_alt[0]
    assert np.count_nonzero(np.diff(is_in_phase)) == pytest.approx(sample.bins.width.sum() / 5e6, rel=0.4)


def test_genotypes_leave_the_counts_as_they_are(sample):
    without = simulate(genotypes="")
    assert without.alleles is None and np.array_equal(without.counts, sample.counts)


def test_too_few_clones_are_refused():
    with pytest.raises(InputError, match="at least 4 --clones"):
        simulate(clones=3)


def test_the_files_hold_what_was_simulated(sample, tmp_path):
    write_simulation(sample, tmp_path)
    (row,) = pd.read_csv(tmp_path / "samplesheet.csv").itertuples()
    folder, counts = tmp_path / row.alleles, sample.alleles.counts
    alt, depth = (mmread(folder / f"cellSNP.tag.{tag}.mtx", spmatrix=False).T.tocsr() for tag in ("AD", "DP"))
    assert not (alt != counts[:, 1::2]).nnz and not (depth - alt != counts[:, ::2]).nnz
    assert (folder / "cellSNP.samples.tsv").read_text().split() == sample.cells
    with pysam.VariantFile(str(tmp_path / row.snps)) as vcf:
        calls = [(record.pos, record.samples[0]["GT"] == (1, 0)) for record in vcf]
    sites = sample.alleles.sites
    assert calls == list(zip(sites["position"], sites["genotype"] == Genotype.ALT_FIRST, strict=True))
    assert np.array_equal(read_truth(tmp_path / "truth.npz").haplotype_a, sample.haplotype_a)


def test_scores_ignore_which_haplotype_is_a_but_not_a_missed_mirror_or_call():
    state = np.array([[2, 3, 2, 2], [2, 3, 2, 0]])
    true_a = np.array([[2, 2, 1, 2], [2, 1, 1, 0]])
    perfect = haplotype_figures(state, state - true_a, state, true_a)
    assert perfect == dict.fromkeys(perfect, 1) | {"false_loh": 0}
    assert haplotype_figures(state, np.array([[2, 2, 0, -1], [2, 2, 1, 0]]), state, true_a) == pytest.approx(
        {
            **{"alleles_called": 7 / 8, "haplotypes_right": 5 / 8, "minor_right": 6 / 8},
            **{"loh_f1": 2 / 3, "neutral_loh_found": 2 / 3, "false_loh": 1 / 5},
        }
    )
