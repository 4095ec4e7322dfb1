"""The colours, type and canvas that all figures share."""

from collections.abc import Callable, Mapping
from functools import wraps
from io import BytesIO
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import StepPatch
from matplotlib.ticker import FixedFormatter

from karyoflow.readout.alleles import Balance
from karyoflow.readout.sample import CONTROL, DOUBLET, EXCLUDED, FAILED, PASSED, REPLICATING, Sample

# Up to 7 copies, these are the colours that readers know from HMMcopy, scgenome and SIGNALS. From 3 on they
# only darken, so that their order does not depend on telling hues apart.
COPY_KEY = {
    **{0: "#3182bd", 1: "#9ecae1", 2: "#cccccc", 3: "#fdcc8a", 4: "#fc8d59", 5: "#e34a33", 6: "#b30000"},
    **{7: "#980043", 8: "#7d0466", 12: "#590a87", 20: "#33077a", 40: "#12004a"},
}
ALLELE_COLOURS = {
    Balance.ONLY_A: "#1b7837",
    Balance.MORE_A: "#7fbf7b",
    Balance.BALANCED: "#cccccc",
    Balance.MORE_B: "#af8dc3",
    Balance.ONLY_B: "#762a83",
    Balance.NEITHER: "#111111",
}
CLONE_COLOURS = (
    *("#1b9e77", "#5e4fa2", "#e6a100", "#1f78b4", "#d6408b", "#7cb518", "#8c564b", "#17becf"),
    *("#d95f02", "#003f5c", "#b07aa1", "#6b6b00", "#a50f15", "#80b1d3", "#005a32", "#f28e8c"),
)
FATE_COLOURS = {
    **{PASSED: "#4c9a7a", REPLICATING: "#e6a100", DOUBLET: "#8e6bbf", FAILED: "#d1495b"},
    **{EXCLUDED: "#7a6f5d", CONTROL: "#56789c"},
}
INK, MUTED, FAINT = "#222222", "#8a8f98", "#e6e8eb"
WIDTH = 11.0  # Figures are this many inches wide.
DPI = 150
TITLE_INCHES = 0.3
SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Otherwise every title measures the axes' ticks, to keep clear of them.
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in a name is not mathematics
    "text.usetex": False,
}


class Margins(NamedTuple):
    """In inches: around a grid of axes, and between its columns and its rows."""

    left: float
    right: float
    above: float
    below: float
    across: float = 0
    down: float = 0


class Canvas(Figure):
    """A figure that a notebook shows without pyplot."""

    def grid(self, rows: int, columns: int, margins: Margins, count: int | None = None) -> list[Axes]:
        """The first `count` axes, row by row. A layout engine would take as long as the drawing."""
        size = self.get_size_inches()
        width = (size[0] - margins.left - margins.right - (columns - 1) * margins.across) / columns
        height = (size[1] - margins.above - margins.below - (rows - 1) * margins.down) / rows
        axes = []
        for row, column in islice(product(range(rows), range(columns)), count):
            left = margins.left + column * (width + margins.across)
            bottom = margins.below + (rows - 1 - row) * (height + margins.down)
            axes.append(self.add_axes(tuple(np.array([left, bottom, width, height]) / np.tile(size, 2))))
        return axes

    def pixels(self) -> np.ndarray:
        """RGBA bytes, (height, width, 4). Saving would lay the figure out in a pass of its own first."""
        canvas = FigureCanvasAgg(self)
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())

    def encode(self, format: str) -> bytes:
        data = BytesIO()
        self.savefig(data, format=format, dpi=DPI)
        return data.getvalue()

    def _repr_png_(self) -> bytes:
        return self.encode("png")


def styled[**Arguments, Drawn](draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Apply `SETTINGS` while a figure is built, and leave the user's own as they are."""

    @wraps(draw)
    def with_settings(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Drawn:
        with rc_context(SETTINGS):
            return draw(*arguments, **keywords)

    return with_settings


def clone_colours(sample: Sample) -> dict[str, str]:
    """By clone name, and the same after curation. The empty name is that of cells without a clone."""
    ranks = sample.uns.get("curation", {}).get("ranks", range(len(sample.clones)))
    colours = (CLONE_COLOURS[rank % len(CLONE_COLOURS)] for rank in ranks)
    return dict(zip(sample.clones, colours, strict=True)) | {"": MUTED}


def copy_colours(copies: np.ndarray) -> np.ndarray:
    """RGB bytes, (..., 3), blended between the colours of `COPY_KEY`. White where negative or NaN."""
    shades = 8  # between neighbouring integers
    anchors = to_rgba_array(list(COPY_KEY.values()))[:, :3] * 255
    levels = np.arange(max(COPY_KEY) * shades + 1) / shades
    palette = np.column_stack([np.interp(levels, list(COPY_KEY), channel) for channel in anchors.T])
    index = np.where(copies >= 0, np.rint(np.minimum(copies, max(COPY_KEY)) * shades), -1).astype(int)
    return np.vstack([palette.round(), [255] * 3]).astype(np.uint8).take(index, axis=0)


# These are indexed by copy number, and the last also stands for any higher one.
STATE_COLOURS = tuple(to_hex(colour / 255) for colour in copy_colours(np.arange(max(COPY_KEY) + 1)))


def as_bytes(colours: Any) -> np.ndarray:
    """Any colours that matplotlib knows as RGB bytes, (colours, 3)."""
    return (to_rgba_array(colours)[:, :3] * 255).round().astype(np.uint8)


def fill_steps(ax: Axes, values: np.ndarray, edges: np.ndarray, colour: str, **more: Any) -> None:
    """Like `Axes.stairs`, which would visit every corner in Python to find limits that the caller sets."""
    ax.add_artist(StepPatch(values, edges, fill=True, color=colour, linewidth=0, **more))


def add_legend(figure: Figure | SubFigure, colours: Mapping[str, str], **placement: Any) -> None:
    dots = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in colours.values()]
    figure.legend(dots, list(colours), handletextpad=0.1, columnspacing=1.0, **placement)


def add_depth_key(figure: Figure, dots: ScalarMappable, ticks: np.ndarray, **more: Any) -> None:
    """A colour bar of fragments, in the figure's last inch on the right."""
    width, height = figure.get_size_inches()
    share = min(2.2 / height, 0.7)
    ax = figure.add_axes((1 - 0.88 / width, (1 - share) / 2, 0.13 / width, share))
    labels = FixedFormatter([short_number(tick) for tick in ticks])
    figure.colorbar(dots, cax=ax, label="Fragments", ticks=ticks, format=labels, **more).minorticks_off()


@styled
def add_title(figure: Canvas, title: str) -> Canvas:
    """Put a title in a new margin above a finished figure."""
    width, height = figure.get_size_inches()
    taller = height + TITLE_INCHES
    for ax in figure.axes:
        left, bottom, across, up = ax.get_position(original=True).bounds
        ax.set_position((left, bottom * height / taller, across, up * height / taller))
    figure.set_size_inches(width, taller)
    figure.suptitle(title, x=0.08 / width, y=1 - 0.08 / taller, ha="left", size=11, weight="bold")
    return figure


def dot_size(dots: int) -> float:
    """In points: the more dots, the smaller."""
    return float(np.clip(60 / np.sqrt(dots + 1), 2, 3.5))


def short_number(value: float, _position: object = None) -> str:
    """A tick label such as `250k`."""
    for suffix, size in (("M", 1e6), ("k", 1e3)):
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.3g}"
