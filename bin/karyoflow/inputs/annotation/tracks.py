"""Values along the genome: wig, bedGraph and bigWig tracks, and the regions of BED files."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from karyoflow.errors import InputError
from karyoflow.genome.contigs import match_contigs
from karyoflow.inputs.text import open_text
from karyoflow.store.reading import reading

BIGWIG_MAGIC = b"\x26\xfc\x8f\x88"
BIGWIG_WINDOW = 1_000_000  # bases fetched at once; a track may have a value for each
TEXT_BLOCK = 1 << 22  # characters parsed at once
DECLARATION = re.compile(r"\n((?:fixedStep|variableStep|track|browser|#)[^\n]*)")


@dataclass(frozen=True)
class Intervals:
    """Part of one contig's track, 0-based and half-open."""

    contig: str
    start: np.ndarray
    end: np.ndarray
    value: np.ndarray
    contig_length: int | None = None  # where the format records it


def read_track(path: Path, contigs: Collection[str]) -> Iterator[Intervals]:
    """A track of any size, piece by piece. Contigs other than `contigs` may be left out."""
    with reading(path), path.open("rb") as stream:
        is_bigwig = stream.read(4) == BIGWIG_MAGIC
    try:
        yield from read_bigwig(path, contigs) if is_bigwig else read_wig(path)
    except (ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"{path}: not a whole wig, bedGraph or bigWig track ({error}).") from error


def read_bigwig(path: Path, contigs: Collection[str]) -> Iterator[Intervals]:
    import pyBigWig

    with pyBigWig.open(str(path)) as track:
        for name in match_contigs(track.chroms(), contigs):
            length = track.chroms(name)
            for first in range(0, length, BIGWIG_WINDOW):
                last = min(first + BIGWIG_WINDOW, length)
                start, end, value = np.array(track.intervals(name, first, last) or []).reshape(-1, 3).T
                yield Intervals(name, np.maximum(start, first), np.minimum(end, last), value, length)


def read_wig(path: Path) -> Iterator[Intervals]:
    """Wig's two kinds of section, and bedGraph, which is wig without declarations."""
    kind, contig, position, step, span = "bedGraph", "", 0, 1, 1
    with open_text(path) as text:
        while block := text.read(TEXT_BLOCK) + text.readline():
            pieces = DECLARATION.split("\n" + block)
            for declaration, body in zip(["#", *pieces[1::2]], pieces[::2], strict=True):
                if declaration.startswith(("fixedStep", "variableStep")):
                    kind, settings = declaration.split()[0], dict(re.findall(r"(\w+)=(\S+)", declaration))
                    contig, position = settings["chrom"], int(settings.get("start", 1)) - 1
                    step, span = int(settings.get("step", 1)), int(settings.get("span", 1))
                if not (words := body.replace("NA\n", "nan\n").split()):
                    continue
                if kind == "fixedStep":
                    start = position + step * np.arange(len(words))
                    position += step * len(words)
                    yield Intervals(contig, start, start + span, np.array(words, float))
                elif kind == "variableStep":
                    first, value = np.array(words, float).reshape(-1, 2).T
                    yield Intervals(contig, first - 1, first - 1 + span, value)
                else:
                    yield from bedgraph_intervals(words)


def bedgraph_intervals(words: list[str]) -> Iterator[Intervals]:
    if len(words) % 4:
        raise ValueError("a line has other than four fields")
    names = np.array(words[::4])
    start, end, value = (np.array(words[column::4], float) for column in (1, 2, 3))
    for name in dict.fromkeys(words[::4]):
        rows = names == name
        yield Intervals(name, start[rows], end[rows], value[rows])
