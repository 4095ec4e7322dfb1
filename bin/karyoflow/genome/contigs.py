"""Contig names: matching their spellings, and telling chromosomes from the rest of an assembly."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping

from karyoflow.errors import InputError

PREFIX = re.compile(r"^(CHROMOSOME|CHROM|CHR)_?0*(?=.)")
CHROMOSOME = re.compile(r"(\d{1,3})([A-Z]?)|[IVX]+|[XYZW]\d?")  # 7, 2L, 3B, XIV, Y
NAMED_SHARE = 0.5  # Names are trusted when the contigs named like chromosomes hold half of the genome.
SHORTEST_SHARE = 0.03  # Fly chromosome 4 has 4% of the longest contig's length, a human alt 2%.


def bare(name: str) -> str:
    """The name that all spellings of a contig share: `chrX`, `ChrX` and `x` give `X`."""
    stem = PREFIX.sub("", name.upper())
    return "M" if stem == "MT" else stem


def short_name(name: str) -> str:
    """A contig's name without its prefix, for a label."""
    return name[len(name) - len(PREFIX.sub("", name.upper())) :]


def match_contigs(
    names: Iterable[str], onto: Iterable[str], key: Callable[[str], str] = bare
) -> dict[str, str]:
    """Each of `names` that has a spelling in `onto`, with that spelling. Equal names take precedence.

    Two names are spellings of one contig if `key` makes them equal. An assembly's also knows accessions.
    """
    given, known = set(names), set(onto)
    spare = {key(name): name for name in sorted(known - given)}
    matches = {name: name for name in given & known}
    for name in sorted(given - known):
        if key(name) in spare:
            matches[name] = spare.pop(key(name))
    return matches


def primary_contigs(lengths: Mapping[str, int]) -> list[str]:
    """The chromosomes of an assembly, in its order, without organelles, scaffolds, alts and decoys."""
    named = [name for name in lengths if CHROMOSOME.fullmatch(bare(name))]
    if sum(lengths[name] for name in named) >= NAMED_SHARE * sum(lengths.values()):
        return named
    shortest = SHORTEST_SHARE * max(lengths.values())
    return [name for name, length in lengths.items() if length >= shortest and bare(name) != "M"]


def chosen_contigs(
    choice: str,
    available: Collection[str],
    source: object,
    key: Callable[[str], str] = bare,
    option: str = "--contigs",
) -> list[str]:
    """The contigs that an option names, in its order and as `source` spells them."""
    wanted = list(dict.fromkeys(choice.replace(",", " ").split()))
    matches = match_contigs(wanted, available, key)
    unknown = [name for name in wanted if name not in matches]
    if unknown or not wanted:
        raise InputError(f"{option}: {source} has no contig {some(unknown)}. It has {some(available)}.")
    return [matches[name] for name in wanted]


def genome_order(names: Collection[str]) -> list[str]:
    """Numbered chromosomes by number, then the other contigs by name."""

    def rank(name: str) -> tuple[float, str]:
        found = CHROMOSOME.fullmatch(bare(name))
        return int(found[1]) if found and found[1] else float("inf"), bare(name)

    return sorted(names, key=rank)


def some(names: Collection[object], shown: int = 4) -> str:
    """The first few of `names`, for a message."""
    listed = ", ".join(repr(str(name)) for name, _ in zip(names, range(shown), strict=False))
    return f"{listed} and {len(names) - shown:,} more" if len(names) > shown else listed or "none"
