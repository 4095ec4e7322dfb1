"""Naming cells after their files."""

import posixpath
from collections import Counter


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
