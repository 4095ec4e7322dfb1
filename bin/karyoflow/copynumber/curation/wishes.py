"""The table's rows, laid against the clones that were found."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from karyoflow.copynumber.calling import Grouping
from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.text import MISSING
from karyoflow.store.plan import CuratedCell


@dataclass(frozen=True)
class Wishes:
    """The arrays are per cell. A clone goes by its name, and no clone by the empty one."""

    automatic: np.ndarray  # its clone without curation
    clone: np.ndarray  # the clone that it is to be in
    excluded: np.ndarray  # only cells that would have calls
    ploidy: np.ndarray  # as in the table, edited or not; NaN if absent
    heirs: dict[str, str]  # for each automatic clone that lives on, the clone that it has become
    names: list[str]  # of the clones, largest first

    @property
    def moved(self) -> np.ndarray:
        """The cells that do not go where their automatic clone goes."""
        with_clone = np.array([self.heirs.get(name, "") for name in self.automatic], object)
        return (self.clone != with_clone) & ~self.excluded


def commonest(names: np.ndarray) -> list[str]:
    """The clones among `names`, the most frequent first."""
    return [name for name, _ in Counter(sorted(names[names != ""])).most_common()]


def read_wishes(entries: list[CuratedCell], grouping: Grouping) -> Wishes:
    """`entries` has one for each cell of the `grouping`."""
    label = np.where(grouping.replicating, grouping.clones.best, grouping.members)
    automatic = np.array([*grouping.names, ""], object)[label]
    is_called = grouping.singlets | grouping.replicating
    excluded = is_called & np.array([entry.get("exclude", False) for entry in entries])
    sound, replicating = grouping.singlets & ~excluded, grouping.replicating & ~excluded
    follows = np.array([entry.get("follows", False) for entry in entries])
    ploidy = np.array([entry.get("ploidy", np.nan) for entry in entries])
    typed = typed_clones(entries, automatic)
    if not excluded.any() and (typed == automatic)[is_called].all():
        themselves = {name: name for name in grouping.names}
        return Wishes(automatic, automatic, excluded, ploidy, themselves, commonest(automatic[sound]))

    heirs = {}
    for name in grouping.names:
        if successors := commonest(typed[sound & ~follows & (automatic == name)]):
            heirs[name] = name if name in successors else successors[0]
        elif (sound & follows & (automatic == name)).any():
            heirs[name] = name
    with_clone = np.array([heirs.get(name, "") for name in automatic], object)
    clone = np.where(sound, np.where(follows, with_clone, typed), "")
    names = commonest(clone)
    check_names(names)

    # Replicating cells make no clone. Unless they are put in another, they go where theirs goes.
    # If that is gone, they are left to the likeliest.
    is_put = np.array([name in names for name in typed]) & (typed != automatic) & (with_clone != "")
    clone = np.where(replicating, np.where(is_put, typed, with_clone), clone)
    return Wishes(automatic, clone, excluded, ploidy, heirs, names)


def typed_clones(entries: list[CuratedCell], automatic: np.ndarray) -> np.ndarray:
    """Each cell's clone in the table, or else its `automatic` one.

    A word such as NA is a name, unless only cells without a clone bear it.
    """
    typed = np.array([entry.get("clone", own) for entry, own in zip(entries, automatic, strict=True)], object)
    for name in set(typed) - set(typed[automatic != ""]):
        if name.casefold() in MISSING:
            typed[typed == name] = ""
    return typed


def check_names(names: list[str]) -> None:
    if not names:
        raise InputError("--curated leaves no good cell in any clone. Keep at least one.")
    times = Counter(name.casefold() for name in names)
    if alike := [name for name in names if times[name.casefold()] > 1]:
        raise InputError(
            f"--curated: the clones {some(alike)} differ only in case. Spell them alike, or rename one."
        )
