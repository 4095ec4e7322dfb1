"""From the clones that were found, and a person's table, to the calls."""

from dataclasses import dataclass

import numpy as np

from karyoflow.copynumber.calling import Calls, Grouping, call_cells
from karyoflow.copynumber.curation.ploidies import clone_ploidies, departs, newcomers
from karyoflow.copynumber.curation.regrouping import regroup
from karyoflow.copynumber.curation.wishes import Wishes, read_wishes
from karyoflow.copynumber.tables import cell_ploidies
from karyoflow.options import Options
from karyoflow.store.plan import CuratedCell


@dataclass(frozen=True)
class Curated:
    """The arrays are per cell."""

    found: Grouping
    wishes: Wishes
    calls: Calls
    set_ploidy: np.ndarray  # of the cell or its clone; NaN where none is set
    is_edited: np.ndarray  # whether its own row changes a ploidy


def curate(found: Grouping, entries: list[CuratedCell], options: Options) -> Curated:
    """Call the cells as their `entries` wish. With no wish, the calls are the automatic ones.

    The table holds every ploidy, edited or not. One counts as set if the cell would not get it anyway:
    neither automatically, nor in its new clone, nor by the ploidy that is set on a clone that it resembles.
    """
    wishes, set_ploidy = read_wishes(entries, found), np.full(len(entries), np.nan)
    grouping = regroup(found, wishes, set_ploidy)
    calls = call_cells(grouping, options)
    is_edited = (grouping.singlets | grouping.replicating) & (wishes.ploidy > 0)
    if is_edited.any():
        is_edited &= departs(wishes.ploidy, cell_ploidies(calls))
    if is_edited.any() and (wishes.excluded.any() or (wishes.clone != wishes.automatic).any()):
        is_edited &= departs(wishes.ploidy, cell_ploidies(call_cells(found, options)))

    is_alone = grouping.singlets & (grouping.members < 0)
    set_ploidy = clone_ploidies(wishes, is_edited & ~newcomers(wishes))
    if (set_ploidy > 0).any():
        calls = call_cells(regroup(found, wishes, set_ploidy), options)
        is_edited &= (set_ploidy > 0) & ~newcomers(wishes) | departs(wishes.ploidy, cell_ploidies(calls))
    if (is_edited & is_alone).any():
        set_ploidy = np.where(is_edited & is_alone, wishes.ploidy, set_ploidy)
        calls = call_cells(regroup(found, wishes, set_ploidy), options)
    return Curated(found, wishes, calls, set_ploidy, is_edited)
