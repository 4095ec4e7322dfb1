"""scDASFK on scTCA's embedding: candidate clones."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from karyoflow.device import choose_device
from karyoflow.model.loading import passing_cells, scatter
from karyoflow.options import Options
from karyoflow.scdasfk.training import cluster_cells
from karyoflow.store.parts import Parts, write_part
from karyoflow.threads import single_threaded_libraries

NO_CANDIDATE = -1


def reason_to_skip(denoising: dict[str, Any]) -> str:
    """Why the embedding should not be clustered, or nothing. All cells are then one candidate."""
    if denoising["skipped"]:
        return "scDASFK was skipped with scTCA, and clones were sought in the raw counts alone."
    deviance = denoising["heldout_deviance"]
    if deviance["sctca"] >= deviance["all_cells"]:
        return "scDASFK was skipped, since scTCA predicts hidden counts no better than the mean of all cells."
    return ""


@single_threaded_libraries()
def cluster(parts: Sequence[Path], out: Path, options: Options) -> None:
    device = choose_device(options.device)
    with Parts(*parts) as sample:
        passed, skipped = passing_cells(sample), reason_to_skip(sample.uns["denoise"])
        cells, embeddings = sample.obs.index, sample.obsm

    labels, obsm = np.zeros(passed.sum(), int), {}
    if not skipped:
        clones = options.clones and min(options.clones, len(labels))
        found = cluster_cells(embeddings["X_sctca"][passed], clones, seed=options.seed, device=device)
        labels, obsm = found.labels, {"X_scdasfk": scatter(found.embedding, passed)}
    with write_part(out) as part:
        candidates = pd.DataFrame({"candidate": scatter(labels, passed, NO_CANDIDATE)}, index=cells)
        part.add(obs=candidates, obsm=obsm, uns={"cluster": {"skipped": skipped}})
