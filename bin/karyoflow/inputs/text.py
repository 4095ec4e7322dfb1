"""Text files and tables as people save them: compressed or not, by a program or by a spreadsheet."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO, TextIO

from charset_normalizer import from_bytes
from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.progress import log
from karyoflow.store.reading import reading

DELIMITERS = "\t,;| "
HEADER_LINES = 30  # This leaves room for titles, comments and blank rows above a header.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # Excel saves text in these. The first that fits is the right one.
SAMPLED_BYTES = 1 << 22  # A samplesheet of 20,000 rows fits, so an accent in its last row is seen.
WORKBOOK_MAGIC = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # The first is of xlsx and ods, the second of xls.
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}  # This is for numbers and files, not names.
CONTROL = re.compile(r"[\x00-\x1f\x7f\udc80-\udcff]")  # The last range is of bytes that are not text.
CODE_FENCE = "```"  # It comes along when a table is copied from a web page or a chat.


@contextmanager
def open_encoded(path: Path) -> Iterator[tuple[IO[bytes], str]]:
    """The bytes of a text file and their encoding. A workbook comes as tab-separated text."""
    with reading(path):
        with xopen(path, "rb", threads=0) as stream:
            sample = stream.read(SAMPLED_BYTES)
        if sample.startswith(WORKBOOK_MAGIC):
            yield io.BytesIO(workbook_as_text(path, path.read_bytes())), "utf_8"
        else:
            with xopen(path, "rb", threads=0) as stream:
                yield stream, encoding_of(path, sample)


def encoding_of(path: Path, sample: bytes) -> str:
    if len(sample) == SAMPLED_BYTES:  # Beside a line end, an even place splits no character.
        line_end = max(sample.rfind(b"\n"), sample.rfind(b"\r"), 0)
        sample = sample[: line_end + line_end % 2]
    matches = from_bytes(sample, cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    if not matches:
        raise InputError(f"{path}: neither text nor a workbook. Check the path, or save it as 'CSV UTF-8'.")
    return min((match.encoding for match in matches), key=ENCODINGS.index)


@lru_cache(maxsize=1)  # A table is opened once for its header and again for its rows.
def workbook_as_text(path: Path, content: bytes) -> bytes:
    """The first worksheet that holds anything."""
    import pandas as pd
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(
            io.BytesIO(content), None, header=None, dtype=str, na_filter=False, engine="calamine"
        )
    except CalamineError as error:
        raise InputError(f"{path}: not a readable workbook ({error}). Save it again as xlsx.") from error
    first, *others = [name for name, sheet in sheets.items() if not sheet.empty] or list(sheets)[:1]
    if others:
        log.warning("%s: only the worksheet %r is read, not %s.", path, first, ", ".join(map(repr, others)))
    return sheets[first].to_csv(sep="\t", header=False, index=False).encode()


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    with open_encoded(path) as (stream, encoding):
        yield io.TextIOWrapper(stream, "utf_8_sig" if encoding == "utf_8" else encoding)


def first_line(path: Path) -> str:
    """The start of a file, to show in a message."""
    with open_text(path) as text:
        return text.readline(80).strip()


def column_key(name: str) -> str:
    """A column's name without what people do not mean by it: case, punctuation, and a unit in brackets."""
    without_unit = re.sub(r"(?<=\w)\s*[(\[](bp|%|[01]-based)[)\]]\s*$", "", name.casefold())
    return "_".join(re.findall(r"[^\W_]+", without_unit))


def split_fields(line: str, delimiter: str) -> list[str]:
    """The fields of one line, without quotes and padding."""
    try:
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # Under the wrong delimiter, a wide table is one overlong field.
        return []
    return [field.strip() for field in fields]


@dataclass(frozen=True)
class TableHeader:
    """Where a table starts and how it is written."""

    preamble: list[str]  # These are the lines above the header.
    delimiter: str
    names: list[str]  # They are as typed, without padding.
    is_written: bool = True  # If not, the rows follow the preamble and the names are made up.

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.names]


def possible_headers(path: Path) -> Iterator[TableHeader]:
    """Each of the first lines under each delimiter."""
    with open_text(path) as text:
        lines = list(islice(text, HEADER_LINES))
    for number, line in enumerate(lines):
        for delimiter in DELIMITERS:
            yield TableHeader(lines[:number], delimiter, split_fields(line, delimiter))


def find_header(path: Path, accept: Callable[[set[str]], bool]) -> TableHeader | None:
    """The first line whose column keys, under some delimiter, satisfy `accept`."""

    def keys(header: TableHeader) -> set[str]:
        """Under the wrong delimiter, the line 'cell,id' must not pass for the column cell_id."""
        others = set(DELIMITERS) - {header.delimiter, " "}
        return {column_key(name) if others.isdisjoint(name) else name for name in header.names}

    def is_remark(header: TableHeader) -> bool:
        return header.delimiter == " " and header.names[:1] == ["#"]

    fitting = (header for header in possible_headers(path) if not is_remark(header) and accept(keys(header)))
    return next(fitting, None)


def read_rows(path: Path, header: TableHeader) -> Iterator[tuple[int, list[str]]]:
    """The line number and fields of each row below `header`, without blank rows and comments."""
    above = len(header.preamble) + header.is_written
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
    """A code fence, or a row that starts with '#' unless that is the start of a name such as #12."""
    first = fields[0]
    return first.startswith(CODE_FENCE) or (first[:1] == "#" and (first[1:2] in " #" or not any(fields[1:])))


def has_row_names(header: TableHeader, fields: list[str]) -> bool:
    """Whether a row starts with a name that has no heading, as R's write.table puts one."""
    return len(fields) == len(header.names) + 1 and fields[-1] != ""
