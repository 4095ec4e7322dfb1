"""Values along the genome: wig, bedGraph and bigWig tracks."""

import re
from bisect import bisect_left
from collections import defaultdict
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
DECLARATION = re.compile(r"\n[ \t]*((?:fixedStep|variableStep|track\b|browser\b|#)[^\n]*)")
COLUMNS: dict[str, list[tuple[str, type]]] = {
    "fixedStep": [("value", float)],
    "variableStep": [("position", float), ("value", float)],
    "bedGraph": [("contig", object), ("start", float), ("end", float), ("value", float)],
}
FEW_VALUES = 3  # Fewer single bases that lie apart are no sign of a forgotten span.


@dataclass(frozen=True)
class Intervals:
    """Part of one contig's track, 0-based and half-open."""

    contig: str
    start: np.ndarray
    end: np.ndarray
    value: np.ndarray
    contig_length: int | None = None  # where the format records it
    lines: np.ndarray | None = None  # where the format is text


class Coverage:
    """The stretches that a track has covered so far, to find the faults that no single line shows."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stretches: dict[str, list[np.ndarray]] = defaultdict(list)  # Blocks of (start, end, line).

    def add(self, piece: Intervals) -> None:
        order = np.argsort(piece.start, kind="stable")
        start, end = piece.start[order], piece.end[order]
        lines = np.zeros(len(order)) if piece.lines is None else piece.lines[order]
        opens = np.append(True, start[1:] != end[:-1])
        self.stretches[piece.contig].append(np.stack([start[opens], end[np.roll(opens, -1)], lines[opens]]))

    def check(self) -> None:
        longest, n_stretches = 0.0, 0
        for contig, blocks in self.stretches.items():
            stretches = np.hstack(blocks)
            start, end, lines = stretches[:, np.lexsort((stretches[2], stretches[0]))]
            if (overlaps := start[1:] < end[:-1]).any():
                row = overlaps.argmax() + 1
                line = f", line {lines[row]:.0f}" if lines[row] else ""
                raise InputError(
                    f"{self.path}{line}: {contig}:{start[row] + 1:.0f} has a second value, because intervals "
                    "overlap. A track has one value for each base: merge them, or keep one track in the file."
                )
            longest, n_stretches = max(longest, (end - start).max()), n_stretches + len(start)
        if longest == 1 and n_stretches >= FEW_VALUES:
            line = f", line {lines[0]:.0f}" if lines[0] else ""
            raise InputError(
                f"{self.path}{line}: each value covers one base, with gaps between them. If they stand for "
                "windows, give their width: in a wig, as span=N on each variableStep or fixedStep line."
            )


def read_track(path: Path, contigs: Collection[str]) -> Iterator[Intervals]:
    """A track of any size, piece by piece. Contigs other than `contigs` may be left out."""
    with reading(path), path.open("rb") as stream:
        is_bigwig = stream.read(4) == BIGWIG_MAGIC
    coverage = Coverage(path)
    try:
        for piece in read_bigwig(path, contigs) if is_bigwig else read_wig(path):
            if len(piece.start):
                coverage.add(piece)
            yield piece
    except RuntimeError as error:
        raise InputError(f"{path}: not a whole bigWig track ({error}). Copy it again.") from error
    coverage.check()


def read_bigwig(path: Path, contigs: Collection[str]) -> Iterator[Intervals]:
    import pyBigWig

    with pyBigWig.open(str(path)) as track:
        for name in match_contigs(track.chroms(), contigs):
            length = track.chroms(name)
            for first in range(0, length, BIGWIG_WINDOW):
                last = min(first + BIGWIG_WINDOW, length)
                start, end, value = np.array(track.intervals(name, first, last) or []).reshape(-1, 3).T
                yield Intervals(name, np.maximum(start, first), np.minimum(end, last), value, length)


@dataclass
class Section:
    """What the last declaration of a wig said. A bedGraph is a wig without declarations."""

    kind: str = "bedGraph"
    contig: str = ""
    position: int = 0  # This is where a fixedStep section's next value starts, 0-based.
    step: int = 1
    span: int = 1


def read_wig(path: Path) -> Iterator[Intervals]:
    section, line = Section(), 0
    with open_text(path) as text:
        while block := text.read(TEXT_BLOCK) + text.readline():
            # Each body starts with a line end, so that its lines and the declarations add up to the block's.
            first, *pieces = DECLARATION.split("\n" + block.removesuffix("\n"))
            for declaration, body in zip([None, *pieces[::2]], [first, *pieces[1::2]], strict=True):
                if declaration is not None:
                    line += 1
                    section = declared(declaration, section, f"{path}, line {line}")
                lines = f"{body}\n".replace("NA\n", "nan\n").split("\n")[1:-1]
                yield from section_intervals(path, section, lines, line + 1)
                line += len(lines)


def declared(declaration: str, current: Section, where: str) -> Section:
    """The section that holds after a line that is not data."""
    if declaration.startswith(("track", "#bedGraph section")):  # bigWigToWig writes the latter.
        return Section()
    if declaration.startswith(("#", "browser")):
        return current
    kind, settings = declaration.split()[0], dict(re.findall(r"(\w+)=(\S+)", declaration))
    try:
        start, step, span = (int(float(settings.get(key, 1))) for key in ("start", "step", "span"))
        if kind not in COLUMNS or min(step, span) < 1:
            raise ValueError
        section = Section(kind, settings["chrom"], start - 1, step, span)
    except (KeyError, ValueError, OverflowError) as error:
        raise InputError(
            f"{where}: {declaration[:80]!r} needs chrom=NAME, and whole numbers above 0."
        ) from error
    if step > 1 and "span" not in settings:
        raise InputError(
            f"{where}: has step={step} but no span, so each value would cover one base in {step:,}. "
            f"If the values are of whole windows, add span={step} to each such line."
        )
    return section


def section_intervals(path: Path, section: Section, lines: list[str], first: int) -> Iterator[Intervals]:
    """The values of consecutive `lines`, of which the first has the number `first`."""
    numbers = first + np.flatnonzero([bool(line.strip()) for line in lines])
    if not len(numbers):
        return
    rows = parsed(lines, section.kind)
    if rows is None:
        number = first + first_unparsed(lines, section.kind)
        expected = ", ".join(name for name, _ in COLUMNS[section.kind])
        raise InputError(
            f"{path}, line {number}: not a whole wig, bedGraph or bigWig track. Found "
            f"{lines[number - first][:60]!r} where {section.kind} has: {expected}."
        )
    if section.kind == "bedGraph":
        for contig in dict.fromkeys(rows["contig"]):
            own = rows["contig"] == contig
            yield Intervals(
                contig, rows["start"][own], rows["end"][own], rows["value"][own], lines=numbers[own]
            )
        return
    if section.kind == "fixedStep":
        start = section.position + section.step * np.arange(len(rows))
        section.position += section.step * len(rows)
    else:
        start = rows["position"] - 1
    yield Intervals(section.contig, start, start + section.span, rows["value"], lines=numbers)


def parsed(lines: list[str], kind: str) -> np.ndarray | None:
    """The rows of `lines`, or None if one of them is not of this kind of section."""
    if not any(map(str.strip, lines)):
        return np.zeros(0, COLUMNS[kind])
    try:
        rows = np.loadtxt(lines, COLUMNS[kind], comments=None, quotechar='"', ndmin=1)
    except ValueError:
        return None
    if kind == "bedGraph" and not ((rows["start"] >= 0) & (rows["start"] <= rows["end"])).all():
        return None
    return None if kind == "variableStep" and not (rows["position"] >= 0).all() else rows


def first_unparsed(lines: list[str], kind: str) -> int:
    return bisect_left(range(len(lines)), True, key=lambda last: parsed(lines[: last + 1], kind) is None)
