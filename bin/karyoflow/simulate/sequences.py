"""From bins and counts to the files of a sequencing run: a genome and alignments."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pysam
from numpy.lib.stride_tricks import sliding_window_view

from karyoflow.genome.bins import Bins
from karyoflow.simulate.bam import write_bam
from karyoflow.simulate.snps import Donor

LINE_BASES = 100
READ_BASES = 75
BASE_QUALITY = 30
DUPLICATE_SHARE = 0.12
LOW_MAPQ_SHARE = 0.05
TRANSITION = np.frombuffer(bytes.maketrans(b"ACGT", b"GTAC"), np.uint8)  # This gives the ALT of a REF base.


@dataclass(frozen=True)
class Haplotypes:
    """A donor's two sequences: the reference with its contigs end to end, and where each departs from it."""

    reference: np.ndarray  # (genome length,) ASCII codes
    alt_places: list[np.ndarray]  # of each haplotype, in order
    contig_starts: np.ndarray  # (contigs,)
    sites: pd.DataFrame  # the donor's, with `ref` and `alt`

    @classmethod
    def of(cls, donor: Donor, reference: np.ndarray) -> Self:
        starts = donor.bins.contig_lengths.cumsum() - donor.bins.contig_lengths
        places = starts[donor.bins.contig[donor.sites["bin"]]] + donor.sites["position"].to_numpy() - 1
        ref, alt = reference[places], TRANSITION[reference[places]]
        sites = donor.sites.assign(ref=ref.view("S1").astype(str), alt=alt.view("S1").astype(str))
        return cls(reference, [np.unique(places[has_alt]) for has_alt in donor.has_alt], starts, sites)

    def read(self, reads: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
        """ASCII bases, with errors, of each row of `haplotype`, `contig` and 0-based `position`."""
        first = self.contig_starts[reads["contig"]] + reads["position"].to_numpy()
        bases = sliding_window_view(self.reference, READ_BASES)[first]
        for haplotype, places in enumerate(self.alt_places):
            rows = np.flatnonzero(reads["haplotype"] == haplotype)
            site, stop = places.searchsorted([first[rows], first[rows] + READ_BASES])
            for nth in range((stop - site).max(initial=0)):
                row, place = rows[site + nth < stop], places[(site + nth)[site + nth < stop]]
                bases[row, place - first[row]] = TRANSITION[self.reference[place]]
        errors = rng.integers(bases.size, size=rng.poisson(bases.size * 10 ** (-BASE_QUALITY / 10)))
        bases.flat[errors] = TRANSITION[bases.flat[errors]]
        return bases


def write_genome(path: Path, bins: Bins, rng: np.random.Generator) -> np.ndarray:
    """Write an indexed FASTA with the `gc` of each bin, and N where that is NaN. Return its bases end to end.

    Bin widths must be multiples of `LINE_BASES`.
    """
    alphabet, bases = np.frombuffer(b"ATGC", np.uint8), bytearray()
    with path.open("wb") as fasta:
        for contig, start, width, gc in zip(bins.contig, bins.start, bins.width, bins.gc, strict=True):
            if start == 1:
                fasta.write(f">{bins.names[contig]}\n".encode())
            lines = np.full((width // LINE_BASES, LINE_BASES + 1), ord("N"), np.uint8)
            if not np.isnan(gc):
                draws = rng.integers(256, size=lines.shape, dtype=np.uint8)
                lines = alphabet.take((draws < round(256 * gc)) * np.uint8(2) + (draws & 1))
            lines[:, -1] = ord("\n")
            fasta.write(lines.tobytes())
            bases += lines[:, :-1].tobytes()
    pysam.faidx(str(path))
    return np.frombuffer(bases, np.uint8)


def write_alignments(
    path: Path,
    bins: Bins,
    counts: np.ndarray,
    haplotypes: Haplotypes,
    share_b: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Write one cell's sorted, indexed BAM, in which exactly `counts`, (bins,), pass the counting rule.

    Marked duplicates and reads of low mapping quality come on top. `share_b`, (bins,), is the chance that a
    read comes from the second haplotype.
    """
    lengths = dict(zip(bins.rows, bins.contig_lengths.tolist(), strict=True))
    good = np.repeat(np.arange(len(bins)), counts)
    ambiguous = rng.choice(good, int(LOW_MAPQ_SHARE * len(good)))
    in_bin = np.concatenate([good, ambiguous])
    reads = pd.DataFrame(
        {
            "contig": bins.contig[in_bin],
            "position": rng.integers(bins.start[in_bin] - 1, bins.end[in_bin] - READ_BASES),
            "flag": rng.choice([0, pysam.FREVERSE], len(in_bin)),
            "mapq": np.repeat([60, 0], [len(good), len(ambiguous)]),
            "haplotype": rng.binomial(1, share_b[in_bin]),
        }
    )
    duplicates = reads.sample(frac=DUPLICATE_SHARE, random_state=rng)
    duplicates["flag"] |= int(pysam.FDUP)
    reads = pd.concat([reads, duplicates]).sort_values(["contig", "position"])

    write_bam(path, lengths, reads, haplotypes.read(reads, rng), BASE_QUALITY)
