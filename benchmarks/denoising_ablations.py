"""What each part of scTCA adds: the deviance of hidden entries, and the paper's figures given the truth.

    karyoflow run --input MATRIX --outdir OUT --until assemble
    python benchmarks/denoising_ablations.py OUT/SAMPLE/SAMPLE.h5ad [TRUTH.npz] [--paper]

--paper adds the published network's 200 epochs, which need a GPU.
"""

import sys
import time
from dataclasses import replace

import pandas as pd

from karyoflow.device import choose_device
from karyoflow.model.loading import load_coverage, load_dispersions, passing_cells
from karyoflow.sctca.denoising import denoise_counts
from karyoflow.sctca.settings import PRESETS, VARIANTS, named_settings
from karyoflow.simulate.denoising import denoising_figures
from karyoflow.simulate.files import read_truth
from karyoflow.store.parts import Parts

SETTINGS = {variant: named_settings("default", variant) for variant in VARIANTS} | {
    "tobit": replace(PRESETS["default"], loss="tobit"),
    "no own events": replace(PRESETS["default"], own_events=False),
    "untrained": replace(PRESETS["default"], steps=0),
}


def main(arguments: list[str]) -> None:
    path, *truth_file = (argument for argument in arguments if argument != "--paper")
    truth, rows = read_truth(truth_file[0]) if truth_file else None, {}
    with Parts(path) as sample:
        cells, bins = passing_cells(sample), ~sample.var["masked"].to_numpy()
        for name, settings in (
            SETTINGS | ({"paper": PRESETS["paper"]} if "--paper" in arguments else {})
        ).items():
            began = time.perf_counter()
            result = denoise_counts(
                load_coverage(sample, cells),
                load_dispersions(sample, cells),
                settings,
                0,
                choose_device("auto"),
            )
            rows[name] = {"seconds": time.perf_counter() - began, **result.heldout_deviance}
            if truth:
                raw, denoised = sample.counts(cells, bins), result.tokens.spread(result.level)
                rows[name] |= denoising_figures(
                    raw, denoised, truth.state[cells][:, bins], truth.clone[cells]
                )
    print(path, pd.DataFrame(rows).T.round(4).to_string(), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
