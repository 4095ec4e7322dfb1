"""Matching a list of barcodes with a file that spells them otherwise."""

import re
from collections.abc import Collection

LIBRARY_SUFFIX = re.compile(r"-\d+$")  # Cell Ranger appends the number of the droplet run.


def suffix_of(barcode: str) -> str:
    found = LIBRARY_SUFFIX.search(barcode)
    return found[0] if found else ""


def spelt_like(listed: Collection[str], seen: Collection[str]) -> list[str]:
    """The `listed` barcodes with or without a suffix such as -1, as those `seen` in the file have it.

    Many tools drop the suffix, and R turns it into .1. In a file of several runs, a barcode without one may
    be of any run, so nothing is changed there.
    """
    suffixes, own = set(map(suffix_of, seen)), set(map(suffix_of, listed))
    if suffixes == {""} and own == {"-1"}:
        return sorted(barcode.removesuffix("-1") for barcode in listed)
    if len(suffixes) != 1 or suffixes == {""}:
        return sorted(listed)
    (suffix,) = suffixes
    mangled = re.compile(rf"[._]{suffix[1:]}$")
    return sorted({name if suffix_of(name) else mangled.sub("", name) + suffix for name in listed})
