"""Time the denoise stage against the paper preset's 200 epochs, which are extrapolated from timed steps.

karyoflow run --input MATRIX --outdir OUT --until assemble
python benchmarks/denoising_speed.py OUT/SAMPLE/SAMPLE.h5ad [cpu|cuda] [STEPS]
"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from karyoflow.device import choose_device
from karyoflow.model.loading import load_coverage, load_dispersions, passing_cells
from karyoflow.options import Options
from karyoflow.sctca.denoising import prepare
from karyoflow.sctca.holdout import Holdout
from karyoflow.sctca.settings import PRESETS
from karyoflow.sctca.training import SctcaTrainer
from karyoflow.stages.denoise import denoise
from karyoflow.store.parts import Parts
from karyoflow.threads import single_threaded_libraries


def default_seconds(sample: Path, device: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        denoise([sample], Path(folder) / "denoise.h5", Options(device=device))
        return time.perf_counter() - began


@single_threaded_libraries()
def paper_seconds(sample: Path, device: str, steps: int) -> float:
    with Parts(sample) as parts:
        holdout, coverage = Holdout.hide(load_coverage(parts, passing_cells(parts)), np.random.default_rng(0))
        noise = load_dispersions(parts, passing_cells(parts))
    problem = prepare(coverage, noise, holdout, PRESETS["paper"], 0)
    trainer = SctcaTrainer(problem.network, problem.data, 0, choose_device(device), Options().cpus)
    descend, clock = trainer.stepper(), []
    for _ in range(steps + 1):  # the first is not timed
        descend()
        trainer.step.item()  # waits for the device
        clock.append(time.perf_counter())
    return np.median(np.diff(clock)) * len(trainer.schedule.rates)


def main(sample: str, device: str = "cpu", steps: str = "3") -> None:
    default = default_seconds(Path(sample), device)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"default: {default:.1f} s from file to file, {peak:.1f} GB", flush=True)
    if int(steps):
        paper = paper_seconds(Path(sample), device, int(steps))
        print(f"paper: {paper:.0f} s of training, {paper / default:.0f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
