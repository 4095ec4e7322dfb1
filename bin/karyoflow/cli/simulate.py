"""`karyoflow simulate`."""

from pathlib import Path

import click

from karyoflow.cli.parameters import FOLDER


@click.command(context_settings={"show_default": True})
@click.option("-o", "--outdir", type=FOLDER, required=True, help="Folder to write in.")
@click.option("--cells", type=click.IntRange(1), default=500, help="The paper has 500 and 1,000.")
@click.option("--clones", type=click.IntRange(1), default=7, help="Besides normal cells. The paper has 7-11.")
@click.option(
    "--bins", type=click.IntRange(1000), default=12_000, help="Of 10 kb. The paper has up to 24,000."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="Seed of every random choice.")
def simulate(outdir: Path, cells: int, clones: int, bins: int, seed: int) -> None:
    """Simulate a tumour as the scTCA paper does.

    Writes counts.tsv.gz for `karyoflow run` and truth.npz for `karyoflow evaluate`.
    """
    from karyoflow.simulate.files import COUNTS_FILE, TRUTH_FILE, write_simulation
    from karyoflow.simulate.paper import simulate_paper

    write_simulation(simulate_paper(cells, clones, bins, seed), outdir)
    click.echo(f"Counts: {outdir / COUNTS_FILE}\nTruth: {outdir / TRUTH_FILE}")
