"""Telling reads that are not aligned yet, so that the message can say what to do with them."""

import re
from itertools import islice
from pathlib import Path

from karyoflow.inputs.text import open_text

FASTQ_NAME = re.compile(r"\.(fastq|fq)(\.(gz|bgz|bz2|xz|zst|ora))?$", re.IGNORECASE)
ALIGN_FIRST = (
    "FASTQ reads need aligning first: karyoflow starts from BAM or CRAM files. "
    "The section 'From FASTQ' of docs/recipes.md shows how."
)


def is_fastq_name(name: str) -> bool:
    return FASTQ_NAME.search(name) is not None


def is_about_fastq(path: Path) -> bool:
    """Whether a file holds FASTQ records under any name, or is a sheet of FASTQ files."""
    with open_text(path) as text:
        lines = list(islice(text, 3))
    marks = [line[:1] for line in lines]
    return marks[::2] == ["@", "+"] or any(map(is_fastq_name, re.split(r'[\s,;"]', "".join(lines))))
