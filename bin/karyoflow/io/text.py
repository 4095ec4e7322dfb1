"""Text files and tables as people save them: compressed or not, by a program or by a spreadsheet."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from isal import isal_zlib
from xopen import xopen

from karyoflow.errors import InputError

DELIMITERS = "\t,;| "
HEADER_LINES = 30  # room for titles, comments and blank rows above a header


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name `path` and the remedy when reading it fails."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as 'CSV UTF-8' or as plain UTF-8 text.") from error
    except (OSError, EOFError, isal_zlib.error, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({cause}). Check the path, or copy it again.") from error


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    with reading(path), xopen(path, "rt", encoding="utf-8-sig", threads=0) as text:
        yield text


def column_key(name: str) -> str:
    """A column's name without the differences that people do not mean: case, padding, word separators."""
    return "_".join(name.lstrip("#").casefold().replace("-", " ").split())


@dataclass(frozen=True)
class TableHeader:
    """Where a table starts and how it is written."""

    preamble: list[str]  # the lines above the header
    delimiter: str
    names: list[str]  # as typed, without padding

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.names]


def find_header(path: Path, accept: Callable[[set[str]], bool]) -> TableHeader | None:
    """The first line whose column keys, under some delimiter, satisfy `accept`."""
    preamble: list[str] = []
    with open_text(path) as text:
        for line in islice(text, HEADER_LINES):
            for delimiter in DELIMITERS:
                try:
                    names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                except csv.Error:  # a wide table under the wrong delimiter is one overlong field
                    continue
                header = TableHeader(preamble, delimiter, [name.strip() for name in names])
                if accept(set(header.keys)):
                    return header
            preamble.append(line)
    return None


def read_rows(path: Path, header: TableHeader) -> Iterator[tuple[int, list[str]]]:
    """The line number and fields of each row below `header`, without blank rows and comments."""
    above = len(header.preamble) + 1
    with open_text(path) as text:
        rows = csv.reader(islice(text, above, None), delimiter=header.delimiter, skipinitialspace=True)
        for row in rows:
            fields = [field.strip() for field in row]
            if any(fields) and not fields[0].startswith("#"):
                yield above + rows.line_num, fields


def first_line(path: Path) -> str:
    """The start of a file, to show in a message."""
    with open_text(path) as text:
        return text.readline(80).strip()
