"""The share of haplotype A in the reads as dots, and in the calls as a line."""

import numpy as np
from matplotlib.axes import Axes

from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.style import ALLELE_COLOURS, FAINT, INK, dot_size
from karyoflow.readout.alleles import Balance, balance
from karyoflow.readout.evidence import AlleleProfile
from karyoflow.readout.windows import ratio

DOT_READS = 60  # Counting noise is then 0.065, which keeps a half and two thirds apart.
MIN_DOTS, MAX_DOTS = 12, 2000
MIN_DOT_READS = 5  # Fewer show only one haplotype too often by chance.


def draw_fractions(ax: Axes, axis: GenomeAxis, profile: AlleleProfile, colour: str) -> None:
    """LOH is shaded in the colour of the haplotype that is kept."""
    grid = axis.grid(np.clip(profile.reads.sum() / DOT_READS, MIN_DOTS, MAX_DOTS))
    a, b = grid.sum(profile.reads)
    is_shown = a + b >= MIN_DOT_READS
    x = np.mean(axis.edges(grid.table), axis=0)[is_shown]
    ax.plot(x, a[is_shown] / (a + b)[is_shown], "o", ms=dot_size(len(x)), mew=0, color=colour, alpha=0.6)

    calls = balance(profile.state, profile.haplotype_a, axis.sample.var["normal_state"].to_numpy()[axis.span])
    has_share = (calls >= 0) & (calls != Balance.NEITHER)
    shares = np.where(has_share, ratio(profile.haplotype_a, profile.state), -1)
    ax.hlines(*axis.runs(shares), color=INK, linewidth=0.8, zorder=3)
    kinds, left, right = axis.runs(calls)
    for kept in (Balance.ONLY_A, Balance.ONLY_B):
        spans = np.column_stack([left, right - left])[kinds == kept].tolist()
        ax.broken_barh(spans, (-1, 3), color=ALLELE_COLOURS[kept], alpha=0.18, linewidth=0, zorder=0.2)
    ax.set_yticks([0, 0.5, 1], ["0", "0.5", "1"])
    ax.set_ylabel("Share of A", fontsize=7)
    ax.set(ylim=(-0.12, 1.12), axisbelow=True)
    ax.grid(axis="y", color=FAINT, linewidth=0.5)
