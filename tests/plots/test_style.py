from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgba_array

from karyoflow.plots.style import ALLELE_COLOURS, COPY_KEY, STATE_COLOURS

# These act on linear RGB: Machado, Oliveira and Fernandes (2009), at full severity.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(colours, vision):
    rgb = to_rgba_array(list(colours))[:, :3]
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    relative = (linear @ np.transpose(VISIONS[vision])).clip(0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(relative > 0.008856, np.cbrt(relative), 7.787 * relative + 16 / 116).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISIONS)
def test_more_copies_are_darker(vision):
    lightness = cielab(STATE_COLOURS, vision)[:, 0]
    assert (np.diff(lightness[[3, 4, 5, 6, 8, 20, 40]]) < 0).all()
    assert lightness[39] < lightness[7] - 10


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("colours", [list(COPY_KEY.values())[:8], ALLELE_COLOURS.values()])
def test_colours_that_mean_different_things_differ(colours, vision):
    assert min(np.linalg.norm(a - b) for a, b in combinations(cielab(colours, vision), 2)) > 12
