"""Cytobands and chromosome arms, as places and as names of places."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.contigs import bare

DARKNESS = {"gneg": 0, "gpos25": 0.25, "gpos50": 0.5, "gpos75": 0.75}  # Any other stain is dark.
REPEAT_STAINS = ("acen", "gvar", "stalk")  # Hardly a read maps to centromeres and other heterochromatin.
BAND = r"[pq](?:\d+(?:\.\d+)?)?"
BAND_RANGE = re.compile(
    rf"(?P<contig>\w+?)(?P<first>{BAND})(?:-(?P=contig)?(?P<last>{BAND}))?", re.IGNORECASE
)


@dataclass(frozen=True)
class Bands:
    """One chromosome's bands in order."""

    chromosome: str
    names: np.ndarray  # such as p12.1
    start: np.ndarray
    end: np.ndarray
    darkness: np.ndarray  # under Giemsa, from 0 to 1
    is_repeat: np.ndarray
    is_acrocentric: bool  # Its short arm is all repeats.

    def at(self, positions: np.ndarray) -> np.ndarray:
        """The band that holds each position."""
        return self.end.searchsorted(positions).clip(max=len(self.end) - 1)

    def name(self, start: int, end: int) -> str:
        """Such as `12p12.1` or `8p12-q11.21`."""
        first, last = self.names[self.at(np.array([start, end]))]
        return f"{self.chromosome}{first}" if first == last else f"{self.chromosome}{first}-{last}"

    def span(self, band: str) -> tuple[int, int] | None:
        """The start and end of an arm such as `q`, or of a band such as `q24` with its sub-bands."""
        inside = np.char.startswith(self.names, band.lower())
        return (int(self.start[inside][0]), int(self.end[inside][-1])) if inside.any() else None


@cache
def cytobands(assembly: str) -> dict[str, Bands]:
    """By bare name. Only the human assemblies have any."""
    table = load_assembly(assembly).cytobands if assembly else None
    if table is None:
        return {}
    return {
        bare(contig): Bands(
            bare(contig),
            bands["band"].to_numpy(str),
            bands["start"].to_numpy() + 1,
            bands["end"].to_numpy(),
            bands["stain"].map(DARKNESS).fillna(1).to_numpy(float),
            bands["stain"].isin(REPEAT_STAINS).to_numpy(),
            is_acrocentric=bool((bands["stain"] == "stalk").any()),
        )
        for contig, bands in table.dropna().groupby("chrom")
    }


def lifted(positions: np.ndarray, chromosome: str, source: str, target: str) -> np.ndarray:
    """Positions of one assembly in another, roughly: each keeps its relative place within its band."""
    if source == target or chromosome not in cytobands(source):
        return positions
    here, there = cytobands(source)[chromosome], cytobands(target)[chromosome]
    return np.interp(positions, np.append(0, here.end), np.append(0, there.end))
