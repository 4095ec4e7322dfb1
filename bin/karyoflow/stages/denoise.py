"""scTCA: the denoised matrix and the cells' embedding."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from karyoflow.device import choose_device
from karyoflow.model.loading import load_coverage, load_dispersions, passing_cells, scatter
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.sctca.checkpoint import CheckpointFile
from karyoflow.sctca.denoising import Denoised, denoise_counts
from karyoflow.sctca.settings import named_settings
from karyoflow.sctca.training import Diverged
from karyoflow.store.chunks import cell_blocks
from karyoflow.store.parts import Parts, write_part
from karyoflow.threads import single_threaded_libraries

MIN_TRAINING_CELLS = 20  # Fewer would only be memorised.


@single_threaded_libraries()
def denoise(parts: Sequence[Path], out: Path, options: Options) -> None:
    device = choose_device(options.device)
    with Parts(*parts) as sample:
        passed, readable = passing_cells(sample), ~sample.var["masked"].to_numpy(bool)
        coverage, noise = load_coverage(sample, passed, options.cpus), load_dispersions(sample, passed)
    settings, skipped = named_settings(options.sctca_preset, options.sctca_variant), ""
    if passed.sum() < MIN_TRAINING_CELLS:
        settings = replace(named_settings("default", "full"), steps=0)
        skipped = f"scTCA was not trained: it needs {MIN_TRAINING_CELLS} cells and {passed.sum()} passed QC."

    checkpoint = CheckpointFile(out.with_suffix(".checkpoint"))
    with write_part(out, options.cpus) as part:
        try:
            result = denoise_counts(coverage, noise, settings, options.seed, device, checkpoint, options.cpus)
        except Diverged as error:
            log.warning("%s Its output is left out, and clones are sought in the raw counts alone.", error)
            part.add(uns={"denoise": {"device": device.type, "steps": 0, "skipped": str(error)}})
        else:
            about = {
                "device": device.type,
                "steps": result.steps,
                "skipped": skipped,
                "heldout_deviance": result.heldout_deviance,
            }
            part.add(obsm={"X_sctca": scatter(result.embedding, passed)}, uns={"denoise": about})
            part.add_matrix(
                "denoised", (len(passed), len(readable)), np.float32, layer(result, passed, readable)
            )
    checkpoint.path.unlink(missing_ok=True)


def layer(result: Denoised, passed: np.ndarray, readable: np.ndarray) -> Iterator[np.ndarray]:
    """The denoised profiles on every bin, a block of cells at a time."""
    level = scatter(np.c_[result.level, np.full(len(result.level), np.nan, np.float32)], passed)
    token = scatter(result.tokens.spread(np.arange(len(result.tokens))), readable, -1)
    for rows in cell_blocks(len(passed)):
        yield level[rows].take(token, axis=1)
