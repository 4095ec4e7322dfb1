"""Small alignment files written with pysam, the plain loop that counts them, and the steps up to assemble."""

import tempfile
from collections import Counter, namedtuple
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from karyoflow.options import Options
from karyoflow.stages.assemble import assemble
from karyoflow.stages.bins import bins
from karyoflow.stages.count import count
from karyoflow.stages.plan import plan
from karyoflow.stages.snps import snps
from karyoflow.store.alleles import AlleleCounts
from karyoflow.store.parts import Parts

CONTIGS = {"chr1": 30_500, "chr2": 20_000, "chrM": 900, "chrX": 9_001, "chrUn_1": 1_500}
BINNED = ("chr1", "chr2", "chrX")
BIN_SIZE = 1_000

Read = namedtuple("Read", "contig position flag mapq cigar barcode insert", defaults=(0, 60, "50M", None, 0))


def random_reads(n, seed, barcode=None, marks=True):
    """Reads of every fate, some of them sharing a position."""
    rng = np.random.default_rng(seed)
    flags = [0, 0, 0, 16, 16, 99, 83, 147, 4, 256, 2048, 512, *[1024] * marks]
    reads = []
    for contig in rng.choice(list(CONTIGS), n, p=[0.45, 0.3, 0.05, 0.15, 0.05]).tolist():
        position = 10 * int(rng.integers(CONTIGS[contig] // 10))
        flag, mapq = int(rng.choice(flags)), int(rng.choice([60, 60, 60, 60, 20, 19]))
        cigar, insert = str(rng.choice(["50M", "10S40M", "30M"])), {99: 90, 83: -90}.get(flag, 0)
        reads.append(Read(contig, position, flag, mapq, cigar, barcode, insert))
    return reads


def write_reads(path, reads, contigs=CONTIGS, *, sort=True, index=False, comments=()):
    """A BAM or, by its suffix, a CRAM that needs no reference."""
    path.parent.mkdir(parents=True, exist_ok=True)
    header = {"SQ": [{"SN": name, "LN": length} for name, length in contigs.items()], "CO": list(comments)}
    places = {name: place for place, name in enumerate([*contigs, None])}
    if sort:
        reads = sorted(reads, key=lambda read: (places[read.contig], read.position))
    mode, settings = ("wc", ["no_ref=1"]) if path.suffix == ".cram" else ("wb", [])
    with pysam.AlignmentFile(str(path), mode, header=header, format_options=settings) as file:
        for number, read in enumerate(reads):
            record = pysam.AlignedSegment(file.header)
            record.query_name, record.reference_name, record.cigarstring = (
                f"r{number}",
                read.contig,
                read.cigar,
            )
            record.reference_start, record.flag, record.mapping_quality = read.position, read.flag, read.mapq
            record.query_sequence = "A" * record.infer_query_length()
            if read.insert and read.flag & 1 and read.contig:
                mate = read.position + read.insert - (50 if read.insert > 0 else -50)
                record.next_reference_name, record.next_reference_start = read.contig, max(mate, 0)
                record.template_length = read.insert
            decoys = [("XA", "CBZdecoy"), ("XB", [67, 66, 90, 300]), ("XC", 1.5), ("NM", 70_000)]
            record.set_tags(decoys[: number % 5] + [("CB", read.barcode)] * bool(read.barcode))
            file.write(record)
    if index:
        pysam.index(*["-c"] * (index == "csi"), str(path))
    return path


def plain_count(paths, *, barcoded=False, deduplicate=True, binned=BINNED):
    """Fragments by (cell, bin name) and reads by (cell, fate), with the cell "" for files of one cell."""
    kept, fates, unmarked = [], Counter(), {}
    for path in paths:
        with pysam.AlignmentFile(str(path)) as file:
            records, lengths = list(file), dict(zip(file.references, file.lengths, strict=True))
        is_marked = not deduplicate or any(record.is_duplicate for record in records)
        for record in records:
            cell = dict(record.tags).get("CB") if barcoded else ""
            contig, position = record.reference_name, record.reference_start
            fate = fate_of(record, contig in binned and position < lengths[contig])
            fates[cell, fate] += 1
            if fate != "counted":
                continue
            start = position // BIN_SIZE * BIN_SIZE
            fragment = cell, f"{contig}:{start + 1}-{min(start + BIN_SIZE, lengths[contig])}"
            if is_marked:
                kept.append(fragment)
            else:
                key = cell, contig, five_prime_end(record), record.is_reverse
                unmarked.setdefault(key, []).append((start, *pair_of(record), fragment))

    def leftmost(groups):
        for key, copies in groups.items():
            fates[key[0], "counted"] -= len(copies) - 1
            fates[key[0], "duplicate"] += len(copies) - 1
            yield key, min(copies)

    pairs = {}
    for key, (start, left, size, fragment) in leftmost(unmarked):
        pairs.setdefault((*key[:2], left, size) if size else (*key, "single"), []).append((start, fragment))
    kept += [fragment for _, (_, fragment) in leftmost(pairs)]
    return Counter(kept), +fates


def fate_of(record, on_bins):
    fates = {
        "unmapped": record.is_unmapped,
        "secondary": record.is_secondary or record.is_supplementary,
        "qc_failed": record.is_qcfail,
        "low_mapq": record.mapping_quality < 20,
        "duplicate": record.is_duplicate,
        "second_mate": record.is_read2,
        "off_bins": not on_bins,
    }
    return next((fate for fate, applies in fates.items() if applies), "counted")


def pair_of(record):
    if record.is_paired and record.next_reference_id == record.reference_id:
        left, right = sorted([record.reference_start, record.next_reference_start])
        return left, right - left + 1
    return 0, 0


def five_prime_end(record):
    operations = record.cigartuples[::-1] if record.is_reverse else record.cigartuples
    clipped = 0
    for kind, length in operations:
        if kind not in (pysam.CSOFT_CLIP, pysam.CHARD_CLIP):
            break
        clipped += length
    return record.reference_end - 1 + clipped if record.is_reverse else record.reference_start - clipped


def write_gc(path, contigs=CONTIGS):
    sections = (
        f"fixedStep chrom={name} start=1 step=500 span=500\n" + "0.4\n" * -(-length // 500)
        for name, length in contigs.items()
    )
    path.write_text("".join(sections))
    return path


@dataclass
class Assembled:
    counts: pd.DataFrame  # cells x bins
    obs: pd.DataFrame
    var: pd.DataFrame
    about: dict
    alleles: AlleleCounts | None


def assembled(source, folder, **settings):
    """Take an input through plan, bins, count and assemble, and return its samples by name."""
    work = Path(tempfile.mkdtemp(dir=folder))
    if not {"gc", "fasta", "bins"} & settings.keys():
        settings["gc"] = write_gc(work / "gc.wig")
    options = Options(**{"bin_size": BIN_SIZE, "threads": 1} | settings)
    planned = plan(source, work / "plan.json", options)
    if planned["header"]:
        bins(Path(planned["header"]), work / "bins.npz", options)
    sites = {}
    for sample in planned["samples"]:
        if sample["batches"] and (vcf := sample.get("snps", options.snps)):
            sites[sample["name"]] = work / f"{sample['id']}.sites.npz"
            snps(Path(vcf), work / "bins.npz", sites[sample["name"]], options)
    for batch in planned["batches"]:
        count(
            batch, work / "bins.npz", work / f"{batch['id']}.npz", options, sites=sites.get(batch["sample"])
        )
    samples = {}
    for sample in planned["samples"]:
        counts = [work / f"{batch}.npz" for batch in reversed(sample["batches"])]
        genome = work / "bins.npz" if counts else None
        assemble(sample, genome, counts, work / "part.h5", options, sites=sites.get(sample["name"]))
        samples[sample["name"]] = read_part(work / "part.h5")
    return samples


def read_part(path):
    with Parts(path) as part:
        matrix = pd.DataFrame(part.X[:], part.obs.index, part.var.index)
        return Assembled(matrix, part.obs, part.var, part.uns["input"], part.allele_counts())


def only_sample(source, folder, **settings):
    (sample,) = assembled(source, folder, **settings).values()
    return sample


def write_sheet(path, *lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
