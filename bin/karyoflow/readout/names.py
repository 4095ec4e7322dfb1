"""Events and genes in a cytogeneticist's words: bands, arms and drivers."""

import numpy as np
import pandas as pd

from karyoflow.genome.assemblies import load_assembly
from karyoflow.genome.bands import Bands, cytobands
from karyoflow.genome.drivers import ONCOGENE, SUPPRESSOR
from karyoflow.readout.regions import Region
from karyoflow.readout.sample import Sample

WHOLE = 0.9  # An event over this share of the called bins covers an arm. Breakpoints blur near centromeres.
SEEN = 0.5  # With bins on less of an arm or a chromosome, nothing is known of the whole.
KIND_NAMES = {"loh": "LOH", "imbalance": "allelic imbalance"}  # The other kinds are shown as they are stored.


def kind_name(kind: str) -> str:
    return KIND_NAMES.get(kind, kind)


def bands_of(sample: Sample, contig: str) -> Bands | None:
    return cytobands(sample.bins.assembly).get(sample.bins.chromosome(contig))


def band_names(sample: Sample, regions: pd.DataFrame) -> list[str]:
    """For each row of `chr`, `start` and `end`; empty where the assembly has no bands."""
    bands = {contig: bands_of(sample, contig) for contig in sample.chromosomes}
    places = zip(regions["chr"].astype(str).map(bands), regions["start"], regions["end"], strict=True)
    return [found.name(start, end) if isinstance(found, Bands) else "" for found, start, end in places]


def driver_names(sample: Sample, events: pd.DataFrame) -> list[str]:
    """The oncogenes in each gain and the suppressors in each loss or LOH, joined by commas."""
    drivers, change = sample.drivers, events["change"].to_numpy(int)
    is_loh = events["kind"].to_numpy(str) == "loh"
    role = np.select([change > 0, (change < 0) | is_loh], [ONCOGENE, SUPPRESSOR], "")
    is_driver = (
        (events["chr"].to_numpy(str)[:, None] == drivers["chr"].to_numpy(str))
        & (events["start"].to_numpy(int)[:, None] <= drivers["end"].to_numpy())
        & (events["end"].to_numpy(int)[:, None] >= drivers["start"].to_numpy())
        & (role[:, None] == drivers["role"].to_numpy(str))
    )
    names = drivers["gene"].to_numpy()
    return [",".join(names[row]) for row in is_driver]


class Chromosome:
    """Names the stretches of one contig."""

    def __init__(self, sample: Sample, contig: str) -> None:
        bins, rows = sample.bins, sample.bins.rows[contig]
        self.contig, self.bands = contig, bands_of(sample, contig)
        self.starts, self.widths = bins.start[rows], bins.width[rows]
        self.called = self.starts[~sample.var["masked"].to_numpy()[rows]]
        length = load_assembly(bins.assembly).length(contig) if bins.assembly else 0
        self.label = f"chr{bins.chromosome(contig)}" if length else contig
        if not length and sample.uns.get("input", {}).get("kind") == "reads":
            length = int(bins.end[rows][-1])  # The bins of reads tile their contigs.
        spans = {arm: self.bands.span(arm) for arm in "pq"} if self.bands else {}
        self.arms = {arm: self.called_within(span) for arm, span in spans.items() if span}
        self.whole = self.called_within((1, length))

    def called_within(self, span: tuple[int, int]) -> np.ndarray:
        """The starts of the called bins of a span, or none if too little of it has bins."""
        start, end = span
        has_bins = self.widths[(self.starts >= start) & (self.starts <= end)].sum() >= SEEN * (end - start)
        return self.called[(self.called >= start) & (self.called <= end) & has_bins]

    def name(self, kind: str, whole: Region, peak: Region) -> str:
        """Such as `chr7 gain`, `8q gain`, `17p LOH` or `12p12.1 amplification`."""

        def share(called: np.ndarray) -> float:
            return float(np.diff(called.searchsorted([whole.start, whole.end + 1]))[0] / max(len(called), 1))

        if self.bands is None:
            place = self.label if share(self.whole) >= WHOLE else coordinates(whole)
            return f"{place} {kind}"
        p, q = share(self.arms["p"]), share(self.arms["q"])
        if q >= WHOLE and (p >= WHOLE or self.bands.is_acrocentric):
            return f"{self.label} {kind}"
        if max(p, q) < WHOLE or (self.bands.is_acrocentric and q < WHOLE):
            return f"{self.bands.name(peak.start, peak.end)} {kind}"
        covered, other = (self.bands.chromosome + arm for arm in ("pq" if p > q else "qp"))
        return f"{covered} {kind}" + (f", with part of {other}" if min(p, q) > 1 - WHOLE else "")


def coordinates(region: Region) -> str:
    return f"{region.chr}:{region.start / 1e6:.1f}-{region.end / 1e6:.1f} Mb"


def event_names(sample: Sample, events: pd.DataFrame) -> list[str]:
    chromosomes = {contig: Chromosome(sample, contig) for contig in set(events["chr"])}
    return [
        chromosomes[event.chr].name(
            kind_name(event.kind),
            Region(event.chr, event.start, event.end),
            Region(event.chr, event.peak_start, event.peak_end),
        )
        for event in events.itertuples()
    ]
