"""Clones called again from the pooled counts of the cells that a person put in them."""

from dataclasses import replace

import numpy as np

from karyoflow.copynumber.assignment import Clones
from karyoflow.copynumber.branches import without_weak_events
from karyoflow.copynumber.calling import Grouping
from karyoflow.copynumber.curation.wishes import Wishes
from karyoflow.copynumber.ploidy import Scale

# The first pooling leaves out the cells' private events against their old clones, and the second those
# against their new ones.
POOLINGS = 2


def regroup(found: Grouping, wishes: Wishes, set_ploidy: np.ndarray) -> Grouping:
    """`set_ploidy` is per cell, and NaN where none is set. If no clone changes but in name, no call does."""
    singlets, replicating = found.singlets & ~wishes.excluded, found.replicating & ~wishes.excluded
    given = np.where(np.isnan(set_ploidy), found.search.given_ploidy, set_ploidy)
    curated = replace(
        found, search=replace(found.search, given_ploidy=given), singlets=singlets, replicating=replicating
    )
    new_names = [wishes.heirs.get(name, "") for name in found.names]
    is_only_renamed = (
        len(set(new_names) - {""}) == len(new_names)
        and not (wishes.moved & singlets).any()
        and not (wishes.excluded | (set_ploidy > 0))[found.members >= 0].any()
    )
    names = new_names if is_only_renamed else wishes.names
    number = {name: place for place, name in enumerate(names)}
    placed = np.array([number.get(name, -1) for name in wishes.clone])
    curated = replace(curated, names=names, members=np.where(singlets, placed, -1))
    if is_only_renamed:
        return replace(curated, clones=replace(found.clones, placed=placed))
    return replace(curated, clones=recall(found, curated, placed, set_ploidy))


def inherited_scales(found: Grouping, members: np.ndarray, set_ploidy: np.ndarray) -> dict[int, Scale]:
    """For each clone whose ploidy is not set, the scale of the automatic clone that gave it most cells."""
    scales = {}
    for clone in range(members.max() + 1):
        origins = found.members[(members == clone) & (found.members >= 0)]
        if len(origins) and np.isnan(set_ploidy[members == clone]).all():
            scales[clone] = found.clones.profiles.scales[np.bincount(origins).argmax()]
    return scales


def recall(found: Grouping, curated: Grouping, placed: np.ndarray, set_ploidy: np.ndarray) -> Clones:
    """The profiles and haplotypes of the `curated` clones. Who is a doublet stays as it was `found`."""
    search, members, clones = curated.search, curated.members, found.clones
    # Rough cells enter a pseudobulk only if their clone has no others.
    labels = np.where(search.pooled | ~np.isin(members, members[search.pooled]), members, -1)
    inherited, ploidy = inherited_scales(found, members, set_ploidy), search.given_ploidy.copy()
    for clone, scale in inherited.items():
        ploidy[members == clone] = scale.copies

    # A ploidy that was set for the clone is no evidence that a cell belongs to it.
    known = np.where(np.isnan(set_ploidy), search.given_ploidy, np.nan)

    for _ in range(POOLINGS):
        profiles = without_weak_events(replace(search, given_ploidy=ploidy).profile(labels, clones))
        # An inherited scale is no surer than it was.
        scales = [inherited.get(clone, scale) for clone, scale in enumerate(profiles.scales)]
        clones = replace(search, given_ploidy=known).reassign(
            replace(profiles, scales=scales), labels, placed
        )
    return replace(
        clones, doublet_score=found.clones.doublet_score, doublet_ploidy=found.clones.doublet_ploidy
    )
