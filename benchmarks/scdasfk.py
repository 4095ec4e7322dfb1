"""Accuracy, ablations and speed of scDASFK on labelled RNA-seq sets.

    python benchmarks/scdasfk.py accuracy|speed SET...
    python benchmarks/scdasfk.py scaling

Each SET is a folder with counts.tsv.gz (genes in rows) and labels.tsv (columns `cell` and `label`).
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import adjusted_rand_score

from karyoflow.inputs.matrices.expression import read_expression
from karyoflow.scdasfk.expression import EXPRESSION, principal_components, variable_genes
from karyoflow.scdasfk.settings import PAPER
from karyoflow.scdasfk.training import cluster_cells

VARIANTS = {
    "default": EXPRESSION,
    "AF": replace(EXPRESSION, feedback=False),
    "SA": replace(EXPRESSION, attention=False),
    "CL": replace(EXPRESSION, comparative=False),
    "untrained": replace(EXPRESSION, rounds=0),
}
SEEDS = range(1, 4)
TIMED_ROUNDS = 1


def accuracy(genes: np.ndarray, labels: pd.Series) -> dict[str, float]:
    """Mean ARI over seeds."""
    features, k = principal_components(genes), labels.nunique()
    runs = {f"{name}, given K": (settings, k) for name, settings in VARIANTS.items()}
    runs |= {f"{name}, without K": (VARIANTS[name], None) for name in ("default", "untrained")}
    found = {"PCA and Ward, given K": [fcluster(ward(features), k, "maxclust")]}
    for name, (settings, clusters) in runs.items():
        found[name] = [cluster_cells(features, clusters, settings=settings, seed=s).labels for s in SEEDS]
    return {name: np.mean([adjusted_rand_score(labels, run) for run in found[name]]) for name in found}


def speed(genes: np.ndarray, labels: pd.Series) -> dict[str, float]:
    """CPU seconds from variable genes to labels. The published schedule is extrapolated."""

    def published(rounds: int) -> float:
        started = time.process_time()
        cluster_cells(genes, labels.nunique(), settings=replace(PAPER, rounds=rounds))
        return time.process_time() - started

    published(0)  # loads what PyTorch imports lazily
    setup = published(0)
    paper = setup + (published(TIMED_ROUNDS) - setup) * PAPER.rounds / TIMED_ROUNDS
    started = time.process_time()
    cluster_cells(principal_components(genes), labels.nunique(), settings=EXPRESSION)
    default = time.process_time() - started
    return {"published schedule": paper, "default": default, "ratio": paper / default}


def scaling() -> None:
    """CPU seconds for ever more cells of 30 features, in four groups of which one holds 1%."""
    rng = np.random.default_rng(0)
    cluster_cells(rng.standard_normal((10, 2)), 2)  # loads what PyTorch imports lazily
    for cells in (2000, 10_000, 50_000):
        labels = rng.choice(4, cells, p=[0.5, 0.3, 0.19, 0.01])
        features = 8 * np.eye(4, 30)[labels] + rng.standard_normal((cells, 30))
        started = time.process_time()
        found = cluster_cells(features).labels
        seconds = time.process_time() - started
        print(f"{cells} cells: {seconds:.1f} s, ARI {adjusted_rand_score(labels, found):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["accuracy", "speed", "scaling"])
    parser.add_argument("sets", type=Path, nargs="*")
    arguments = parser.parse_args()
    if arguments.measure == "scaling":
        scaling()
        return
    measure = accuracy if arguments.measure == "accuracy" else speed
    table = pd.DataFrame()
    for folder in arguments.sets:
        sample = read_expression(folder / "counts.tsv.gz")
        labels = pd.read_csv(folder / "labels.tsv", sep="\t", dtype=str, index_col="cell")["label"]
        table[folder.name] = pd.Series(measure(variable_genes(sample.X), labels[sample.obs_names]))
    print(table.assign(mean=table.mean(axis=1)).to_string(float_format="%.3f"))


if __name__ == "__main__":
    main()
