"""From bins and counts to the files of a sequencing run: a genome and alignments."""

from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from karyoflow.genome.bins import Bins

LINE_BASES = 100
READ_BASES = 50
DUPLICATE_SHARE = 0.12
LOW_MAPQ_SHARE = 0.05


def write_genome(path: Path, bins: Bins, rng: np.random.Generator) -> None:
    """Write an indexed FASTA with the `gc` of each bin, and N where that is NaN.

    Bin widths must be multiples of `LINE_BASES`.
    """
    alphabet = np.frombuffer(b"ATGC", np.uint8)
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
    pysam.faidx(str(path))


def write_alignments(path: Path, bins: Bins, counts: np.ndarray, rng: np.random.Generator) -> None:
    """Write one cell's sorted, indexed BAM, in which exactly `counts`, (bins,), pass the counting rule.

    Marked duplicates and reads of low mapping quality come on top. Reads have no bases.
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
        }
    )
    duplicates = reads.sample(frac=DUPLICATE_SHARE, random_state=rng)
    duplicates["flag"] |= int(pysam.FDUP)
    reads = pd.concat([reads, duplicates]).sort_values(["contig", "position"])

    header = {
        "HD": {"VN": "1.6", "SO": "coordinate"},
        "SQ": [{"SN": chrom, "LN": length} for chrom, length in lengths.items()],
    }
    with pysam.AlignmentFile(str(path), "wb", header=header, format_options=["level=1"]) as bam:
        record = pysam.AlignedSegment(bam.header)
        record.cigarstring = f"{READ_BASES}M"
        for number, read in enumerate(reads.to_numpy().tolist()):
            record.query_name = f"r{number}"
            record.reference_id, record.reference_start, record.flag, record.mapping_quality = read
            bam.write(record)
    pysam.index(str(path))
