"""What one sample brings to a cohort."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from karyoflow.genome.bins import changes
from karyoflow.readout.changes import clone_directions, in_all_cells, read_pieces
from karyoflow.readout.cohort.drivers import driver_changes
from karyoflow.readout.rates import error_rates
from karyoflow.readout.sample import PASSED, Sample

SIGNS = {"gain": 1, "loss": -1}
# For each sign: the share of the cells that have it, whether any clone has it, and `in_all_cells`.
MEASURES = ("cells", "clone", "in_all_cells")
TRACKS = [f"{kind}_{measure}" for kind in SIGNS for measure in MEASURES]


@dataclass(frozen=True)
class Landscape:
    """A sample's gains and losses along its genome."""

    assembly: str
    lengths: dict[str, int]  # as far as there are bins, by the name that all spellings of a contig share
    stretches: pd.DataFrame  # `chr` by that name, `start`, `end` and `TRACKS`, wherever there are calls

    @classmethod
    def of(cls, sample: Sample) -> Self:
        bins, names = sample.bins, np.array(list(map(sample.bins.chromosome, sample.chromosomes)))
        directions, shares = clone_directions(sample), _cell_shares(sample)
        tracks = []
        for sign in SIGNS.values():
            tracks += [
                shares[sign],
                (directions == sign).any(axis=0),
                in_all_cells(sample, directions == sign),
            ]
        # A woman has no Y to gain or lose.
        is_known = (sample.called_bp > 0) & (sample.var["normal_state"].to_numpy() > 0)
        follows_gap = bins.start != np.roll(bins.end, 1) + 1
        first = changes(np.vstack([is_known, *tracks]), bins.opens_contig | follows_gap)
        last = np.append(first[1:], len(bins)) - 1
        places = {"chr": names[bins.contig[first]], "start": bins.start[first], "end": bins.end[last]}
        values = {name: track[first].astype(float) for name, track in zip(TRACKS, tracks, strict=True)}
        ends = [int(bins.end[rows][-1]) for rows in bins.rows.values()]
        lengths = dict(zip(names.tolist(), ends, strict=True))
        return cls(bins.assembly, lengths, pd.DataFrame(places | values)[is_known[first]])


@dataclass(frozen=True)
class Member:
    landscape: Landscape
    drivers: pd.DataFrame
    rates: pd.DataFrame

    @classmethod
    def of(cls, sample: Sample) -> Self:
        return cls(Landscape.of(sample), driver_changes(sample), error_rates(sample))


def _cell_shares(sample: Sample) -> dict[int, np.ndarray]:
    """By sign, the share of the cells that passed QC which have that change in each bin."""
    steps = {sign: np.zeros(len(sample.var), int) for sign in SIGNS.values()}
    for pieces in read_pieces(sample):
        directions = pieces.against_normal()
        for sign, step in steps.items():
            step[pieces.first] += np.diff((directions == sign).sum(axis=0), prepend=0)
    return {sign: step.cumsum() / max((sample.fate == PASSED).sum(), 1) for sign, step in steps.items()}
