"""The chromosome arms of a sample, and which of them its bins measure."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from karyoflow.genome.assemblies import load_assembly
from karyoflow.readout.names import bands_of
from karyoflow.readout.sample import Sample

MIN_CALLED_SHARE = 1 / 3  # Less of an arm does not speak for it. Ordinary masks leave about half of Y.


def chromosome_arms(sample: Sample) -> pd.DataFrame:
    """`arm`, `chr`, `start` and `end` of each arm in genome order, and what is known of it.

    - `first` and `stop` are its bins.
    - `is_measured` says that enough of it is called.
    - `is_scored` says that errors are counted on it. That takes a chromosome which the normal genome has and
      whose arms are all measured, or an arm's error could not be told from the chromosome's.
    """
    rows = [arm for contig in sample.chromosomes for arm in _arms_of(sample, contig)]
    arms = pd.DataFrame(rows, columns=["arm", "chr", "start", "end", "readable_bp"])
    arms["first"], arms["stop"] = np.transpose([_bins_of(sample, *row[1:4]) for row in rows])
    spans = list(map(slice, arms["first"], arms["stop"], strict=True))
    called_bp = np.array([sample.called_bp[span].sum() for span in spans])
    arms["is_measured"] = (called_bp > 0) & (called_bp >= MIN_CALLED_SHARE * arms.pop("readable_bp"))
    is_present = np.array([sample.var["normal_state"].to_numpy()[span].any() for span in spans])
    arms["is_scored"] = (arms["is_measured"] & is_present).groupby(arms["chr"]).transform("all")
    return arms


def _arms_of(sample: Sample, contig: str) -> Iterator[tuple[str, str, int, int, int]]:
    """Each with its bases outside heterochromatin.

    An acrocentric chromosome has only its long arm. Y, whose arms are too short to measure apart, is taken
    whole, and so is a contig whose centromere is not known.
    """
    bins, bands = sample.bins, bands_of(sample, contig)
    if bands is None:
        known_length = load_assembly(bins.assembly).length(contig) if bins.assembly else 0
        length = known_length or int(bins.end[bins.rows[contig]][-1])
        yield contig, contig, 1, length, length
        return
    readable_bp = (bands.end - bands.start + 1) * ~bands.is_repeat
    for arm in [""] if bands.chromosome == "Y" else ["q"] if bands.is_acrocentric else ["p", "q"]:
        inside = np.char.startswith(bands.names, arm)
        start, end = bands.start[inside][0], bands.end[inside][-1]
        yield bands.chromosome + arm, contig, start, end, readable_bp[inside].sum()


def _bins_of(sample: Sample, contig: str, start: int, end: int) -> np.ndarray:
    """The first and the stop of the bins that start within a stretch."""
    rows = sample.bins.rows[contig]
    return rows.start + sample.bins.start[rows].searchsorted([start, end + 1])
