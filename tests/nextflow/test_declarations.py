"""What has to be written twice stays in step."""

import re
import tomllib
from dataclasses import fields
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from karyoflow import __version__
from karyoflow.options import Options
from nextflow_schema import SCHEMA, schema_text

ROOT = Path(__file__).parents[2]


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
