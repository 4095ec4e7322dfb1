"""Samplesheets."""

import difflib
import math
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.sheets.fastq import ALIGN_FIRST, is_fastq_name
from karyoflow.inputs.text import (
    CONTROL,
    MISSING,
    TableHeader,
    column_key,
    find_header,
    has_row_names,
    read_rows,
)
from karyoflow.progress import log
from karyoflow.store.schema import CONTROL_REASONS

COLUMNS = ("sample", "path", "cell", "barcodes", "library", "ploidy", "snps", "alleles", "control")
FILE_COLUMNS = ("path", "barcodes", "snps", "alleles")
ALIASES = {"sample_id": "sample", "cell_id": "cell", "library_id": "library"}
FIND_BARCODES = "auto"  # in the barcodes column: the file is barcoded and has no list
PLOIDY_RANGE = (0.5, 16)  # from a haploid cell with losses to three doublings
SAMPLE_NAME = re.compile(r"\w[\w\u0300-\u036f .+-]{0,99}")  # it becomes a folder and appears in commands


@dataclass(frozen=True)
class Row:
    """One input file. `path`, `barcodes`, `snps` and `alleles` are absolute paths or URLs."""

    where: str  # the sheet and row, to start a message with; empty without a sheet
    sample: str
    path: str
    cell: str = ""
    barcodes: str = ""
    library: str = ""
    ploidy: float | None = None
    columns: dict[str, str] = field(default_factory=dict)
    origin: str = ""  # This tells the cell from others of its name in the library.
    snps: str = ""
    alleles: str = ""
    control: str = ""

    @property
    def files(self) -> list[str]:
        """`path`, and the list of barcodes if there is one."""
        return [self.path] if self.barcodes in ("", FIND_BARCODES) else [self.path, self.barcodes]


def grouped[Key: Hashable](rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def sheet_header(path: Path) -> TableHeader | None:
    """The header of a samplesheet, or None if the file is none."""
    return find_header(path, lambda keys: "path" in keys and bool(keys & {"sample", "sample_id"}))


def read_sheet(path: Path, header: TableHeader, origin: str) -> tuple[list[Row], list[str]]:
    """The rows and all their problems. `origin` is where the sheet lies, for relative paths."""
    names = column_names(header, origin)
    lines = list(read_rows(path, header))
    if all(has_row_names(header, fields) and fields[0].isdigit() for _, fields in lines):
        names.insert(0, "")
    rows, problems = [], []
    for line, fields in lines:
        if [column_key(value) for value in fields] == header.keys:  # sheets joined with cat
            continue
        where = f"{origin}, row {line}: "
        values = dict.fromkeys([*COLUMNS, *names], "")
        values |= {name: tidied(name, value) for name, value in zip(names, fields, strict=False)}
        if fields[0].startswith("#") and names[0] in ("sample", "path"):  # a row switched off
            continue
        if is_fastq_name(values["path"]):
            raise InputError(f"{where}{values['path']}: {ALIGN_FIRST}")
        faults = row_faults(values)
        if any(fields[len(names) :]):
            faults = [f"{len(fields)} fields under {len(names)} columns. Quote values that hold a delimiter."]
        problems += [where + fault for fault in faults]
        if (values["path"] and len(fields) <= len(names)) or not faults:
            rows.append(as_row(where, values, posixpath.dirname(origin)))
    if not rows and not problems:
        problems.append(f"{origin}: no rows below the header. Add one row for each file.")
    if unknown := [row for row in rows if row.control and row.control not in CONTROL_REASONS]:
        problems.append(
            f"{unknown[0].where}control is {some(dict.fromkeys(row.control for row in unknown))}. Give "
            "negative for a well with no cell, bulk for one with many, and nothing for a cell. If the column "
            "means something else, such as a treatment, rename it."
        )
    return rows, problems


def column_names(header: TableHeader, origin: str) -> list[str]:
    """Our columns under their proper names, the others as typed."""
    aliases = {alias: name for alias, name in ALIASES.items() if name not in header.keys}
    keys = [aliases.get(key, key) for key in header.keys]
    names = [key if key in COLUMNS else name for key, name in zip(keys, header.names, strict=True)]
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise InputError(f"{origin}: the column {some(repeated)} appears twice. Rename or remove one.")
    for name in set(names) - set(COLUMNS):
        for meant in difflib.get_close_matches(name.casefold(), set(COLUMNS) - set(names), 1, 0.8):
            log.warning("%s: column %r is only copied to the cell table. Is it %r?", origin, name, meant)
    return names


def tidied(column: str, value: str) -> str:
    """Names get one spelling of each accent, and remarks one line. Paths stay as they are."""
    if column in FILE_COLUMNS:
        return value
    return unicodedata.normalize("NFC", value if column in COLUMNS else " ".join(value.split()))


def row_faults(values: dict[str, str]) -> list[str]:
    faults = [f"{name} is empty. Fill it in on every row." for name in ("sample", "path") if not values[name]]
    if values["sample"] and not SAMPLE_NAME.fullmatch(values["sample"]):
        faults.append(
            f"the sample name {values['sample']!r} cannot name a folder. Use up to 100 letters, digits, "
            "spaces and . _ - +, starting with a letter or digit."
        )
    faults += [
        f"{name} {value!r} holds a tab, a line break or another control character. Remove it."
        for name, value in values.items()
        if name != "sample" and CONTROL.search(name + value)
    ]
    ploidy, (least, most) = as_ploidy(values["ploidy"]), PLOIDY_RANGE
    if ploidy is not None and not least <= ploidy <= most:
        faults.append(f"ploidy is {values['ploidy']!r}. Give a number from {least} to {most}, or nothing.")
    return faults


def as_ploidy(text: str) -> float | None:
    """A ploidy as cytometrists write it (3.2, 3,2 or 3.2N). None if absent, NaN if unreadable."""
    if text.casefold() in MISSING:
        return None
    try:
        return float(text.replace(",", ".").rstrip("nN"))
    except ValueError:
        return math.nan


def as_row(where: str, values: dict[str, str], folder: str) -> Row:
    def optional_file(column: str) -> str:
        return "" if values[column].casefold() in MISSING else locate(values[column], folder)

    ploidy = as_ploidy(values["ploidy"])
    return Row(
        where,
        sample=values["sample"],
        path=locate(values["path"], folder),
        cell=values["cell"],
        barcodes=FIND_BARCODES
        if values["barcodes"].casefold() == FIND_BARCODES
        else optional_file("barcodes"),
        library=values["library"],
        ploidy=ploidy if ploidy and math.isfinite(ploidy) else None,  # Others are reported as faults.
        columns={name: value for name, value in values.items() if name and name not in COLUMNS},
        snps=optional_file("snps"),
        alleles=optional_file("alleles"),
        control="" if values["control"].casefold() in MISSING else values["control"].casefold(),
    )


def locate(path: str, folder: str = "") -> str:
    """The one spelling of a path or URL that starts at `folder` if it is relative."""
    whole = path if "://" in path else posixpath.join(folder, posixpath.expanduser(path))
    scheme, separator, rest = whole.rpartition("://")
    if scheme == "file":
        return posixpath.normpath(unquote(rest))
    return scheme + separator + posixpath.normpath(rest)
