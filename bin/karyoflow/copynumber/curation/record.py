"""What curation adds to a sample's result: the decisions, and where the counts speak against them."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from karyoflow.copynumber.curation.applying import Curated
from karyoflow.copynumber.curation.ploidies import departs, newcomers
from karyoflow.genome.contigs import some
from karyoflow.model.loading import scatter
from karyoflow.progress import log
from karyoflow.store.names import join_names
from karyoflow.store.plan import CuratedCells
from karyoflow.store.schema import CURATED_OUT, DECISION_COLUMNS

Decision = tuple[str, str, str, int, float]  # See `DECISION_COLUMNS`.


def add_curation_slots(slots: dict[str, Any], curated: Curated, rows: CuratedCells, deep: np.ndarray) -> None:
    """Add to the `obs` and `uns` of `slots`, which get the same fields whether or not a person decided."""
    obs, excluded = slots["obs"], scatter(curated.wishes.excluded, deep, False)
    obs["qc_pass"] &= ~excluded
    obs["qc_reason"] = obs["qc_reason"].mask(excluded, CURATED_OUT)
    obs.loc[excluded, ["ploidy", "ploidy_confidence"]] = np.nan
    automatic = pd.Series(curated.wishes.automatic, obs.index[deep]).reindex(obs.index, fill_value="")
    obs["automatic_clone"] = pd.Categorical(automatic.where(automatic != ""), curated.found.names)
    obs["exclude"] = np.array([rows.get(cell, {}).get("exclude", False) for cell in obs.index], bool)

    warnings = [*table_warnings(rows, automatic, obs), *fit_warnings(curated)]
    for warning in warnings:
        log.warning("%s", warning)
    table = pd.DataFrame(list(decisions(curated)), columns=list(DECISION_COLUMNS)).astype(DECISION_COLUMNS)
    slots["uns"]["curation"] = {"decisions": table, "ranks": ranks(curated), "warnings": warnings}


def forebears(curated: Curated, clone: str) -> list[str]:
    """The automatic clones that have become `clone`, largest first."""
    return [name for name, heir in curated.wishes.heirs.items() if heir == clone]


def ranks(curated: Curated) -> np.ndarray:
    """Each clone's place among the automatic ones, which gives it its colour. New clones come last."""
    automatic, places = curated.found.names, []
    unused = count(len(automatic))
    for clone in curated.calls.names:
        before = forebears(curated, clone)
        places.append(automatic.index(clone if clone in before else before[0]) if before else next(unused))
    return np.array(places)


def decisions(curated: Curated) -> Iterator[Decision]:
    wishes, set_ploidy = curated.wishes, curated.set_ploidy
    for before, cells in sorted(Counter(wishes.automatic[wishes.excluded]).items()):
        yield "excluded", "", join_names([before]), cells, np.nan
    sizes = Counter(wishes.clone[curated.found.singlets])
    for clone in curated.calls.names:
        if (merged := forebears(curated, clone)) not in ([], [clone]):
            yield "merged" if len(merged) > 1 else "renamed", clone, join_names(merged), sizes[clone], np.nan
    moves = Counter(zip(wishes.clone[wishes.moved], wishes.automatic[wishes.moved], strict=True))
    for (clone, before), cells in sorted(moves.items()):
        yield "moved", clone, join_names([before]), cells, np.nan
    is_set = set_ploidy > 0
    for (clone, ploidy), cells in sorted(
        Counter(zip(wishes.clone[is_set], set_ploidy[is_set], strict=True)).items()
    ):
        yield "ploidy", clone, "", sizes[clone] if clone else cells, ploidy


def table_warnings(rows: CuratedCells, automatic: pd.Series, obs: pd.DataFrame) -> Iterator[str]:
    found = automatic.to_dict()
    if others := [
        cell for cell, row in rows.items() if row.get("automatic_clone", found[cell]) != found[cell]
    ]:
        yield (
            "The curated table seems to be of another run: its automatic_clone differs for "
            f"{some(others, 2)}. Its clones and ploidies were applied as if a person had chosen them."
        )
    failed = obs.index[~obs["qc_pass"] & obs["clone"].isna() & ~obs["exclude"]]
    if named := [cell for cell in failed if rows.get(cell, {}).get("clone") in obs["clone"].cat.categories]:
        yield f"The curated table gives a clone to cells that stay set aside by QC: {some(named, 2)}."


def fit_warnings(curated: Curated) -> Iterator[str]:
    wishes, calls, found = curated.wishes, curated.calls, curated.found
    fitted_before = (found.members >= 0) | wishes.moved
    misfits = Counter(wishes.clone[found.singlets & fitted_before & ~calls.clones.belongs])
    for clone, ploidy in zip(calls.names, calls.clones.profiles.ploidy, strict=True):
        is_regrouped = len(set(wishes.automatic[(wishes.clone == clone) & found.singlets])) > 1
        if misfits[clone] and is_regrouped:
            yield f"After curation, clone {clone} fits {misfits[clone]:,} of its cells poorly."
        wished = np.fmax.reduce(curated.set_ploidy[wishes.clone == clone], initial=np.nan)
        if departs(wished, ploidy):
            yield f"The ploidy of clone {clone} was set to {wished:g}, but whole copies give {ploidy:.2f}."
    for clone in sorted(set(wishes.clone[curated.is_edited & newcomers(wishes)])):
        yield f"Cells that were moved to clone {clone} take its ploidy, and not the one in their rows."
