"""`karyoflow plot`."""

from pathlib import Path

import click

from karyoflow.cli.parameters import FILE, OUT

SUFFIXES = (".png", ".pdf", ".svg")


@click.command()
@click.argument("result", type=FILE)
@click.option("-o", "--out", type=OUT, required=True, help=f"The picture: {', '.join(SUFFIXES)}.")
@click.option("--region", help="Such as chr8, 8q24, chr8:127,000,000-129,000,000 or chr8:127M-129M.")
@click.option("--gene", help="A gene and its surroundings.")
@click.option("--clone", "clones", multiple=True, help="Show this clone's profile. May be repeated.")
@click.option("--cell", "cells", multiple=True, help="Show this cell's profile. May be repeated.")
@click.option("--dpi", type=click.IntRange(30, 1200), default=150, show_default=True, help="Of a PNG.")
def plot(
    result: Path,
    out: Path,
    region: str | None,
    gene: str | None,
    clones: tuple[str, ...],
    cells: tuple[str, ...],
    dpi: int,
) -> None:
    """Draw a region, gene, clone or cell of a RESULT (SAMPLE.h5ad).

    With none of them, draw the heatmap of all cells.
    """
    if out.suffix.lower() not in SUFFIXES:
        raise click.BadParameter(f"{out.name} must end in one of {', '.join(SUFFIXES)}.", param_hint="--out")
    from karyoflow import api
    from karyoflow.store.atomic import atomic

    figure = api.plot(result, region=region, gene=gene, clone=clones, cell=cells)
    with atomic(out) as draft:
        figure.savefig(draft, dpi=dpi)
