"""Whether rows that share a cell's name are its lanes. Every plate has an A01, so the name does not tell."""

import re
import unicodedata
from dataclasses import replace
from functools import cache
from pathlib import Path

from karyoflow.genome.contigs import some
from karyoflow.inputs.sheets.samplesheet import Row, grouped
from karyoflow.inputs.text import MISSING, column_key
from karyoflow.progress import log

# A column is known by the words of its name. One cell comes from one place, has any number of sequencing
# runs, and has files that differ in what is noted about them.
PLACE_WORDS = {"plate", "chip", "well", "row", "col", "column", "position", "tube"}
TISSUE_WORDS = {"patient", "donor", "biopsy", "site", "tissue", "section", "region", "sector", "timepoint"}
RUN_WORDS = {"lane", "flowcell", "flow", "fcid", "run", "rg", "readgroup", "sequencer", "sequencing"}
FILE_WORDS = {"file", "filename", "fastq", "bai", "md5", "md5sum", "checksum", "size", "bytes", "reads"}
REMARK_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks"}
PLATE_COLUMNS = ("plate", "plate_id", "plateid", "plate_name", "plate_barcode", "chip", "chip_id")
PLATE_IN_PATH = re.compile(r"(?<![a-z])plate[ _-]?0*(\d+)", re.IGNORECASE)
LANE_OR_STEP = re.compile(r"[._]L00\d(?=[._]|$)|[._](sort(ed)?|markdup|mdup|dedup|rmdup)(?=[._]|$)")


@cache
def words(column: str) -> set[str]:
    """The words of a name such as 'Plate ID', 'wellname' or 'read group'."""
    key = column_key(re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", column))
    in_one_word = key.replace("_", "").removesuffix("id")
    return {*key.split("_"), in_one_word, *re.findall("^(?:plate|well)", key)}


def names_run(column: str) -> bool:
    return not words(column).isdisjoint(RUN_WORDS)


def names_origin(column: str) -> bool:
    return not words(column).isdisjoint(PLACE_WORDS | TISSUE_WORDS) and not names_run(column)


def meaning(value: str) -> str:
    """A value in one spelling: A01 and a1 are one well."""
    plain = unicodedata.normalize("NFKC", value).casefold()
    return "" if plain in MISSING else re.sub(r"(?<!\d)0+(?=\d)|\s", "", plain)


def names_well(row: Row) -> bool:
    return any("well" in words(column) and meaning(value) for column, value in row.columns.items())


def plate_of(row: Row) -> str:
    """What the sheet calls the row's plate or chip."""
    by_key = {column_key(column): value for column, value in row.columns.items() if meaning(value)}
    return next((by_key[key] for key in PLATE_COLUMNS if key in by_key), "")


def origins(lanes: list[Row]) -> list[list[str]]:
    """For each row, the values that set its origin apart from another row's."""
    described = [{name: value for name, value in row.columns.items() if names_origin(name)} for row in lanes]
    if not any(row.library for row in lanes):  # Otherwise the sheet has said which plate is which.
        for origin, row in zip(described, lanes, strict=True):
            origin[""] = "_".join(f"plate{number}" for number in PLATE_IN_PATH.findall(row.path)[-1:])
    meanings = {name: {meaning(origin[name]) for origin in described} for name in described[0]}
    telling = sorted(name for name, values in meanings.items() if len(values) > 1 and "" not in values)
    return [[origin[name] for name in telling] for origin in described]


def split_by_origin(rows: list[Row]) -> list[list[Row]]:
    """The lanes of each origin, labelled with it if there are several."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row, origin in zip(rows, origins(rows), strict=True):
        groups.setdefault(tuple(map(meaning, origin)), []).append(replace(row, origin="_".join(origin)))
    return [
        [replace(row, origin=min(row.origin for row in lanes)) for row in lanes] for lanes in groups.values()
    ]


def doubts(lanes: list[Row]) -> list[str]:
    """What speaks against adding these rows up, where the sheet does not settle it."""
    differing = {
        column: sorted({row.columns[column] for row in lanes})
        for column in lanes[0].columns
        if len({meaning(row.columns[column]) for row in lanes}) > 1
    }
    are_runs = any(map(names_run, differing))
    problems = []
    for column, values in differing.items():
        start = f"{lanes[-1].where}it would be added up with other rows as lanes, but they differ in {column}"
        is_filled_once = len({meaning(value) for value in values} - {""}) == 1
        if names_origin(column):
            problems.append(f"{start} ({some(values)}). Fill it in on every row.")
        elif not (are_runs or is_filled_once or words(column) & (FILE_WORDS | REMARK_WORDS)):
            problems.append(
                f"{start} ({some(values)}). If they are lanes, number them in a column 'lane'. "
                "If not, give them different cells or libraries."
            )
    return problems


def warn_of_lookalikes(rows: list[Row]) -> None:
    """Names such as A01_L001 and A01_L002, or A01 and A01.sorted, suggest one cell but do not prove it."""
    alike = grouped(rows, lambda row: (row.library, LANE_OR_STEP.sub("", Path(row.path).stem)))
    if same := next((same for same in alike.values() if len(same) > 1), None):
        log.warning(
            "%s and %s are counted as two cells, but are named like lanes or copies of one. If so, list the "
            "files in a samplesheet: lanes under one cell, and only one of the copies.",
            same[0].path,
            same[1].path,
        )
