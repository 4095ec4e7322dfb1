"""What a panel of normals adds to a sample without normal cells.

    PYTHONPATH=tests python benchmarks/normals.py [COUNTS]

COUNTS is the matrix of the 10x normal tissue in CITATIONS.md. Without it, tumours are simulated.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import anndata
import numpy as np
import pandas as pd

from panels import MB, Assay, result, result_file, rough_bias, shared_events

SEEDS = range(10, 15)
BIN_MB = 0.02
BROAD = [("1", 0, 30, 3), ("2", 0, 30, 4), ("3", 0, 15, 3)]
EVENT_BINS = [3, 4, 5, 8, 15]
GERMLINE_BINS = [1, 1, 2, 2, 3, 5, 10, 20]


def score(called, planted, truth):
    """`planted` has (chromosome, start Mb, end Mb, change), and `truth` the copies of each bin."""
    found = [shared_events(called, *place).query(f"change * {change} > 0") for *place, change in planted]
    events, var = called.uns["events"], called.var
    others = events.query("focal and cell == ''").drop(pd.concat(found).index)
    # A true piece of a broad event, which a focal one has cut off, is not false.
    is_false = [
        np.median(truth[(var["chr"] == event.chr) & var["start"].between(event.start, event.end)])
        != event.copy_number
        for event in others.itertuples()
    ]
    false = others[np.array(is_false, bool)]
    return {
        "planted": len(planted),
        "missed": sum(hits.empty for hits in found),
        "found as somatic": sum(not hits["in_all_cells"].all() for hits in found),
        "false": len(false),
        "false as somatic": (~false["in_all_cells"]).sum(),
        "private": (events["cell"] != "").sum(),
    }


def simulated(folder, seed, is_rough):
    assay = Assay.draw(seed, "123456", 30 * MB)
    rng, n_bins = assay.rng, len(assay.bins)
    biases = [rough_bias(rng, n_bins) if is_rough else rng.lognormal(0, 0.08, n_bins) for _ in range(2)]
    planted = [
        (chrom, start, start + BIN_MB * bins, rng.choice([-1, 1]))
        for chrom in "123456"
        for start, bins in zip((4, 8, 11, 19, 25), rng.permutation(EVENT_BINS), strict=True)
    ]
    around = assay.profile(BROAD)
    events = BROAD + [(*place, around[assay.region(*place)][0] + change) for *place, change in planted]
    tumour = assay.cells(events, 200, biases[0])

    panels = {"none": None}
    for name, bias in zip(("same bias", "unrelated bias"), biases, strict=True):
        starts = rng.integers(1, 29, len(GERMLINE_BINS))
        germline = [
            (rng.integers(1, 7), start, start + BIN_MB * bins, rng.choice([1, 3]))
            for start, bins in zip(starts, GERMLINE_BINS, strict=True)
        ]
        panels[name] = result_file(assay.cells(germline, 200, bias), folder / f"normal of {name}")
    for name, panel in panels.items():
        called = result(tumour, folder / name, normals=panel)
        about = {"sample": "rough" if is_rough else "independent", "panel": name}
        yield about | score(called, planted, assay.profile(events))


def real(folder, path):
    """Every other cell is the panel. In the rest, regions of well-mapped bins lose half their fragments."""
    table, rng = pd.read_csv(path, sep="\t"), np.random.default_rng(0)
    var = table.iloc[:, :5].set_axis(["chr", "start", "end", "gc", "map"], axis=1).rename(index=str)
    var["start"] += 1
    fragments = np.rint(table.iloc[:, 5:].to_numpy().T / 2).astype(np.int32)
    panel = result_file(anndata.AnnData(fragments[::2], var=var), folder / "normal")

    counts, truth, planted = fragments[1::2].copy(), np.full(len(var), 2), []
    for number, first in enumerate(range(100, len(var) - 100, 200)):
        rows = slice(first, first + EVENT_BINS[number % len(EVENT_BINS)])
        if (region := var.iloc[rows])["map"].min() > 0.9 and region["chr"].nunique() == 1:
            counts[:, rows], truth[rows] = rng.binomial(counts[:, rows], 0.5), 1
            chrom = region["chr"].iloc[0].removeprefix("chr")
            planted.append((chrom, region["start"].min() / MB, region["end"].max() / MB, -1))
    for name, normals in {"none": None, "other half": panel}.items():
        called = result(anndata.AnnData(counts, var=var), folder / name, normals=normals)
        print(name, called.uns["panel"], called.var["mask_reason"].value_counts().to_dict())
        yield {"sample": "real", "panel": name} | score(called, planted, truth)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if len(sys.argv) > 1:
            rows = list(real(Path(scratch), sys.argv[1]))
        else:
            settings = [(seed, is_rough) for is_rough in (False, True) for seed in SEEDS]
            rows = [row for setting in settings for row in simulated(Path(scratch, str(setting)), *setting)]
    print(pd.DataFrame(rows).groupby(["sample", "panel"], sort=False).sum().to_string())
