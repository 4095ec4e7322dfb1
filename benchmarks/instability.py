"""How well arms and rates of errors are recovered from simulated embryos and drug screens.

    python benchmarks/instability.py [SAMPLE...] [--seeds 1,2,3]

With no sample it takes all. `intervals` measures how often the 95% intervals hold the true rate.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import karyoflow
from karyoflow.readout.arms import chromosome_arms
from karyoflow.readout.intervals import rate_interval
from karyoflow.readout.sample import Sample
from karyoflow.simulate.files import SAMPLE, SHEET_FILE, write_simulation
from karyoflow.simulate.scenarios import SCENARIOS, Library
from karyoflow.simulate.truth import GOOD, Simulation
from karyoflow.simulate.tumour import simulate_tumour

UNSTABLE = SCENARIOS["unstable"]
DOSES = (Library(missegregations=0.05), Library(missegregations=0.25), Library())
SAMPLES = {
    "embryo4": replace(UNSTABLE, cells=4),
    "embryo12": replace(UNSTABLE, cells=12),
    "chaotic": replace(UNSTABLE, cells=12, missegregations=8),
    "amplified": replace(UNSTABLE, cells=30, fragments=2_000_000, amplification=0.6),
    "shallow": replace(UNSTABLE, cells=60, fragments=30_000),
    "screen": replace(UNSTABLE, cells=180, clones=1, normal_share=0, private_events=0, libraries=DOSES),
}
TRIALS = 4000


def planted_errors(copies: np.ndarray, reference: np.ndarray, arms: pd.DataFrame) -> np.ndarray:
    """Each cell's errors of either kind. The simulator's cover whole arms, so a median finds them."""
    change = [np.median((copies - reference)[:, arm.first : arm.stop], axis=1) for arm in arms.itertuples()]
    by_chromosome = pd.DataFrame(np.sign(change), arms["chr"]).groupby(level=0)
    return ((by_chromosome.max() > 0).sum() + (by_chromosome.min() < 0).sum()).to_numpy()


def measure(simulation: Simulation) -> pd.DataFrame:
    """A row for each library."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_simulation(simulation, folder)
        options = karyoflow.Options(until="call", threads=1)
        outcome = karyoflow.run(folder / SHEET_FILE, folder / "out", options)
        result = karyoflow.read_result(outcome.results[SAMPLE], layers=["state"])[simulation.cells].copy()
    arms, called = chromosome_arms(Sample(result)).query("is_scored"), karyoflow.arm_table(result)
    is_good, is_counted = simulation.kind == GOOD, result.obs["qc_pass"].to_numpy()
    is_line = simulation.clone.any()
    reference = np.median(simulation.copies, axis=0) if is_line else 2
    planted = planted_errors(simulation.copies, reference, arms)
    rates = karyoflow.error_rates(result, "library").query("kind == 'any'").set_index(["against", "value"])
    unmasked = np.flatnonzero(~result.var["masked"])
    spans = unmasked.searchsorted(arms[["first", "stop"]])
    truth = [np.median(simulation.copies[:, unmasked[first:stop]], axis=1) for first, stop in spans]
    is_right = called[arms["arm"]].to_numpy(float, na_value=np.nan) == np.transpose(truth)
    rows = []
    for library, cells in result.obs.groupby("library", observed=True).indices.items():
        good, counted = cells[is_good[cells]], cells[is_counted[cells]]
        found = rates.loc[("clone" if is_line else "normal", library)]
        row = {
            "verdict": outcome.summaries[SAMPLE].split()[1].rstrip("."),
            "clones": len(result.uns["clones"]),
            "good": len(good),
            "counted": len(counted),
            "bad_counted": (~is_good[counted]).sum(),
            "arms_right": is_right[counted].mean(),
            "planted_rate": planted[good].mean(),
            "planted_errors": planted[counted].sum(),
        }
        rows.append(row | found[["errors", "rate", "rate_low", "rate_high"]].to_dict())
    return pd.DataFrame(rows)


def interval_coverage() -> pd.DataFrame:
    """Each bad division brings one error, or else a geometric number of them with a mean of three."""
    rng, rows = np.random.default_rng(0), []
    for cells, rate, burst in product((4, 12, 30, 200), (0.1, 0.5, 2), (1, 3)):
        divisions = rng.poisson(rate / burst, (TRIALS, cells))
        counts = divisions + rng.negative_binomial(divisions.clip(1), 1 / burst) * (divisions > 0)
        low, high = np.transpose([rate_interval(trial) for trial in counts])
        rows.append((burst, rate, cells, np.mean((low <= rate) & (rate <= high))))
    table = pd.DataFrame(rows, columns=["burst", "rate", "cells", "held"])
    return table.pivot_table("held", ["burst", "rate"], "cells")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("samples", nargs="*", default=["intervals", *SAMPLES])
    parser.add_argument("--seeds", default="1,2,3")
    arguments = parser.parse_args()
    for name in arguments.samples:
        if name == "intervals":
            table = interval_coverage()
        else:
            seeds = map(int, arguments.seeds.split(","))
            table = pd.concat({seed: measure(simulate_tumour(SAMPLES[name], seed)) for seed in seeds})
        print(name, table.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
