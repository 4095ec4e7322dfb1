"""Images whose pixels are colours already."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.image import AxesImage
from matplotlib.transforms import IdentityTransform
from PIL import Image


class Raster(AxesImage):
    """Matplotlib scales an image as floats, which takes most of a heatmap's time. This picks its bytes."""

    def make_image(self, renderer: RendererBase, magnification: float = 1, unsampled: bool = False) -> Any:
        """A vector format takes the image as it is, and so does a view that has been zoomed."""
        box, frame = self.get_window_extent(renderer), self.axes.bbox
        if unsampled or magnification != 1 or not np.allclose(box.extents, frame.extents):
            return super().make_image(renderer, magnification, unsampled)
        left, bottom, right, top = np.rint(frame.extents).astype(int).tolist()
        size = max(right - left, 1), max(top - bottom, 1)
        image = Image.fromarray(np.asarray(self.get_array())).resize(size, Image.Resampling.NEAREST)
        # The renderer takes the rows from the bottom up.
        return np.array(image.convert("RGBA"))[::-1], left, bottom, IdentityTransform()


def fill_axes(ax: Axes, colours: np.ndarray, extent: tuple[float, float, float, float]) -> None:
    """Show RGB bytes, (rows, columns, 3), with the first row on top. `extent` becomes the axes' limits."""
    image = Raster(ax, interpolation="none", origin="upper", extent=extent)
    image.set_data(colours)
    image.set_clip_box(ax.bbox)
    ax.add_image(image)
    ax.set(xlim=extent[:2], ylim=extent[2:])
