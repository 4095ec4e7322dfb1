"""The shape of the tree, and where its root lies."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from karyoflow.copynumber.parsimony import parsimonious_joins
from tumours import TRUNK, Tumour, clone_of


@given(st.lists(st.integers(0, 100), min_size=2, max_size=12))
def test_every_clade_of_a_perfect_phylogeny_is_found(draws):
    has_event = np.eye(len(draws) + 1, len(draws))  # The last row is the root.
    for clone, draw in enumerate(draws[1:], 1):
        has_event[clone] += has_event[draw % clone]
    clades = [{leaf} for leaf in range(len(draws))]
    for a, b in parsimonious_joins(np.stack([has_event, has_event], axis=1), np.ones(len(draws))):
        clades.append(clades[a] | clades[b])
    assert all(set(np.flatnonzero(carriers)) in clades for carriers in has_event.T)


def carriers(result, chromosome):
    """The change and the number of clones of each shared event on a chromosome."""
    events = result.uns["events"].query(f"cell == '' and chr == 'chr{chromosome}'")
    return [(event.change, len(event.clones.split(","))) for event in events.itertuples()]


def test_a_subclone_that_undoes_a_gain_of_the_trunk_stays_a_subclone(tmp_path):
    trunk, branch = [*TRUNK, ("5", 0, 30, 3)], ("6", 8, 20, 1)
    tumour = Tumour().add("founder", 20, trunk).add("sister", 20, [*trunk, ("3", 5, 18, 3)])
    result = tumour.add("parent", 20, [*trunk, branch]).add("undone", 20, [*TRUNK, branch]).call(tmp_path)
    assert carriers(result, "5") == [(1, 4), (-1, 1)]
    assert carriers(result, "6") == [(-1, 2)]


def test_a_lost_chromosome_that_hides_a_loss_of_the_trunk_does_not_move_the_root(tmp_path):
    trunk, branch = [*TRUNK, ("5", 10, 18, 1), ("5", 22, 26, 1)], ("6", 8, 20, 1)
    tumour = Tumour().add("founder", 20, trunk).add("sister", 20, [*trunk, ("3", 5, 18, 3)])
    tumour.add("parent", 20, [*trunk, branch]).add("monosomic", 20, [*trunk, branch, ("5", 0, 30, 1)])
    result = tumour.call(tmp_path)
    parents = result.uns["tree"].set_index("node")["parent"]
    assert parents[clone_of(result, "monosomic")["clone"]] == parents[clone_of(result, "parent")["clone"]]
    assert carriers(result, "6") == [(-1, 2)]
