"""Large BAM files whose records resemble a sequencer's in size and in how well they compress."""

import os
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pysam
from synthetic_genome import UNIT_BASES, unit

from karyoflow.reads.bam.bgzf import EOF_BLOCK
from karyoflow.simulate.bam import FIXED_FIELDS, bam_header, bgzf_block

MEGABASES = [
    248,
    242,
    198,
    190,
    181,
    170,
    159,
    145,
    138,
    133,
    135,
    133,
    114,
    107,
    101,
    90,
    83,
    80,
    58,
    64,
    46,
    50,
]
CHROMOSOMES = {f"chr{number}": size * 10**6 for number, size in enumerate(MEGABASES, 1)} | {
    "chrX": 156 * 10**6
}
CONTIGS = CHROMOSOMES | {f"chrUn_{number}": 50_000 for number in range(170)}
READ_BASES, INSERT = 100, 250
TAGS = b"NMC\0MDZ100\0MCZ100M\0ASCdXSC\0RGZlibrary1_lane1\0"
RECORD = np.dtype(
    [
        *FIXED_FIELDS,
        *[("run", "S24"), ("spot", "u1", 12), ("nul", "u1"), ("cigar", "<u4")],
        *[("bases", "u1", READ_BASES // 2), ("qualities", "u1", READ_BASES)],
        *[("tags", f"S{len(TAGS)}"), ("tag", "S3"), ("barcode", "u1", 16), ("suffix", "S3")],
    ]
)
BLOCK_RECORDS = 0xFF00 // RECORD.itemsize
PIECE_RECORDS = 100_000
LINE_BASES = 100
ERROR_RATE = 0.003
SNP_SPACING = 1_500  # This gives the 2 million heterozygous sites of a human.


def header() -> bytes:
    return bgzf_block(bam_header(CONTIGS, "@RG\tID:library1_lane1\tSM:tumour\n"), 6)


def blank_records(rng: np.random.Generator) -> np.ndarray:
    """What does not depend on the alignment: random bases, and qualities in four levels."""
    records = np.zeros(PIECE_RECORDS, RECORD)
    constant = {"size": RECORD.itemsize - 4, "name_bytes": 37, "operations": 1, "length": READ_BASES}
    constant |= {"run": b"A00228:250:H3TVLDSXX:3:2", "cigar": READ_BASES << 4, "tags": TAGS}
    for field, value in (constant | {"tag": b"CBZ", "suffix": b"-1"}).items():
        records[field] = value
    pairs = [first << 4 | second for first in (1, 2, 4, 8) for second in (1, 2, 4, 8)]
    records["bases"] = rng.choice(pairs, records["bases"].shape)
    records["qualities"] = rng.choice([37, 25, 11, 2], records["qualities"].shape, p=[0.85, 0.09, 0.05, 0.01])
    return records


@cache
def snp_positions(contig: int) -> np.ndarray:
    """The 0-based sites of a chromosome, at which every read shows A or G."""
    length = list(CHROMOSOMES.values())[contig]
    return np.unique(np.random.default_rng(contig).integers(length, size=length // SNP_SPACING))


def write_vcf(path: Path) -> None:
    with path.open("w") as file:
        file.write("##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tdonor\n")
        for contig, name in enumerate(CHROMOSOMES):
            file.writelines(
                f"{name}\t{at + 1}\t.\tA\tG\t.\tPASS\t.\tGT\t0|1\n" for at in snp_positions(contig)
            )
    pysam.tabix_index(str(path), preset="vcf", force=True)


def write_genome(path: Path) -> None:
    """An indexed FASTA of the right size, with A at every site."""
    with path.open("w") as file:
        for name, length in CONTIGS.items():
            file.write(f">{name}\n")
            file.writelines(["A" * LINE_BASES + "\n"] * (length // LINE_BASES))
    pysam.faidx(str(path))


@cache
def packed_reads() -> np.ndarray:
    """The packed bases of a read at each position of the genome's unit, (positions, bytes)."""
    codes = np.zeros(256, np.uint8)
    codes[list(b"ACGTacgt")] = [1, 2, 4, 8] * 2
    bases = codes[np.resize(unit(), UNIT_BASES + READ_BASES)]
    return np.lib.stride_tricks.sliding_window_view(bases[:-1] << 4 | bases[1:], READ_BASES - 1)[:, ::2]


def copy_genome(records: np.ndarray, rng: np.random.Generator) -> None:
    """Give the reads the genome's bases, with errors. CRAM stores only the differences."""
    records["bases"] = packed_reads()[records["position"] % UNIT_BASES]
    n_errors = int(ERROR_RATE * READ_BASES * len(records))
    rows, places = rng.integers(len(records), size=n_errors), rng.integers(READ_BASES // 2, size=n_errors)
    records["bases"][rows, places] = records["bases"][rows, places] & 0xF0 | 1 << rng.integers(
        4, size=n_errors
    )


def plant_alleles(records: np.ndarray, sites: np.ndarray, rng: np.random.Generator) -> None:
    first, stop = (sites.searchsorted(records["position"] + offset) for offset in (0, READ_BASES))
    for nth in range((stop - first).max()):
        rows = np.flatnonzero(first + nth < stop)
        byte, is_second = np.divmod(sites[first[rows] + nth] - records["position"][rows], 2)
        shift = np.where(is_second, 0, 4)
        neighbour = records["bases"][rows, byte] & ~(15 << shift)
        records["bases"][rows, byte] = neighbour | rng.choice([1, 4], len(rows)) << shift


def pieces(n_records: int) -> Iterator[tuple[int, int, int, int]]:
    """The contig, start, end and number of records of stretches that cover the genome evenly."""
    for contig, length in enumerate(CHROMOSOMES.values()):
        share = -(-n_records * length // sum(CHROMOSOMES.values()))
        n_pieces = -(-share // (PIECE_RECORDS - 2))
        for piece in range(n_pieces):
            yield contig, piece * length // n_pieces, (piece + 1) * length // n_pieces, -(-share // n_pieces)


def write_bam(
    path: Path,
    n_records: int,
    seed: int,
    *,
    cells: int = 1,
    empty: int = 0,
    paired: bool = True,
    marked: bool = True,
    of_genome: bool = False,
) -> None:
    """A sorted file of at least `n_records`. The `empty` barcodes share a tenth of the reads."""
    rng = np.random.default_rng(seed)
    blank = blank_records(rng)
    barcodes = rng.choice(np.frombuffer(b"ACGT", np.uint8), (cells + empty, 16))
    # A large file would take ten minutes at level 6, and one of the genome's bases only becomes CRAM.
    level = 1 if of_genome or n_records >= 10**7 else 6
    with path.open("wb") as file:
        file.write(header())
        for contig, start, end, size in pieces(n_records):
            n_fragments = -(-size // 2) if paired else size
            left = rng.integers(start, end - INSERT, n_fragments)
            right, reverse = left + INSERT - READ_BASES, rng.random(n_fragments) < 0.5
            position = np.concatenate([left, right]) if paired else left
            flags = np.where(reverse, [[163], [83]], [[99], [147]]).ravel() if paired else 16 * reverse
            order = np.argsort(position)
            fragment = order % n_fragments
            is_empty = rng.random(n_fragments) < 0.1 * bool(empty)
            cell = rng.integers(np.where(is_empty, cells, 0), np.where(is_empty, cells + empty, cells))

            records = blank[: len(order)].copy()
            records["contig"], records["position"] = contig, position[order]
            records["bin"] = 4681 + (position[order] >> 14)
            records["flag"] = flags[order] | 1024 * (rng.random(n_fragments) < 0.15 * marked)[fragment]
            records["mapq"] = rng.choice([60, 0], n_fragments, p=[0.92, 0.08])[fragment]
            records["spot"] = rng.integers(ord("0"), ord("9") + 1, (n_fragments, 12), np.uint8)[fragment]
            records["barcode"] = barcodes[cell[fragment]]
            records["mate_contig"] = contig if paired else -1
            records["mate_position"] = np.concatenate([right, left])[order] if paired else -1
            records["insert"] = np.where(order < n_fragments, INSERT, -INSERT) * paired
            if of_genome:
                copy_genome(records, rng)
            plant_alleles(records, snp_positions(contig), rng)
            for first in range(0, len(records), BLOCK_RECORDS):
                file.write(bgzf_block(records[first : first + BLOCK_RECORDS].tobytes(), level))
        file.write(EOF_BLOCK)


def concatenate(parts: list[Path], path: Path) -> None:
    """One file with the records of all `parts`."""
    start = header()
    with path.open("wb") as file:
        file.write(start)
        for part in parts:
            with part.open("rb") as records:  # in pieces: a child's peak memory starts at its parent's
                records.seek(len(start))
                shutil.copyfileobj(records, file)
            file.seek(-len(EOF_BLOCK), os.SEEK_CUR)
        file.write(EOF_BLOCK)
