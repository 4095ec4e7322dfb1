"""Events that every cell has, or that few bins show, are called and not taken for bias."""

import numpy as np
import pytest

from tumours import TRUNK, Tumour, cells_of, clone_of


@pytest.mark.parametrize("bins", [1, 2])
@pytest.mark.parametrize("events", [[], TRUNK])
def test_a_narrow_amplicon_in_every_cell_has_its_height_and_leaves_its_flanks(bins, events, tmp_path):
    amplicon = ("3", 10, 10 + bins / 2, 28)
    tumour = Tumour(bin_size=500_000, length=150_000_000).add("tumour", 40, [*events, amplicon], depth=100)
    result, inside = tumour.call(tmp_path), tumour.region(*amplicon[:3])
    state = result.layers["state"][result.obs["qc_pass"]]
    assert np.abs(state[:, inside] / 28 - 1).max() < 0.25
    assert (state[:, tumour.region("3", 0, 150) & ~inside] == 2).all()


def test_a_founder_with_only_focal_drivers_keeps_them(tmp_path):
    drivers = [("1", 5, 6, 1), ("2", 10, 10.6, 5), ("4", 20, 21, 0)]
    tumour = Tumour().add("founder", 50, drivers).add("subclone", 25, [*drivers, ("5", 10, 12, 1)])
    tumour.mappability = 1.0
    result = tumour.call(tmp_path)
    events = result.uns["events"]
    assert events.query("in_all_cells")["copy_number"].tolist() == [1, 5, 0]
    assert result.uns["clones"]["cells"].tolist() == [50, 25]


@pytest.mark.parametrize("megabases", [0.5, 5])
def test_stray_reads_of_low_mapq_do_not_mask_a_deletion(megabases, tmp_path):
    deletion, repeat = ("3", 10, 10 + megabases, 0), ("5", 10, 10.2)
    tumour = Tumour().add("pure", 30, [*TRUNK, deletion])
    unique = np.sum(tumour.counts, axis=0)
    ambiguous = tumour.rng.poisson(unique.mean() * np.where(tumour.region(*repeat), 3, 0.05))
    tumour.placements = np.c_[unique, ambiguous]
    result = tumour.call(tmp_path)
    assert (result.layers["state"][:, tumour.region(*deletion[:3])] == 0).all()
    assert set(result.var["mask_reason"][tumour.region(*repeat)]) == {"ambiguous reads"}


def test_nested_gains_have_their_own_copy_numbers(tmp_path):
    nested = [("1", 5, 25, 3), ("1", 10, 15, 4)]
    result = Tumour().add("normal", 15).add("tumour", 30, [*TRUNK[1:], *nested]).call(tmp_path)
    assert sorted(result.uns["events"].query("chr == 'chr1'")["copy_number"]) == [3, 4]


def test_a_small_clone_is_found_in_a_large_sample(tmp_path):
    tumour = Tumour(bin_size=500_000).add("trunk", 4000, TRUNK, depth=100)
    result = tumour.add("rare", 10, [*TRUNK, ("6", 15, 30, 3)], depth=100).call(tmp_path)
    assert clone_of(result, "rare")["cells"] == len(cells_of(result, "rare"))


def test_beside_a_centromere_a_pile_up_is_masked_and_a_deletion_and_an_amplicon_are_called(tmp_path):
    tumour, deletion, pile_up = Tumour(), ("2", 14, 15, 0), ("2", 8, 8.1, 12)
    amplicon = ("2", 6, 7, 12)
    tumour.bins.gc[tumour.region("2", 10, 12)], tumour.mappability = np.nan, 1.0
    result = tumour.add("quiet", 30, [deletion, pile_up, amplicon]).call(tmp_path)
    assert (result.layers["state"][:, tumour.region(*deletion[:3])] == 0).all()
    assert (result.layers["state"][:, tumour.region(*amplicon[:3])] > 10).all()
    assert set(result.var["mask_reason"][tumour.region(*pile_up[:3])]) == {"repeat"}
