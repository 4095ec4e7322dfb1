"""A small result whose every call is known, written as the four parts of a run."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.model.expectation import GC_GRID
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.parts import write_part

BIN = 20_000
LENGTHS = {"chr1": 4_000_000, "chr2": 3_010_000, "chrX": 2_000_000}  # chr2 ends in half a bin
MASKED = ("chr1", 2_000_001, 2_100_000)
PER_COPY = 4.0  # fragments per bin
CLONES = ["A"] * 34 + ["B"] * 22 + ["C"] * 12  # then one replicating cell of B and one failed: two blocks
ODD_NAMES = ["=1+1", "<img src=x onerror=console.error(1)>", "007", "NA", 'é "$x^$", y', "</script>"]
EVENTS = pd.DataFrame(
    [
        ("E1", "chr1", 500_001, 700_000, "amplification", 38, 40, True, "node1", "B,C", "", 34, 1.0),
        ("E2", "chr2", 1, 3_010_000, "gain", 1, 3, False, "node1", "B,C", "", 34, 0.99),
        ("E3", "chr1", 3_000_001, 3_100_000, "deletion", -2, 0, True, "C", "C", "", 12, 0.9),
        ("E4", "chr1", 1_000_001, 1_600_000, "loss", -1, 1, True, "", "", ODD_NAMES[1], 1, 0.8),
    ],
    columns=[
        "event",
        "chr",
        "start",
        "end",
        "kind",
        "change",
        "copy_number",
        "focal",
        "branch",
        "clones",
        "cell",
        "cells",
        "confidence",
    ],
)
# With alleles, these follow the events above. Only B and C are out of balance, and one cell of A.
ALLELE_EVENTS = pd.DataFrame(
    [
        ("E5", "chr1", 2_400_001, 3_000_000, "loh", 0, 2, True, "node1", "B,C", "", 34, 1.0),
        ("E6", "chr1", 3_300_001, 3_500_000, "loss", -1, 1, True, "B", "B", "", 22, 1.0),
        ("E7", "chr1", 3_600_001, 4_000_000, "gain", 1, 3, True, "B", "B", "", 22, 1.0),
        ("E8", "chr1", 3_600_001, 4_000_000, "gain", 1, 3, True, "C", "C", "", 12, 1.0),
        ("E9", "chr2", 2_000_001, 3_010_000, "imbalance", 0, 3, False, "C", "C", "", 12, 0.95),
    ],
    columns=EVENTS.columns,
)
HAPLOTYPES = {  # For each event, the haplotype that it gains or loses, and the copies of A that it leaves.
    **{"E1": ("A", 39), "E2": ("A", 2), "E3": ("", 0), "E4": ("B", 1), "E5": ("B", 2)},
    **{"E6": ("A", 0), "E7": ("A", 2), "E8": ("B", 1), "E9": ("A", 1)},
}
NO_ALLELE_CALL = ("chr1", 1_700_001, 2_000_000)  # The man's X has none either.
ALLELE_READS_PER_COPY = 1.0  # per bin
GENES = (  # BED, and without the prefix "chr"
    "1\t550000\t600000\tONCO\n1\t2010000\t2020000\tHIDDEN\n1\t2900000\t3000000\tBESIDE\n"
    "1\t3090000\t3200000\tCUT\n2\t100\t200\t=GENE<b>\nX\t5000\t9000\tXLINKED\nY\t1\t50\tABSENT\n"
)


@dataclass(frozen=True)
class Planted:
    parts: list[Path]  # assemble, denoise, cluster, call
    genes: Path
    result: Path  # once the parts are exported
    var: pd.DataFrame
    cells: list[str]
    counts: np.ndarray
    state: np.ndarray
    haplotype_a: np.ndarray | None


def within(var, chromosome, start, end):
    return ((var["chr"] == chromosome) & (var["start"] >= start) & (var["end"] <= end)).to_numpy()


def read(planted, kind, **settings):
    path = planted.result.with_name(f"planted.{kind}")
    return pd.read_csv(path, sep="," if "csv" in kind else "\t", keep_default_na=False, **settings)


def planted_bins():
    rows = [(name, at + 1, min(at + BIN, end)) for name, end in LENGTHS.items() for at in range(0, end, BIN)]
    var = pd.DataFrame(rows, [f"{c}:{s}-{e}" for c, s, e in rows], ["chr", "start", "end"])
    var["chr"] = pd.Categorical(var["chr"], list(LENGTHS))
    masked = within(var, *MASKED)
    weight = ((var["end"] - var["start"] + 1) / BIN * ~masked).astype(np.float32)
    return var.assign(gc=np.linspace(0.35, 0.55, len(var)), map=np.nan, masked=masked, weight=weight)


def plant(folder, name="planted", alleles=False):
    folder.mkdir(parents=True, exist_ok=True)
    rng, var = np.random.default_rng(0), planted_bins()
    clone = np.array([*CLONES, "B", ""])
    cells = ODD_NAMES + [f"cell{number}" for number in range(len(ODD_NAMES), len(clone))]
    normal = np.where(var["chr"] == "chrX", 1, 2)
    events = pd.concat([EVENTS, ALLELE_EVENTS], ignore_index=True) if alleles else EVENTS
    state = np.where(clone[:, None] == "", 0, normal).astype(np.int16)
    haplotype_a = np.ones_like(state)
    for event in events.itertuples():
        carriers = np.isin(clone, event.clones.split(",")) if event.clones else np.array(cells) == event.cell
        changed = np.ix_(carriers, within(var, event.chr, event.start, event.end))
        state[changed], haplotype_a[changed] = event.copy_number, HAPLOTYPES[event.event][1]
    counts = rng.poisson(PER_COPY * state * var["weight"].to_numpy()).astype(np.uint16)
    ploidy = state[:, (normal == 2) & ~var["masked"]].mean(axis=1)
    state[:, var["masked"]], state[-1] = -1, -1
    copy = np.where(state >= 0, state, np.nan).astype(np.float32)
    curves = np.tile((PER_COPY * ploidy[:, None]).astype(np.float32), len(GC_GRID))
    failed = clone == ""
    embedding = rng.normal(np.where(failed, np.nan, ploidy)[:, None], 0.1, (len(clone), 5))

    obs = pd.DataFrame(
        {
            "library": np.resize(["<i>plate 1", "@plate 2"], len(clone)),
            "well": [f"{'ABC'[number // 24]}{number // 2 % 12 + 1:02}" for number in range(len(clone))],
            "+note": "-20C",
            "given_ploidy": np.nan,
            "reads_counted": counts.sum(axis=1),
            "reads_duplicate": 100,
            "fragments": counts.sum(axis=1),
            "mapd": np.where(failed, np.nan, rng.uniform(0.1, 0.2, len(clone))),
            "qc_pass": np.arange(len(clone)) < len(CLONES),
            "qc_reason": [""] * len(CLONES) + ["replicating", "too few fragments"],
            "is_s_phase": np.arange(len(clone)) == len(CLONES),
            "is_doublet": False,
        },
        pd.Index(cells, name="cell_id"),
    )
    errors = {"sctca": 1.01, "running_mean": 1.1, "all_cells": 1.5}
    called = {
        "clone": pd.Categorical(clone).remove_categories(""),
        "ploidy": np.where(failed, np.nan, ploidy),
    }
    stages = {
        "assemble": (
            {"X": counts},
            {
                "obs": obs,
                "var": var,
                "obsm": {"gc_curve": curves},
                "uns": {"sample": name, "qc_thresholds": {"fragments": 400, "mapd": 0.3}},
            },
        ),
        "denoise": (
            {"denoised": copy / called["ploidy"][:, None].astype(np.float32)},
            {
                "obsm": {"X_sctca": embedding},
                "uns": {"denoise": {"device": "cpu", "steps": 9, "skipped": "", "heldout_deviance": errors}},
            },
        ),
        "cluster": ({}, {"obsm": {"X_scdasfk": embedding**2}, "uns": {"cluster": {"skipped": ""}}}),
        "call": (
            {"state": state, "copy": copy},
            {
                "obs": pd.DataFrame(called, obs.index),
                "var": pd.DataFrame({"normal_state": normal}, var.index),
                "varm": {"clone_state": state[[CLONES.index(name) for name in "ABC"]].T},
                "uns": call_tables(ploidy),
            },
        ),
    }
    if alleles:
        haplotype_a[(state < 0) | (normal < 2) | within(var, *NO_ALLELE_CALL)] = -1
        add_alleles(*stages["call"], haplotype_a, events, rng)
    for stage, (matrices, slots) in stages.items():
        with write_part(folder / f"{stage}.h5") as part:
            part.add(**slots)
            for key, values in matrices.items():
                part.add_matrix(key, values.shape, values.dtype, (values[r] for r in cell_blocks(len(obs))))
    (folder / "genes.bed").write_text(GENES)
    parts = [folder / f"{stage}.h5" for stage in stages]
    result = folder / "out" / f"{name}.h5ad"
    return Planted(
        parts, folder / "genes.bed", result, var, cells, counts, state, haplotype_a if alleles else None
    )


def add_alleles(layers, slots, haplotype_a, events, rng):
    """Add to the layers and the slots of `call`."""
    called, haplotype_b = haplotype_a >= 0, layers["state"] - haplotype_a
    layers["haplotype_a"] = haplotype_a
    for name, copies in (("reads_a", haplotype_a), ("reads_b", haplotype_b)):
        layers[name] = rng.poisson(ALLELE_READS_PER_COPY * copies * called).astype(np.uint16)
    has_loh = called & (np.minimum(haplotype_a, haplotype_b) == 0) & (layers["state"] > 0)
    loh_fraction = has_loh.sum(axis=1) / np.where(called.any(axis=1), called.sum(axis=1), np.nan)
    firsts = [CLONES.index(name) for name in "ABC"]
    haplotype, copies_a = zip(*events["event"].map(HAPLOTYPES), strict=True)
    minor = np.minimum(copies_a, events["copy_number"] - np.array(copies_a))
    slots["obs"]["loh_fraction"] = loh_fraction
    slots["varm"]["clone_haplotype_a"] = haplotype_a[firsts].T
    slots["uns"]["clones"]["loh_fraction"] = loh_fraction[firsts]
    slots["uns"]["tree"]["events"] = [0, 3, 0, 2, 3]
    slots["uns"]["events"] = events.assign(haplotype=haplotype, minor_copy_number=minor)
    slots["uns"]["alleles"] = {
        "source": "phased",
        "sites": 4_000,
        "heterozygous_sites": 3_900,
        "error_rate": 0.004,
        "alt_share": 0.49,
        "called_share": called[0].sum() / (layers["state"][0] >= 0).sum(),
        "warnings": [],
    }


def call_tables(ploidy):
    clones = {
        "clone": list("ABC"),
        "cells": [CLONES.count(name) for name in "ABC"],
        "s_phase_fraction": [0, 1 / 23, 0],
        "ploidy": [ploidy[CLONES.index(name)] for name in "ABC"],
        "ploidy_confidence": 0.99,
        "ploidy_ambiguous": [False, True, True],
        "is_euploid": [True, False, False],
        "detection_limit_bp": [20_000, 40_000, 60_000],
    }
    tree = {
        "node": ["normal", "node1", "A", "B", "C"],
        "parent": ["", "normal", "normal", "node1", "node1"],
        "events": [0, 2, 0, 0, 1],
        "doubled": False,
    }
    return {
        "clones": pd.DataFrame(clones),
        "tree": pd.DataFrame(tree),
        "events": EVENTS,
        "call": {"sex": "male", "cell_detection_limit_bp": 600_000},
    }
