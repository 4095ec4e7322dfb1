"""Haplotypes, LOH and what they say of clones, ploidy and doublets, against planted truth."""

from dataclasses import replace

import numpy as np
import pytest

from haplotyped import Haplotyped
from karyoflow.model.haplotypes import minor_copies
from karyoflow.store.alleles import Genotype
from tumours import call_assembled, cells_of, clone_of

TRUNK = [("1", 0, 12, 2, 1), ("2", 10, 30, 1, 0)]
NEUTRAL_LOH = ("3", 0, 15, 2, 0)
SOURCES = ["phased", "unphased", "population"]


def minor(result):
    return minor_copies(result.layers["state"], result.layers["haplotype_a"])


@pytest.mark.parametrize("genotypes", SOURCES)
def test_clones_that_differ_only_in_haplotype_are_told_apart(genotypes, tmp_path):
    tumour = Haplotyped(genotypes).add("normal", 15).add("parent", 20, TRUNK)
    tumour.add("loh", 12, [*TRUNK, NEUTRAL_LOH])
    tumour.add("gained a", 20, [*TRUNK, ("4", 0, 30, 2, 1)]).add("gained b", 20, [*TRUNK, ("4", 0, 30, 1, 2)])
    result = tumour.call(tmp_path)
    clones = {group: clone_of(result, group) for group in set(tumour.group)}
    assert len({clone["clone"] for clone in clones.values()}) == len(result.uns["clones"]) == 5
    assert tumour.haplotype_accuracy(result) > 0.98
    assert result.uns["alleles"]["source"] == genotypes
    assert result.uns["alleles"]["alt_share"] == pytest.approx(0.49, abs=0.01)

    events = result.uns["events"].set_index("branch")
    loh, a, b = (events.loc[clones[group]["clone"]] for group in ("loh", "gained a", "gained b"))
    assert list(loh[["chr", "kind", "change", "copy_number", "minor_copy_number"]]) == [
        "chr3",
        "loh",
        0,
        2,
        0,
    ]
    assert loh["end"] == pytest.approx(15e6, abs=5e5)
    assert {a["haplotype"], b["haplotype"]} == {"A", "B"}
    assert clones["loh"]["loh_fraction"] == pytest.approx(35 / 120, abs=0.01)
    assert cells_of(result, "normal")["loh_fraction"].max() == 0

    on_chr2 = result[result.obs["group"] == "parent", tumour.region("2", 10, 30)]
    kept, lost = sorted((on_chr2.layers[name].sum() for name in ("reads_a", "reads_b")), reverse=True)
    assert lost < 0.03 * kept


@pytest.mark.parametrize("genotypes", SOURCES)
def test_sisters_of_a_few_cells_that_mirror_each_other_are_told_apart(genotypes, tmp_path):
    tumour = Haplotyped(genotypes).add("parent", 20, TRUNK).add("loh", 12, [*TRUNK, NEUTRAL_LOH])
    for group, copies in {"gained a": (2, 1), "gained b": (1, 2)}.items():
        tumour.add(group, 8, [*TRUNK, ("4", 3, 28, *copies)], depth=100)
    result = tumour.call(tmp_path)
    assert [clone_of(result, group)["cells"] for group in ("gained a", "gained b")] == [8, 8]


@pytest.mark.parametrize("genotypes", SOURCES)
def test_loh_is_found_without_normal_cells(genotypes, tmp_path):
    tumour = Haplotyped(genotypes).add("tumour", 40, [*TRUNK, NEUTRAL_LOH, ("4", 0, 30, 0, 2)])
    result = tumour.call(tmp_path)
    assert tumour.haplotype_accuracy(result) > 0.98
    assert list(result.uns["events"].query("kind == 'loh'")["chr"]) == ["chr3", "chr4"]


@pytest.mark.parametrize("genotypes", ["unphased", "population"])
def test_a_euploid_founder_is_not_taken_for_heterozygous(genotypes, tmp_path):
    tumour = (
        Haplotyped(genotypes).add("founder", 30, [NEUTRAL_LOH]).add("aneuploid", 30, [*TRUNK, NEUTRAL_LOH])
    )
    result = tumour.call(tmp_path)
    assert tumour.haplotype_accuracy(result) > 0.98
    assert list(result.uns["events"].query("kind == 'loh'")["in_all_cells"]) == [True]


def test_a_donors_short_run_of_homozygosity_is_no_loh(tmp_path):
    tumour = Haplotyped("population").add("normal", 40)
    in_run = tumour.region("2", 10, 12)[tumour.donor.sites["bin"]]
    tumour.donor.has_alt[1, in_run] = tumour.donor.has_alt[0, in_run]
    assert not (minor(tumour.call(tmp_path)) == 0).any()


