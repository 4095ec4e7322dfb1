"""Which ploidies of the table a person set. The others are our own, from this run or a curated one."""

import numpy as np

from karyoflow.copynumber.curation.wishes import Wishes
from karyoflow.copynumber.ploidy import SAME_PLOIDY, contradicts
from karyoflow.errors import InputError


def departs(ploidy: np.ndarray | float, called: np.ndarray) -> np.ndarray:
    """Whether a ploidy is on another scale than the one `called`. Rounding never is, nor is NaN."""
    with np.errstate(divide="ignore"):
        return np.abs(np.log(ploidy / called)) > SAME_PLOIDY


def newcomers(wishes: Wishes) -> np.ndarray:
    """Cells moved into a clone that was there before. Their rows may still hold their old clone's ploidy."""
    return wishes.moved & np.array([name in wishes.heirs.values() for name in wishes.clone])


def clone_ploidies(wishes: Wishes, is_edited: np.ndarray) -> np.ndarray:
    """For each cell, the ploidy that is set on any cells of its clone, or NaN. A clone has only one."""
    ploidy = np.full(len(is_edited), np.nan)
    for name in wishes.names:
        values = wishes.ploidy[is_edited & (wishes.clone == name)]
        if len(values):
            ploidy[wishes.clone == name] = median = np.quantile(values, 0.5, method="lower")
            if contradicts(median, values).any():
                raise InputError(
                    f"--curated gives the cells of clone {name} ploidies from {values.min():g} to "
                    f"{values.max():g}. Give them one, or put them in different clones."
                )
    return ploidy
