"""An order of the cells in which similar ones are neighbours."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list, linkage

from karyoflow.explorer.packing import CELL_SCALE
from karyoflow.plots.rows import ORDERING_CAP, ORDERING_COLUMNS
from karyoflow.readout.sample import Sample

WARD_CELLS = 1000  # Ward's method is quadratic, so a larger group is halved first.


def similarity_order(sample: Sample, levels: np.ndarray) -> np.ndarray:
    """Row numbers, by fate and clone and then by the cells' counts, (cells, windows) on `CELL_SCALE`."""
    cap = CELL_SCALE.encode(np.array([ORDERING_CAP], float))
    stretches = np.array_split(levels, min(ORDERING_COLUMNS, levels.shape[1]), axis=1)
    features = np.column_stack([np.minimum(stretch, cap).mean(axis=1) for stretch in stretches])
    groups = pd.DataFrame({"fate": sample.fate, "clone": sample.clone}).groupby(["fate", "clone"]).indices
    return np.concatenate([arranged(cells, features) for cells in groups.values()]).astype(np.int32)


def arranged(cells: np.ndarray, features: np.ndarray) -> np.ndarray:
    if len(cells) < 3:
        return cells
    if len(cells) <= WARD_CELLS:
        return cells[leaves_list(linkage(features[cells], "ward"))]
    centred = features[cells] - features[cells].mean(axis=0)
    main_axis = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]
    halves = np.array_split(cells[np.argsort(centred @ main_axis)], 2)
    return np.concatenate([arranged(half, features) for half in halves])
