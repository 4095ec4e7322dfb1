"""The cancer genes that each sample has gained or lost."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from karyoflow.genome.drivers import ONCOGENE, SUPPRESSOR
from karyoflow.model.thresholds import AMPLIFIED
from karyoflow.readout.alleles import clone_loh
from karyoflow.readout.changes import clone_directions, in_all_cells
from karyoflow.readout.sample import PASSED, Sample
from karyoflow.readout.tables import gene_copies
from karyoflow.store.names import join_names

UNCHANGED = "none"
# Each kind of change with the role in which it would drive. A gene shows the first kind that any clone has.
DRIVING = {
    "amplification": ONCOGENE,
    "deletion": SUPPRESSOR,
    "gain": ONCOGENE,
    "loss": SUPPRESSOR,
    "loh": SUPPRESSOR,
}
STRIKING = ("amplification", "deletion")
COLUMNS = ["sample", "gene", "role", "change", "copy_number", "clones", "share", "in_all_cells"]


def driver_changes(sample: Sample) -> pd.DataFrame:
    """A row for each built-in cancer gene that has a call.

    A genome without them has its own genes instead. They have no role, so that any change counts.
    """
    genes = sample.genes.assign(role="") if sample.drivers.empty else sample.drivers
    if genes.empty:
        return pd.DataFrame(columns=COLUMNS[1:])
    found = [gene_copies(sample, clone, genes) for clone in sample.clones]
    copies, baseline = np.array([one.copies for one in found]), np.array([one.baseline for one in found])
    directions, spans = clone_directions(sample), sample.bins.overlapping(genes)
    has_loh = np.array([clone_loh(sample, clone) for clone in sample.clones])

    def touches(bins: np.ndarray) -> np.ndarray:
        """Whether each gene overlaps any of the marked bins, (..., bins) to (..., genes)."""
        before = np.insert(bins.cumsum(axis=-1), 0, 0, axis=-1)
        return before[..., spans[1]] > before[..., spans[0]]

    clones = sample.uns["clones"]
    ceiling = AMPLIFIED * np.maximum(clones["ploidy"].to_numpy(), 2)[:, None]
    gained, lost = (touches(in_all_cells(sample, directions == sign)) for sign in (1, -1))
    # Each kind has its carriers, (clones, genes), and whether all cells have a change in that direction.
    kinds = {
        "amplification": (copies > ceiling, gained),
        "deletion": (copies == 0, lost),
        "gain": (copies >= baseline + 1, gained),
        "loss": (copies <= baseline - 1, lost),
        "loh": (touches(has_loh), touches(in_all_cells(sample, has_loh))),
    }
    role = genes["role"].to_numpy(str)
    is_chosen = [kinds[kind][0].any(axis=0) & np.isin(role, (drives, "")) for kind, drives in DRIVING.items()]
    change = np.select(is_chosen, list(DRIVING), UNCHANGED)
    carriers = np.select(is_chosen, [kinds[kind][0] for kind in DRIVING], False)
    is_shared = np.select(is_chosen, [kinds[kind][1] for kind in DRIVING], False)
    furthest = np.where(carriers, np.abs(copies - baseline), -1).argmax(axis=0)
    names = np.array(sample.clones, object)
    table = pd.DataFrame({
        "gene": genes["gene"].to_numpy(),
        "role": role,
        "change": change,
        "copy_number": pd.arrays.IntegerArray(copies[furthest, np.arange(len(genes))], change == UNCHANGED),
        "clones": [join_names(names[has]) for has in carriers.T],
        "share": clones["cells"].to_numpy() @ carriers / max((sample.fate == PASSED).sum(), 1),
        "in_all_cells": is_shared & carriers.all(axis=0),
    })  # fmt: skip
    return table[((copies >= 0) & (baseline > 0)).all(axis=0)]


def driver_table(by_sample: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The rows of the genes that any sample has changed, those most often amplified or deleted first.

    A gene without a role is listed only if a sample has amplified or deleted it.
    """
    tables = [table.assign(sample=name) for name, table in by_sample.items() if len(table)]
    if not tables:
        return pd.DataFrame(columns=COLUMNS)
    table = pd.concat(tables, ignore_index=True)[COLUMNS]
    marks = pd.DataFrame({"striking": table["change"].isin(STRIKING), "any": table["change"] != UNCHANGED})
    counts = marks.groupby(table["gene"]).transform("sum").assign(gene=table["gene"])
    is_listed = counts["striking"].where(table["role"] == "", counts["any"]) > 0
    ranked = counts[is_listed].sort_values(["striking", "any", "gene"], ascending=[False, False, True])
    return table.loc[ranked.index].reset_index(drop=True)
