"""Reading the table, which is an edited copy of cells.tsv or a list of only what is to change."""

import difflib
import re
import unicodedata
from collections import defaultdict
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.inputs.sheets.samplesheet import PLOIDY_RANGE, as_ploidy
from karyoflow.inputs.text import CONTROL, MISSING, TableHeader, column_key, find_header, read_rows
from karyoflow.progress import log
from karyoflow.store.plan import CuratedCell, CuratedCells

DECISIONS = ("exclude", "clone", "ploidy")
# The last two tell a copy of cells.tsv, and which run it is of.
COLUMNS = ("cell_id", "sample", *DECISIONS, "qc_reason", "automatic_clone")
# Spreadsheets write their truth values in the user's language.
YES = {"true", "t", "yes", "y", "x", "1", "1.0", "exclude", "wahr", "vrai", "verdadero", "vero", "waar"}
NO = {"false", "f", "no", "n", "0", "0.0", "keep", "falsch", "faux", "falso", "onwaar", *MISSING}
GUARD = re.compile(r"^'(?=\s*[=+\-@])")  # Our tables put this before what a spreadsheet would evaluate.
MAX_NAME_LENGTH = 40  # A longer name leaves no room for the figure that it labels.
SHOWN_PROBLEMS = 20  # One slip in a spreadsheet tends to repeat on every row.

Row = dict[str, str]  # by our names of the columns


def read_curation(path: Path) -> dict[str, CuratedCells]:
    """By sample. Rows that name none stand under the empty name."""
    header = find_header(path, lambda keys: "cell_id" in keys)
    if header is None:
        raise InputError(f"{path}: has no column cell_id. Give --curated an edited copy of SAMPLE.cells.tsv.")
    rows = named_rows(path, header)
    if not rows:
        raise InputError(f"{path}: no rows below the header. Add one for each cell that is to change.")
    if not any(row.get("clone") for row in rows.values()):  # An emptied column takes no cell from its clone.
        rows = {line: without(row, "clone") for line, row in rows.items()}

    samples: dict[str, CuratedCells] = defaultdict(dict)
    problems = []
    for line, row in rows.items():
        faults = row_faults(row)
        if not faults:
            entry = as_entry(row)
            if samples[row.get("sample", "")].setdefault(row["cell_id"], entry) != entry:
                faults = [f"the cell {row['cell_id']!r} has an earlier row that differs. Keep one of them."]
        problems += [f"{path}, row {line}: {fault}" for fault in faults]
    if len(problems) > SHOWN_PROBLEMS:
        problems[SHOWN_PROBLEMS:] = [f"And {len(problems) - SHOWN_PROBLEMS:,} more problems."]
    if problems:
        raise InputError(*problems)
    return dict(samples)


def without(row: Row, column: str) -> Row:
    return {name: value for name, value in row.items() if name != column}


def named_rows(path: Path, header: TableHeader) -> dict[int, Row]:
    """By line. Tables that were joined with cat may each have their own columns."""
    lines = list(read_rows(path, header))
    # R's write.table numbers the rows, and gives that column no heading.
    if all(len(fields) == len(header.names) + 1 and fields[0].isdigit() for _, fields in lines):
        lines = [(line, fields[1:]) for line, fields in lines]
    names, places = header.names, column_places(path, header.names)
    missing = spellings_of_missing([fields for _, fields in lines], places.get("clone"))
    rows = {}
    for line, fields in lines:
        if column_key(fields[min(places["cell_id"], len(fields) - 1)]) == "cell_id":
            names, places = fields, column_places(path, fields)
            continue
        if any(fields[len(names) :]):
            raise InputError(
                f"{path}, row {line}: {len(fields)} fields under {len(names)} columns. Quote values that "
                "hold a delimiter."
            )
        row = {name: tidied("".join(fields[place : place + 1])) for name, place in places.items()}
        for name in row.keys() & {"clone", "automatic_clone"}:
            # Names that differ only in their kind of space would pass for one clone.
            row[name] = "" if row[name] in missing else " ".join(row[name].split())
        rows[line] = row
    return rows


def tidied(value: str) -> str:
    return unicodedata.normalize("NFC", GUARD.sub("", value))


def column_places(path: Path, names: list[str]) -> dict[str, int]:
    """Where our columns are. Our own spelling wins, since cells.tsv may also hold a sheet's `Clone`."""
    keys, places = [column_key(name) for name in names], {}
    for column in COLUMNS:
        spelt = names if column in names else keys
        if spelt.count(column) > 1:
            raise InputError(f"{path}: the column {column!r} appears twice. Rename or remove one.")
        if column in spelt:
            places[column] = spelt.index(column)
    if places.keys().isdisjoint(DECISIONS):
        raise InputError(f"{path}: has none of the columns exclude, clone and ploidy. Add the one you mean.")
    for column in sorted(set(DECISIONS) - set(places)):
        for typed in difflib.get_close_matches(column, keys, 1, 0.8):
            log.warning("%s: the column %r is not read. Is it %r?", path, typed, column)
    return places


def spellings_of_missing(rows: list[list[str]], clone: int | None) -> set[str]:
    """Such as NA, if the table writes that in its other columns and never leaves a field empty."""
    others = {value for fields in rows for place, value in enumerate(fields) if place != clone}
    if "" in others or any(clone is not None and fields[clone : clone + 1] == [""] for fields in rows):
        return set()
    return {value for value in others if value.casefold() in MISSING}


def is_set_aside(row: Row) -> bool:
    return row.get("qc_reason", "").casefold() not in MISSING


def row_faults(row: Row) -> list[str]:
    faults = [] if row["cell_id"] else ["cell_id is empty. Fill it in, or remove the row."]
    if row.get("exclude", "").casefold() not in YES | NO:
        faults.append(f"exclude is {row['exclude']!r}. Give true or yes, or else false, no or nothing.")
    clone = row.get("clone", "")
    if len(clone) > MAX_NAME_LENGTH or CONTROL.search(clone):
        faults.append(f"the clone {clone!r} needs a name of up to {MAX_NAME_LENGTH} printable characters.")
    ploidy, (least, most) = as_ploidy(row.get("ploidy", "")), PLOIDY_RANGE
    # We may have written a greater one for a doublet, which is two nuclei.
    if ploidy is not None and not least <= ploidy <= most * (1 + is_set_aside(row)):
        faults.append(f"ploidy is {row['ploidy']!r}. Give a number from {least} to {most}, or nothing.")
    return faults


def as_entry(row: Row) -> CuratedCell:
    """It holds no more than matters, so that saving the table in another program repeats no step."""
    entry = CuratedCell()
    if row.get("exclude", "").casefold() in YES:
        entry["exclude"] = True
    if ploidy := as_ploidy(row.get("ploidy", "")):
        entry["ploidy"] = round(ploidy, 2)
    is_copy = "qc_reason" in row
    if row.get("clone") or ("clone" in row and is_copy and not is_set_aside(row)):
        entry["clone"] = row["clone"]
    elif "clone" in row and is_copy:
        entry["follows"] = True
    if "automatic_clone" in row and row.keys() & {"clone", "ploidy"}:
        entry["automatic_clone"] = row["automatic_clone"]
    return entry
