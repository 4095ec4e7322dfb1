"""`karyoflow plot`."""

from pathlib import Path
from typing import Any

import click

from karyoflow.cli.parameters import FILE, OUT

SUFFIXES = (".png", ".pdf", ".svg")


@click.command()
@click.argument("results", metavar="RESULT...", type=FILE, nargs=-1, required=True)
@click.option("-o", "--out", type=OUT, required=True, help=f"The picture: {', '.join(SUFFIXES)}.")
@click.option("--region", help="Such as chr8, 8q24, chr8:127,000,000-129,000,000 or chr8:127M-129M.")
@click.option("--gene", help="A gene and its surroundings.")
@click.option("--clone", multiple=True, help="Show this clone's profile. May be repeated.")
@click.option("--cell", multiple=True, help="Show this cell's profile. May be repeated.")
@click.option("--alleles", is_flag=True, help="Colour the cells by their haplotypes. Needs a run with SNPs.")
@click.option(
    "--annotate", multiple=True, metavar="COLUMN", help="Of the sheet or cells.tsv. May be repeated."
)
@click.option("--shares", multiple=True, metavar="COLUMN", help="Draw the clones' shares by this column.")
@click.option("--title", help="Default: the sample's name. '' gives none.")
@click.option("--dpi", type=click.IntRange(30, 1200), default=150, show_default=True, help="Of a PNG.")
def plot(results: tuple[Path, ...], out: Path, dpi: int, **request: Any) -> None:
    """Draw a region, gene, clone or cell of a RESULT (SAMPLE.h5ad).

    With none of them, draw the heatmap of all cells. Of several results, draw how often each place of the
    genome is gained and lost.
    """
    if out.suffix.lower() not in SUFFIXES:
        raise click.BadParameter(f"{out.name} must end in one of {', '.join(SUFFIXES)}.", param_hint="--out")
    from karyoflow import api
    from karyoflow.store.atomic import atomic

    figure = api.plot(results if len(results) > 1 else results[0], **request)
    with atomic(out) as draft:
        figure.savefig(draft, dpi=dpi)
