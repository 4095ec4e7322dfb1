"""Text files and tables as people save them: compressed or not, by a program or by a spreadsheet."""

import csv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.store.reading import reading

DELIMITERS = "\t,;| "
HEADER_LINES = 30  # room for titles, comments and blank rows above a header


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
        lines = islice(text, above, None)
        rows, done = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True), above
        try:
            for row in rows:
                fields, done = [field.strip() for field in row], above + rows.line_num
                if any(fields) and not is_comment(fields):
                    yield done, fields
        except csv.Error as error:
            raise InputError(f"{path}, row {done + 1}: a quote is stray or never closed. Mend it.") from error


def is_comment(fields: list[str]) -> bool:
    """A row that starts with '#', unless that is the start of a name such as #12."""
    return fields[0].startswith("#") and (fields[0][1:2] in " #" or not any(fields[1:]))


def first_line(path: Path) -> str:
    """The start of a file, to show in a message."""
    with open_text(path) as text:
        return text.readline(80).strip()
