"""The accuracy of default runs on simulated samples, and how far their confidences can be trusted.

    python benchmarks/accuracy.py [SCENARIO...] [--seeds 1,2,3] [--jobs 2]

With no scenario it takes all. Each job runs one sample at a time, on one thread and in about 4 GB.
"""

import argparse
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from joblib import Parallel, delayed

import karyoflow
from karyoflow.simulate.calibration import reliability
from karyoflow.simulate.evaluate import Evaluation, evaluate
from karyoflow.simulate.files import SAMPLE, SHEET_FILE, TRUTH_FILE, write_simulation
from karyoflow.simulate.scenarios import SCENARIOS
from karyoflow.simulate.tumour import simulate_tumour


def measure(scenario: str, seed: int) -> Evaluation:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_simulation(simulate_tumour(SCENARIOS[scenario], seed), folder)
        outcome = karyoflow.run(
            folder / SHEET_FILE, folder / "out", karyoflow.Options(until="call", threads=1)
        )
        return evaluate(outcome.results[SAMPLE], folder / TRUTH_FILE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS))
    parser.add_argument("--seeds", default="1,2,3")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()

    samples = list(product(arguments.scenarios, map(int, arguments.seeds.split(","))))
    results = Parallel(arguments.jobs)(delayed(measure)(*sample) for sample in samples)
    figures = pd.DataFrame([result.figures for result in results], pd.MultiIndex.from_tuples(samples))
    print(figures.round(4).to_csv(sep="\t", index_label=["scenario", "seed"]))
    print(reliability(pd.concat(result.verdicts for result in results)).round(3).to_string())


if __name__ == "__main__":
    main()
