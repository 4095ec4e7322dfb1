"""Names of clones, and lists of them in one field. Curation may give a clone any text as its name."""

import csv
from collections.abc import Iterable
from itertools import count, product
from string import ascii_uppercase


def clone_names(n_clones: int) -> list[str]:
    """A, B, ... Z, AA, AB, ..."""
    names = ("".join(letters) for length in count(1) for letters in product(ascii_uppercase, repeat=length))
    return [next(names) for _ in range(n_clones)]


def join_names(names: Iterable[str]) -> str:
    """Such as `A,C`. A name that holds a comma or a quote is quoted as in CSV."""
    return ",".join(
        '"' + name.replace('"', '""') + '"' if "," in name or '"' in name else name for name in names
    )


def split_names(field: str) -> list[str]:
    return next(csv.reader([field]))
