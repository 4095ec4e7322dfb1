"""Results in memory, whose cells have the karyotypes that a test gives them."""

import anndata
import numpy as np
import pandas as pd

from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.bands import cytobands
from karyoflow.genome.bins import Bins


def human_bins(assembly="hg38", size=1_000_000, prefix="chr"):
    lengths = load_assembly(assembly).lengths
    return Bins.tile({prefix + name: length for name, length in lengths.items()}, size).table()


def place(var, name, assembly="hg38"):
    """The bins of `8`, `8q` or `8q24`."""
    chromosome = name.split("p")[0].split("q")[0]
    on_chromosome = (var["chr"].astype(str).str.removeprefix("chr") == chromosome).to_numpy()
    if name == chromosome:
        return on_chromosome
    start, end = cytobands(assembly)[chromosome].span(name.removeprefix(chromosome))
    return on_chromosome & var["start"].between(start, end).to_numpy()


def karyotyped(
    cells, clones=None, *, name="s", assembly="hg38", var=None, male=False, masked=(), genome=None, **columns
):
    """`cells` are (clone, changes), and `clones` changes by name. Changes such as {"8q": 1} add copies, and
    the key "times" multiplies them. `columns` go to the cell table.
    """
    var = human_bins(assembly) if var is None else var.copy()
    var["masked"] = sum((place(var, name, assembly) for name in masked), np.zeros(len(var))) > 0
    var["normal_state"] = np.select([place(var, "X"), place(var, "Y")], [2 - male, int(male)], 2)

    def changed(state, changes):
        for where, change in changes.items():
            state = state * change if where == "times" else state + change * place(var, where, assembly)
        return state

    normal = var["normal_state"].to_numpy()
    profiles = {clone: changed(normal, changes) for clone, changes in (clones or {"A": {}}).items()}
    state = np.array([changed(profiles.get(clone, normal), changes) for clone, changes in cells], np.int16)
    clone_state = np.array(list(profiles.values()), np.int16)
    state[:, var["masked"]] = clone_state[:, var["masked"]] = -1
    usual = {"library": "", "qc_reason": "", "clone": [clone or None for clone, _ in cells]}
    obs = pd.DataFrame(usual | columns, [f"cell{number}" for number in range(len(cells))])
    reason = obs["qc_reason"]
    obs = obs.assign(qc_pass=reason == "", is_s_phase=reason == "replicating", is_doublet=reason == "doublet")
    table = {
        "clone": list(profiles),
        "cells": [(obs["qc_pass"] & (obs["clone"] == clone)).sum() for clone in profiles],
        "ploidy": [profile[normal == 2].mean() for profile in profiles.values()],
        "ploidy_confidence": 1.0,
        "is_euploid": [(profile == normal).all() for profile in profiles.values()],
    }
    events = pd.DataFrame(columns=["chr", "start", "end", "clones", "cell", "cells", "in_all_cells"])
    uns = {
        "sample": name,
        "input": {"genome": assembly if genome is None else genome},
        "clones": pd.DataFrame(table),
        "events": events.astype({"in_all_cells": bool}),
    }
    slots = {"obsm": {"gc_curve": np.ones((len(obs), 1))}, "varm": {"clone_state": clone_state.T}}
    return anndata.AnnData(obs=obs, var=var.assign(gc=0.4), uns=uns, layers={"state": state}, **slots)
