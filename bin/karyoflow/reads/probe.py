"""A look at the first reads of a barcoded file, to learn in a second what counting would show in an hour."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from karyoflow.reads.bam.alignments import open_records
from karyoflow.reads.bam.records import read_records
from karyoflow.reads.barcodes import Barcodes

PROBED_RECORDS = 500_000  # Even one cell among ten thousand has dozens of these.
MIXED_SHARE = 0.25  # If the barcode changes at this share of the reads, the file is not sorted by cell.


@dataclass(frozen=True)
class Probe:
    barcodes: list[str]  # The busiest come first.
    is_telling: bool  # A cell that is not among them has next to no reads in the file.


def probe_barcodes(path: Path, tag: str) -> Probe:
    barcodes, blocks, is_whole = Barcodes(tag), [np.zeros(0, np.int32)], True
    with open_records(path) as (header, runs):
        for records in read_records(runs, len(header.contigs)):
            blocks.append(barcodes.identify(records))
            if sum(map(len, blocks)) >= PROBED_RECORDS:
                is_whole = False
                break
    numbers = np.concatenate(blocks)
    numbers = numbers[numbers > 0]
    is_mixed = np.count_nonzero(np.diff(numbers)) > MIXED_SHARE * max(len(numbers), PROBED_RECORDS / 2)
    text, ends = barcodes.text.tobytes(), barcodes.ends
    by_reads = np.argsort(-np.bincount(numbers, minlength=1)[1:], kind="stable") + 1
    names = [text[ends[number - 1] : ends[number]].decode(errors="replace") for number in by_reads.tolist()]
    return Probe(names, is_whole or bool(is_mixed))