@pytest.mark.parametrize("genotypes", ["phased", "population"])
def test_allelic_dropout_is_no_loh(genotypes, tmp_path):
    result = Haplotyped(genotypes, dropout=0.8).add("normal", 12, depth=300).call(tmp_path)
    assert len(result.uns["clones"]) == 1
    assert np.mean(minor(result) == 1) > 0.98
    assert not (minor(result) == 0).any()


def test_single_cells_that_lose_opposite_haplotypes_are_told_apart(tmp_path):
    tumour = Haplotyped("phased").add("normal", 30)
    tumour.add("lost a", 1, [("1", 0, 30, 0, 1)]).add("lost b", 1, [("1", 0, 20, 1, 0)])
    result = tumour.add("neutral", 1, [("2", 0, 30, 2, 0)], depth=150).call(tmp_path)
    first, second = result.layers["haplotype_a"][-3:-1, tumour.region("1", 2, 18)]
    assert {tuple(set(first)), tuple(set(second))} == {(0,), (1,)}
    events = result.uns["events"]
    assert list(events["kind"]) == ["loss", "loss", "loh"]
    assert set(events["haplotype"][:2]) == {"A", "B"}
    assert list(result.obs["is_euploid"][-3:]) == [False, False, True]


def test_a_genome_of_even_states_is_doubled_if_its_alleles_are_one_to_three(tmp_path):
    events = [("1", 0, 30, 3, 1), ("2", 0, 20, 1, 3), ("3", 0, 15, 1, 1), ("4", 20, 30, 4, 2)]
    tumour = Haplotyped("unphased").add("tumour", 60, events, base=(2, 2))
    assert tumour.accuracy(tumour.call(tmp_path)) > 0.99


def test_a_flat_triploid_is_not_taken_for_a_diploid(tmp_path):
    result = Haplotyped("phased").add("triploid", 40, base=(2, 1)).call(tmp_path)
    assert list(result.uns["clones"]["ploidy"]) == [3]
    assert np.mean(minor(result) == 1) > 0.98


def test_a_doublet_shows_in_its_alleles_alone(tmp_path):
    whole = [(chromosome, 0, 30) for chromosome in "123"]
    tumour = Haplotyped("phased").add("normal", 20).add("tumour", 30, [(*span, 2, 0) for span in whole])
    result = tumour.add("doublet", 2, [(*span, 3, 1) for span in whole], base=(2, 2), depth=80).call(tmp_path)
    assert list(result.obs["group"][result.obs["is_doublet"]]) == ["doublet"] * 2


def test_a_lost_haplotype_does_not_return_along_a_branch(tmp_path):
    """By totals alone, the trunk would lose a copy of chr4."""
    tumour = Haplotyped("phased").add("normal", 10).add("lost a", 15, [*TRUNK, ("4", 0, 30, 0, 1)])
    tumour.add("lost b", 15, [*TRUNK, ("4", 0, 30, 1, 0)])
    result = tumour.add("b and more", 15, [*TRUNK, ("4", 0, 30, 1, 0), ("3", 5, 25, 2, 1)]).call(tmp_path)
    losses = result.uns["events"].query("chr == 'chr4'")
    lost_a, lost_b, more = (clone_of(result, group)["clone"] for group in ("lost a", "lost b", "b and more"))
    assert set(losses["kind"]) == {"loss"}
    assert set(losses["clones"]) == {lost_a, ",".join(sorted([lost_b, more]))}


def test_a_variant_of_all_cells_stays_one_event_whatever_its_alleles(tmp_path):
    """It shows both alleles, as bias does. One of the two lies where the tumour's haplotypes change."""
    tumour = Haplotyped("phased")
    bias = 1 + 0.5 * tumour.region("3", 20, 20.6) - 0.5 * tumour.region("4", 15, 15.4)
    tumour.add("normal", 30, distortion=bias)
    tumour.add("tumour", 60, [*TRUNK, ("4", 0, 15, 1, 2), ("4", 15, 30, 2, 1)], distortion=bias)
    result = tumour.call(tmp_path)
    events = result.uns["events"]
    assert list(events.query("in_all_cells")["chr"]) == ["chr3", "chr4"]
    assert events.query("in_all_cells")["focal"].all()
    assert clone_of(result, "normal")["clone"] not in set(events["branch"])


def test_focal_events_within_an_loh_do_not_break_it_up(tmp_path):
    tumour = Haplotyped("phased").add("normal", 30).add("parent", 25, [*TRUNK, NEUTRAL_LOH])
    result = tumour.add("child", 20, [*TRUNK, NEUTRAL_LOH, ("3", 2, 4, 4, 0), ("3", 9, 11, 1, 0)]).call(
        tmp_path
    )
    (loh,) = result.uns["events"].query("kind == 'loh'").itertuples()
    np.testing.assert_allclose([loh.start, loh.end], [0, 15e6], atol=3e5)
    assert not loh.in_all_cells


