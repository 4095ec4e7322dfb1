"""Which samples and cells the table's rows speak of."""

from collections.abc import Collection, Sequence
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.inputs.curation.table import read_curation
from karyoflow.progress import log
from karyoflow.store.plan import CuratedCells, PlannedSample


def spelt_as(typed: Collection[str], names: Collection[str]) -> dict[str, str]:
    """The name that each of `typed` stands for, if any. A spreadsheet turns 007 into 7."""
    known, by_number = set(names), dict[str, list[str]]()
    for name in filter(str.isdigit, known):
        by_number.setdefault(name.lstrip("0") or "0", []).append(name)
    shortened = {number: same[0] for number, same in by_number.items() if len(same) == 1}
    found = {text: text if text in known else shortened.get(text) for text in typed}
    return {text: name for text, name in found.items() if name is not None}


def of_cells(rows: CuratedCells, cells: Sequence[str], sample: str) -> CuratedCells:
    """The rows under the sample's own names for its `cells`."""
    names = spelt_as(rows, cells)
    if unknown := [cell for cell in rows if cell not in names]:
        raise InputError(
            f"--curated: sample {sample} has no cell {some(unknown)}. Its cells are {some(cells, 2)}. "
            "Correct or remove those rows."
        )
    return {names[cell]: entry for cell, entry in rows.items()}


def plan_curation(path: Path, samples: list[PlannedSample]) -> dict[str, CuratedCells]:
    """The rows of each sample that has any, by its id."""
    table, by_name = read_curation(path), {sample["name"]: sample for sample in samples}
    if "" in table and (len(samples) > 1 or len(table) > 1):
        raise InputError(
            f"{path}: names no sample for the cells {some(table[''], 2)}, and samples may have cells of one "
            "name. Fill in a column sample."
        )
    names = spelt_as(table, by_name) | {"": samples[0]["name"]}
    if unknown := [name for name in table if name not in names]:
        raise InputError(
            f"{path}: there is no sample {some(unknown)}, only {some(by_name)}. Correct or remove its rows."
        )
    planned: dict[str, CuratedCells] = {}
    for typed, rows in table.items():
        sample = by_name[names[typed]]
        planned.setdefault(sample["id"], {}).update(rows)
        cells = [source["cell"] for source in sample["sources"]]
        if all(cells):  # Barcodes, and the cells of a matrix, are not known yet.
            of_cells(rows, cells, sample["name"])
    return planned


def rows_of_sample(path: Path, sample: str) -> CuratedCells:
    """For a step that sees only one sample. The rows of others are passed over."""
    table = read_curation(path)
    own = [name for name in table if not name or spelt_as([name], [sample])]
    if not own:
        log.warning("%s has no row for sample %s, only for %s.", path, sample, some(table))
    return {cell: entry for name in own for cell, entry in table[name].items()}
