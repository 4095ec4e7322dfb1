"""Counts as dots and calls as a line, along the genome or a region."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.gridspec import SubplotSpec
from matplotlib.ticker import MaxNLocator

from karyoflow.plots.axis import VISIBLE, GenomeAxis
from karyoflow.plots.fractions import draw_fractions
from karyoflow.plots.style import DPI, FAINT, INK, WIDTH, Canvas, clone_colours, dot_size, styled
from karyoflow.readout.evidence import Profile, read_alleles
from karyoflow.readout.sample import Sample
from karyoflow.readout.windows import ratio

MAX_DOTS = 4000
MIN_DOTS = 150  # A close-up keeps every bin, however few its fragments.
DOT_FRAGMENTS = 100  # Counting noise is then 10%.
SHOWN_SHARE = 0.99  # Calls above this quantile are flagged, so that they do not flatten the rest.
GENOME_CEILING = 2  # The axis ends at this multiple of the highest ploidy at most.
ROW_INCHES = 1.45
FRACTION_HEIGHT = 0.6  # Allele fractions take this share of the height that copies take.


@styled
def profile_figure(sample: Sample, axis: GenomeAxis, profiles: Sequence[Profile]) -> Canvas:
    height = ROW_INCHES * row_scale(sample) * len(profiles) + 0.4
    figure = Canvas((WIDTH, height), dpi=DPI)
    margins = {"left": 0.05, "right": 0.99, "bottom": 0.45 / height, "top": 1 - 0.25 / height}
    rows = figure.add_gridspec(len(profiles), 1, hspace=0.45 / row_scale(sample), **margins)
    panels = draw_profiles([rows[row] for row in range(len(profiles))], sample, axis, profiles)
    for axes in panels:
        for ax in axes:
            axis.decorate(
                ax, "#c9ccd1", labels=ax is axes[-1] and (axis.region is None or axes is panels[-1])
            )
    return figure


def row_scale(sample: Sample) -> float:
    """How much higher a profile is with its allele fractions."""
    return 1 + FRACTION_HEIGHT * sample.has_alleles


def draw_profiles(
    places: Sequence[SubplotSpec], sample: Sample, axis: GenomeAxis, profiles: Sequence[Profile]
) -> list[list[Axes]]:
    """One profile in each of `places`. Returns the axes of each: copies, and any allele fractions."""
    heights = [1, FRACTION_HEIGHT] if sample.has_alleles else [1]
    panels = [
        list(
            place.subgridspec(len(heights), 1, height_ratios=heights, hspace=0.1).subplots(squeeze=False)[
                :, 0
            ]
        )
        for place in places
    ]
    _draw_copies([axes[0] for axes in panels], sample, axis, profiles)
    if sample.has_alleles:
        for axes, profile, alleles in zip(
            panels, profiles, read_alleles(sample, profiles, axis.span), strict=True
        ):
            draw_fractions(axes[1], axis, alleles, clone_colours(sample)[profile.clone])
    return panels


def _draw_copies(axes: list[Axes], sample: Sample, axis: GenomeAxis, profiles: Sequence[Profile]) -> None:
    """All on one scale."""
    dots = [_dots(axis, profile) for profile in profiles]
    levels = [
        profile.state if profile.state.max() >= 0 else y
        for profile, (_, y) in zip(profiles, dots, strict=True)
    ]
    highest = max([3, *(np.quantile(np.nan_to_num(level), SHOWN_SHARE) for level in levels if len(level))])
    if axis.region is None:
        highest = min(highest, GENOME_CEILING * sample.ploidy.max())
    top = 1.15 * highest + 1.2
    for ax, profile, (x, y) in zip(axes, profiles, dots, strict=True):
        colour, size = clone_colours(sample)[profile.clone], dot_size(len(x))
        ax.plot(x, y, "o", markersize=size, markeredgewidth=0, color=colour, alpha=0.6)
        _draw_calls(ax, axis, profile.state, top)
        ax.set_title(profile.label, color=colour, fontweight="bold", fontsize=9, pad=3)
        ax.set_ylabel("Copies", fontsize=8)
        ax.set(ylim=(-0.06 * top, top), axisbelow=True)
        ax.yaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        ax.grid(axis="y", color=FAINT, linewidth=0.5)


def _dots(axis: GenomeAxis, profile: Profile) -> tuple[np.ndarray, np.ndarray]:
    """Positions and measured copy numbers, in windows as fine as the depth allows."""
    grid = axis.grid(np.clip(profile.counts.sum() / DOT_FRAGMENTS, MIN_DOTS, MAX_DOTS))
    measured = ratio(grid.sum(profile.counts), grid.sum(profile.per_copy))
    return np.mean(axis.edges(grid.table), axis=0), measured


def _draw_calls(ax: Axes, axis: GenomeAxis, state: np.ndarray, top: float) -> None:
    """Every run of calls. One too short to see is a dot, one too high a flag."""
    (copies, left, right), visible = axis.runs(state), VISIBLE * axis.length
    centres, short = (left + right) / 2, right - left < visible
    ax.hlines(copies, left, right, color=INK, linewidth=0.8, zorder=3)
    ax.plot(centres[short], copies[short], "o", color=INK, markersize=2, markeredgewidth=0, zorder=3)
    flagged: list[float] = []
    for run in sorted(np.flatnonzero(copies > top), key=lambda run: -copies[run]):
        if all(abs(centres[run] - other) > axis.length / 40 for other in flagged):
            ax.plot(centres[run], 0.95 * top, "^", color=INK, markersize=3.5, clip_on=False)
            ax.text(centres[run] + 2.5 * visible, 0.95 * top, f"{copies[run]:.0f}", va="center", size=6.5)
            flagged.append(centres[run])