def test_a_clone_that_spans_the_events_of_others_has_no_false_breakpoint(tmp_path):
    """Without any phase, both losses are at first taken to be of haplotype B."""
    losses = [("4", 2, 10, 1, 0), ("4", 20, 28, 0, 1)]
    tumour = Haplotyped("unphased").add("two losses", 50, [*TRUNK, *losses])
    result = tumour.add("gain", 35, [*TRUNK, ("4", 0, 30, 2, 1)]).call(tmp_path)
    on_chr4 = result.uns["events"].query("chr == 'chr4'")
    assert sorted(on_chr4["kind"]) == ["gain", "loss", "loss"]
    assert set(on_chr4.query("kind == 'loss'")["haplotype"]) == {"A", "B"}


def test_a_homozygous_genome_is_called_only_from_the_donors_genotypes(tmp_path):
    genotyped = Haplotyped("unphased").add("mole", 30, base=(2, 0))
    assert genotyped.haplotype_accuracy(genotyped.call(tmp_path)) > 0.98
    result = Haplotyped("population").add("mole", 30, base=(2, 0)).call(tmp_path)
    assert "none of the SNPs is heterozygous" in result.uns["alleles"]["warnings"][0]


def test_sites_that_always_read_the_reference_are_no_loh(tmp_path):
    tumour = Haplotyped("phased").add("normal", 30)
    tumour.donor.has_alt[:] = False
    result = tumour.call(tmp_path)
    assert "another build" in result.uns["alleles"]["warnings"][0]
    assert "haplotype_a" not in result.layers


def test_a_males_x_is_no_loh(tmp_path):
    single = [(chromosome, 0, 30, 1, 0) for chromosome in "XY"]
    result = Haplotyped("population", chromosomes="123XY").add("normal", 25, single).call(tmp_path)
    assert result.uns["events"].empty
    assert result.obs["loh_fraction"].max() == 0


def test_another_donors_genotypes_are_named_and_give_no_loh(tmp_path):
    tumour = Haplotyped("phased").add("normal", 10).add("tumour", 30, TRUNK)
    tumour.donor = replace(tumour.donor, has_alt=tumour.rng.random(tumour.donor.has_alt.shape) < 0.35)
    result = tumour.call(tmp_path)
    assert "another donor's" in result.uns["alleles"]["warnings"][0]
    assert "haplotype_a" not in result.layers
    assert tumour.accuracy(result) > 0.99


@pytest.mark.parametrize("n_sites", [1, 40, 400])
@pytest.mark.parametrize("genotypes", ["phased", "population"])
def test_where_reads_are_too_few_there_is_no_call(genotypes, n_sites, tmp_path):
    tumour = Haplotyped(genotypes).add("tumour", 6, [NEUTRAL_LOH])
    tumour.donor = tumour.donor.only(
        np.isin(tumour.donor.sites.index, tumour.rng.choice(len(tumour.donor.sites), n_sites))
    )
    result = tumour.call(tmp_path)
    assert np.mean(minor(result) >= 0) < 0.2
    assert (minor(result)[:, tumour.region(*NEUTRAL_LOH[:3])] < 1).all()
    assert (minor(result)[:, ~tumour.region(*NEUTRAL_LOH[:3])] != 0).all()
    assert "Too few reads" in result.uns["alleles"]["warnings"][0]


def test_sites_on_one_chromosome_leave_the_others_without_a_call(tmp_path):
    tumour = Haplotyped("phased").add("normal", 10).add("tumour", 30, [*TRUNK, NEUTRAL_LOH])
    tumour.donor = tumour.donor.only(tumour.donor.sites["chr"] == "chr3")
    result = tumour.call(tmp_path)
    assert (minor(result)[10:, tumour.region("3", 1, 14)] == 0).all()
    assert (minor(result)[:, tumour.region("4", 0, 30)] < 0).all()


def test_a_vcf_may_be_phased_in_short_sets_and_in_part(tmp_path):
    tumour = Haplotyped("phased").add("normal", 10).add("tumour", 30, [*TRUNK, NEUTRAL_LOH])
    sites = tumour.donor.sites
    sites["phase_set"] = (sites.index // 7).astype(np.int32)
    sites["genotype"] ^= tumour.rng.integers(2, size=len(sites), dtype=np.uint8)[sites["phase_set"]]
    sites.loc[tumour.rng.random(len(sites)) < 0.3, "genotype"] = Genotype.HETEROZYGOUS
    assert tumour.haplotype_accuracy(tumour.call(tmp_path)) > 0.98


def test_threads_change_nothing(tmp_path):
    tumour = Haplotyped("phased").add("parent", 20, TRUNK).add("loh", 12, [*TRUNK, NEUTRAL_LOH])
    assembled = tumour.assemble(tmp_path)
    one, two = (call_assembled(assembled, threads=threads) for threads in (1, 2))
    for layer in ("haplotype_a", "reads_a", "reads_b"):
        np.testing.assert_array_equal(one.layers[layer], two.layers[layer])
    assert one.uns["events"].equals(two.uns["events"])
