"""Stretches of the genome, named by coordinates or by gene."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

import numpy as np
import pandas as pd

from karyoflow.errors import InputError
from karyoflow.genome.bands import BAND_RANGE, cytobands
from karyoflow.readout.sample import Sample

UNITS = {"": 1, "k": 1_000, "m": 1_000_000}
POSITION = r"(\d+(?:\.\d+)?)([km]?)b?"
FLANK_BINS = 30  # This many on each side show the level that an event departs from.


@dataclass(frozen=True)
class Region:
    """1-based and inclusive."""

    chr: str
    start: int
    end: int

    @classmethod
    def of(cls, row: pd.Series) -> Self:
        return cls(row["chr"], int(row["start"]), int(row["end"]))

    def __str__(self) -> str:
        return f"{self.chr}:{self.start:,}-{self.end:,}"

    def overlaps(self, table: pd.DataFrame | pd.Series) -> np.ndarray:
        """Which rows of a table with `chr`, `start` and `end` overlap the region, or whether one row does."""
        hit = (table["chr"] == self.chr) & (table["start"] <= self.end) & (table["end"] >= self.start)
        return np.asarray(hit, bool)

    def flanked(self, sample: Sample) -> Self:
        """The region with its surroundings, as far as the chromosome goes."""
        flank = max(self.end - self.start + 1, FLANK_BINS * sample.bin_size)
        whole = whole_chromosome(sample, self.chr)
        return type(self)(self.chr, max(self.start - flank, whole.start), min(self.end + flank, whole.end))


def whole_chromosome(sample: Sample, chromosome: str) -> Region:
    rows = sample.bins.rows[chromosome]
    return Region(chromosome, int(sample.bins.start[rows][0]), int(sample.bins.end[rows][-1]))


def parse_region(sample: Sample, text: str) -> Region:
    """Read `chr8`, `8q24`, `8:127,000,000-129,000,000` or `chr8:127M-129M`."""
    name, colon, positions = text.strip().partition(":")
    chromosome = sample.bins.match([name]).get(name)
    if chromosome is None and (bands := BAND_RANGE.fullmatch(text.strip())):
        return band_region(sample, *bands.group("contig", "first", "last"))
    if chromosome is None:
        raise InputError(f"No chromosome {name!r} in {sample.name}. It has {', '.join(sample.chromosomes)}.")
    whole = whole_chromosome(sample, chromosome)
    if not colon:
        return whole
    match = re.fullmatch(f"{POSITION}-{POSITION}", re.sub(r"[,\s]", "", positions.lower()))
    if not match:
        raise InputError(
            f"Region {text!r}: expected chr8, 8q24, chr8:127,000,000-129,000,000 or chr8:127M-129M."
        )
    if match[4] and not match[2] and 0 < float(match[1]) < UNITS["k"]:
        raise InputError(f"Region {text!r} is ambiguous. Give both ends a unit, as in 127M-129M.")
    start, end = (round(float(match[group]) * UNITS[match[group + 1]]) for group in (1, 3))
    if start > end:
        raise InputError(f"Region {text!r} ends before it starts.")
    region = Region(chromosome, max(start, 1), min(end, whole.end))
    if start > whole.end or not region.overlaps(sample.var).any():
        raise InputError(f"Region {text!r} holds no bin. The chromosome's bins lie in {whole}.")
    return region


def band_region(sample: Sample, contig: str, first: str, last: str | None) -> Region:
    """An arm, a band, or the stretch from one band to another."""
    whole = parse_region(sample, contig)
    bands = cytobands(sample.bins.assembly).get(sample.bins.chromosome(contig))
    if bands is None:
        raise InputError(
            f"{sample.name} has no cytobands, which only hg19, hg38 and hs1 have. Give coordinates, "
            "or run it with --genome if it is one of those."
        )
    edges: list[int] = []
    for band in (first, last or first):
        if (span := bands.span(band)) is None:
            raise InputError(f"No band {contig}{band}. {whole.chr} has {', '.join(bands.names)}.")
        edges += span
    return parse_region(sample, f"{contig}:{min(edges)}-{max(edges)}")


def find_gene(sample: Sample, name: str) -> Region:
    """Where a gene lies, whatever the case of its name. Of several places, the first."""
    sample.require_genes()
    genes = sample.genes[sample.genes["gene"].str.upper() == name.upper()]
    if genes.empty:
        raise InputError(f"No gene {name!r} in {sample.name}.{suggest(name.upper(), sample.genes['gene'])}")
    return Region.of(genes.iloc[0])


def suggest(name: str, known: pd.Series | pd.Index) -> str:
    similar = get_close_matches(name, list(known))
    return f" Similar names: {', '.join(similar)}." if similar else ""


def format_length(bases: float) -> str:
    """Such as `20 kb` or `1.24 Mb`."""
    for unit, size in (("Gb", 1e9), ("Mb", 1e6), ("kb", 1e3)):
        if bases >= 0.9995 * size:
            return f"{bases / size:.3g} {unit}"
    return f"{bases:.0f} bp"
