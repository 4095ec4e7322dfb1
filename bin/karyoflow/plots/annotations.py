"""Columns of the cell table, as coloured strips beside a heatmap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Self

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure

from karyoflow.plots.style import CLONE_COLOURS, MUTED, add_legend, clone_colours
from karyoflow.readout.ordering import in_order
from karyoflow.readout.sample import Sample

# These are Okabe and Ito's, which colour-blind readers can tell apart.
FEW_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000")
MISSING = "white"
NUMBER_KEYS = 5
LEGEND_CHARACTERS, LINE_INCHES = 130, 0.17  # A line of a legend holds this many, and is this high.


@dataclass(frozen=True)
class Annotation:
    name: str
    rank: np.ndarray  # (cells,) the order of the values, with missing ones last
    colours: np.ndarray  # (cells, 4)
    key: dict[str, str]  # colours by label; empty if there are too many values to list

    @property
    def legend_columns(self) -> int:
        return max(LEGEND_CHARACTERS // (max(map(len, self.key), default=0) + 7), 1)

    @property
    def legend_inches(self) -> float:
        return LINE_INCHES * max(ceil(len(self.key) / self.legend_columns), 1)

    @classmethod
    def of(cls, sample: Sample, column: str) -> Self:
        """Many distinct numbers get a gradient. Anything else gets a colour for each value."""
        values = sample.column(column).astype(object)
        values = values.where(values != "")
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        numbers = numbers.where(np.isfinite(numbers))
        if numbers.nunique() > len(FEW_COLOURS) and (numbers.notna() == values.notna()).all():
            return cls._of_numbers(column, numbers.to_numpy())

        labels = values.map(lambda value: f"{value:.6g}" if isinstance(value, float) else str(value))
        names = in_order(labels[values.notna()])
        palette = FEW_COLOURS if len(names) <= len(FEW_COLOURS) else CLONE_COLOURS
        key = {name: palette[place % len(palette)] for place, name in enumerate(names)}
        if column == "clone" and sample.has_calls:
            key = {name: clone_colours(sample)[name] for name in names}
        rank = np.where(values.notna(), pd.Index(names).get_indexer(labels), len(names))
        colours = to_rgba_array([*key.values(), MISSING])[rank]
        return cls(column, rank, colours, key if len(names) <= len(palette) else {})

    @classmethod
    def _of_numbers(cls, column: str, numbers: np.ndarray) -> Self:
        low, high = np.nanmin(numbers), np.nanmax(numbers)
        gradient = colormaps["viridis"].with_extremes(bad=MISSING)
        shares = np.linspace(0, 1, NUMBER_KEYS)
        key = {
            f"{low + share * (high - low):,.{_decimals(high - low)}f}": to_hex(gradient(share))
            for share in shares
        }
        return cls(column, numbers, gradient((numbers - low) / (high - low)), key)


def draw_legends(figure: Figure, annotations: Sequence[Annotation], left: float) -> None:
    """One below the other at the foot of the figure, from `left` in inches."""
    top = legend_inches(annotations)
    for annotation in annotations:
        write = partial(figure.text, y=top - 0.02, va="top", transform=figure.dpi_scale_trans)
        write(left - 0.06, s=annotation.name, ha="right", size=8)
        if annotation.key:
            placement = {
                "bbox_to_anchor": (left, top),
                "bbox_transform": figure.dpi_scale_trans,
                "loc": "upper left",
            }
            add_legend(
                figure,
                annotation.key,
                ncols=annotation.legend_columns,
                fontsize=7,
                borderaxespad=0,
                **placement,
            )
        else:
            reason = "Too many values for a key" if annotation.rank.any() else "No values"
            write(left, s=reason, size=7, color=MUTED)
        top -= annotation.legend_inches


def legend_inches(annotations: Sequence[Annotation]) -> float:
    """The height that `draw_legends` needs."""
    return sum(annotation.legend_inches for annotation in annotations) + 0.08 * bool(annotations)


def _decimals(extent: float) -> int:
    """Enough for three digits of a range."""
    return max(0, 2 - int(np.floor(np.log10(extent))))
