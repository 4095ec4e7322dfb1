"""`karyoflow evaluate`."""

import json
from math import isnan
from pathlib import Path

import click

from karyoflow.cli.parameters import FILE


@click.command()
@click.argument("result", type=FILE)
@click.argument("truth", type=FILE)
def evaluate(result: Path, truth: Path) -> None:
    """Score a RESULT (SAMPLE.h5ad) against the TRUTH that `karyoflow simulate` wrote, as JSON.

    docs/simulation.md defines the figures. Those of a stage that did not run are left out.
    """
    from karyoflow.simulate.evaluate import evaluate

    figures = evaluate(result, truth).figures
    click.echo(json.dumps({k: None if isnan(v) else round(v, 4) for k, v in figures.items()}, indent=2))
