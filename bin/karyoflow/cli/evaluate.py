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

    \b
    cells_kept, bins_kept  The shares that passed QC, on which denoising is scored
    spearman_zeros         Correlation with true copy number where no read was counted
    delta_spearman         Gain over raw counts in that correlation, over all entries
    delta_silhouette       Gain in the cosine silhouette of the true clones
    delta_cv               Fall in the coefficient of variation within a true state
    denoised_mae           Mean error in copies
    ari, nmi               Agreement of the called clones with the true ones

    Figures of a stage that did not run are left out.
    """
    from karyoflow.simulate.evaluate import evaluate

    figures = evaluate(result, truth)
    click.echo(json.dumps({k: None if isnan(v) else round(v, 4) for k, v in figures.items()}, indent=2))
