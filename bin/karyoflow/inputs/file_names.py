"""Naming cells after their files."""

import posixpath
import re
from collections import Counter

FILE_SUFFIXES = re.compile(
    r"(\.(bam|cram|h5ad|csv|tsv|txt|tab|bed|xlsx|xls|ods|gz|bgz|bz2|xz|zst))+$", re.IGNORECASE
)


def file_stem(path: str) -> str:
    """A file's name without the suffixes of its format and its compression."""
    return FILE_SUFFIXES.sub("", posixpath.basename(path))


def names_from_path(path: str, given: str = "") -> list[str]:
    """Ever longer names for a file's cell: the `given` one or the file's, then that after its folders."""
    *folders, stem = posixpath.splitext(path)[0].lstrip("/").split("/")
    name = given or stem
    return [name, *("_".join([*folders[-n:], name]) for n in range(1, len(folders) + 1)), path]


def distinct_names(choices: list[list[str]]) -> list[str]:
    """For each cell, the first of its choices that no other cell has, or else its last."""
    remaining = [list(names) for names in choices]
    while True:
        times = Counter(names[0] for names in remaining)
        clashing = [names for names in remaining if times[names[0]] > 1 and len(names) > 1]
        if not clashing:
            return [names[0] for names in remaining]
        for names in clashing:
            del names[0]
