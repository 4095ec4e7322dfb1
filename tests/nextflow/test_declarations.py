"""What has to be written twice stays in step."""

import re
import tomllib
from dataclasses import fields
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from karyoflow import __version__
from karyoflow.options import Options
from karyoflow.steps import PIPELINE, STEPS
from nextflow_schema import SCHEMA, schema_text

ROOT = Path(__file__).parents[2]
MODULES = sorted(ROOT.glob("modules/local/*/"))
SUBWORKFLOWS = sorted(path.parent for path in ROOT.glob("subworkflows/local/*/main.nf"))
DECLARED = re.compile(r"""\b(?:val|path)[ (](?:'([^']+)'|"([^"]+)"|(\w+))""")


def block(source, label):
    """The lines under a label such as `input:`."""
    found = re.search(rf"^    {label}:\n((?:    .+\n)+)", source, re.MULTILINE)
    return [line.strip() for line in found[1].splitlines()] if found else []


def declared(line):
    """The names in one line of a process's inputs or outputs, as meta.yml nests them."""
    names = ["".join(spellings) for spellings in DECLARED.findall(line)]
    return names if line.startswith("tuple") else names[0]


def described(entry):
    if isinstance(entry, list):
        return [described(member) for member in entry]
    ((name, about),) = entry.items()
    assert about["type"] and about["description"], name
    return name


def test_each_step_has_a_module():
    assert {module.name for module in MODULES} == {*STEPS, "simulate", "fail"}


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.name)
def test_a_module_stands_alone_and_is_what_its_meta_yml_says(module):
    source, meta = (module / "main.nf").read_text(), yaml.safe_load((module / "meta.yml").read_text())
    assert (
        re.findall(r"^process (\w+)", source, re.MULTILINE) == [meta["name"].upper()] == [module.name.upper()]
    )
    assert not re.search(r"^include |\bparams\b|\bprojectDir\b", source, re.MULTILINE)
    assert block(source, "when") == ["task.ext.when == null || task.ext.when"]
    assert all(re.search(f"^    {part}", source, re.MULTILINE) for part in ("conda ", "container ", "stub:"))

    assert described(meta["input"]) == [declared(line) for line in block(source, "input")]
    emits = {re.search(r"emit: (\w+)", line)[1]: [declared(line)] for line in block(source, "output")}
    assert {name: described(entries) for name, entries in meta["output"].items()} == emits


@pytest.mark.parametrize("step", PIPELINE, ids=STEPS)
def test_a_module_has_the_scope_of_its_step(step):
    source = (ROOT / "modules" / "local" / step.name / "main.nf").read_text()
    assert ("label 'error_ignore'" in source) == (step.scope != "run")
    assert ("emit: part" in source) == step.makes_part
    assert f"label 'process_{step.scope}'" in source or step.name == "plan"


@pytest.mark.parametrize("subworkflow", SUBWORKFLOWS, ids=lambda subworkflow: subworkflow.name)
def test_a_subworkflow_is_what_its_meta_yml_says(subworkflow):
    source = (subworkflow / "main.nf").read_text()
    meta = yaml.safe_load((subworkflow / "meta.yml").read_text())
    assert sorted(meta["components"]) == sorted(re.findall(r"modules/local/(\w+)", source))
    assert described(meta["input"]) == block(source, "take")
    assert described(meta["output"]) == [
        line.split()[0] for line in block(source, "emit") if re.match(r"\w+ = ", line)
    ]


def test_the_schema_is_that_of_the_options():
    assert SCHEMA.read_text() == schema_text(), "run `python tools/nextflow_schema.py`"


def test_the_pipeline_and_its_image_have_the_packages_version():
    files = [ROOT / "nextflow.config", ROOT / "containers" / "Dockerfile", *ROOT.glob("conf/*.config")]
    text = "".join(path.read_text() for path in files)
    assert set(re.findall(r"(?:karyoflow:|version = ')([\d.]+)", text)) == {__version__}


def test_the_image_pins_every_dependency_at_a_version_that_the_package_accepts():
    lines = (ROOT / "containers" / "requirements.txt").read_text()
    pins = dict(re.findall(r"^(\S+)==(\S+)", lines, re.MULTILINE))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for needed in map(Requirement, project["dependencies"]):
        assert pins[canonicalize_name(needed.name)] in needed.specifier


def test_the_manual_lists_every_option_with_its_default():
    rows = [
        line for line in (ROOT / "docs" / "usage.md").read_text().splitlines() if line.startswith("| `--")
    ]
    for option in fields(Options):
        flag = f"`--{option.name.replace('_', '-')}`"
        row = next((row for row in rows if flag in row.split("|")[1]), None)
        assert row, flag
        assert option.default is None or row.split("|")[2].strip(" `") == str(option.default), flag
