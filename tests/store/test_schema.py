"""What the steps write, what the schema declares and what the manual says are one and the same."""

import re
from pathlib import Path

import pytest

from karyoflow.steps import PART_STEPS
from karyoflow.store.outputs import SAMPLE_FILES
from karyoflow.store.parts import Parts
from karyoflow.store.schema import FORMAT_VERSION, SCHEMA

MANUAL = (Path(__file__).parents[2] / "docs" / "output.md").read_text(encoding="utf-8")
DECLARED = {(place, name): slot for place, slots in SCHEMA.items() for name, slot in slots.items()}


def written(*paths):
    with Parts(*paths) as stored:
        slots = {(place, name) for place in SCHEMA for name in getattr(stored, place)}
        slots |= {tuple(path.split("/")) for path in stored.stored_alleles}
    return slots - {("obs", "well")}  # This column is the demo's sheet's own.


def table_rows(heading):
    """The fields of each row of the table below a heading of the manual."""
    section = MANUAL.split(heading + "\n")[1].split("\n#")[0]
    return [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| `")]


def quoted(text):
    return set(re.findall("`([^`]+)`", text))


def test_each_step_adds_the_slots_that_are_declared_for_it(demo_outdir):
    paths = [demo_outdir / ".karyoflow" / step / "demo" / f"{step}.h5" for step in PART_STEPS]
    paths.append(demo_outdir / "demo" / "demo.h5ad")
    earlier = set()
    for count, step in enumerate([*PART_STEPS, "export"], 1):
        added = written(*paths[:count]) - earlier
        assert added == {key for key, slot in DECLARED.items() if slot.step == step}
        earlier |= added


def test_tables_and_mappings_hold_the_declared_fields(demo_outdir):
    with Parts(demo_outdir / "demo" / "demo.h5ad") as result:
        stored = result.uns | {"snps": result.allele_counts().sites}
        for name, slot in SCHEMA["uns"].items():
            assert not slot.fields or set(stored[name]) == set(slot.fields), name


def test_the_manual_has_every_slot_with_its_step_and_fields_and_no_other():
    described = {}
    for slots, steps, content in table_rows(f"## The result file, format version {FORMAT_VERSION}"):
        described |= dict.fromkeys(quoted(slots) - {"X", "obs"}, (steps, quoted(content)))
    for (place, name), slot in DECLARED.items():
        if place == "obs":
            continue
        is_first_column = place == "var" and slot.step == "assemble"
        steps, content = described["var" if is_first_column else f'{place}["{name}"]']
        assert slot.step in steps, name
        if name not in ("clones", "events"):  # These have tables of their own.
            assert {name} <= content if is_first_column else set(slot.fields) <= content, name
    assert described.keys() <= {"var", *(f'{place}["{name}"]' for place, name in DECLARED)}


@pytest.mark.parametrize("table", ["cells", "clones", "events"])
def test_the_manual_has_every_column_and_no_other(table, demo_outdir):
    described = {column for columns, _ in table_rows(f"### `{table}.tsv`") for column in quoted(columns)}
    header = (demo_outdir / "demo" / f"demo.{table}.tsv").read_text().partition("\n")[0].split("\t")
    assert described == set(header) - {"well"}
    assert described >= set(SCHEMA["obs"] if table == "cells" else SCHEMA["uns"][table].fields)


def test_the_declared_files_are_those_written_and_described(demo_outdir):
    assert {path.name for path in (demo_outdir / "demo").iterdir()} == {
        f"demo.{kind}" for kind in SAMPLE_FILES
    }
    assert set(re.findall(r"SAMPLE\.(\S+)", MANUAL.split("```")[1])) == set(SAMPLE_FILES)
