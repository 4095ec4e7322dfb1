"""`karyoflow simulate`."""

from dataclasses import replace
from pathlib import Path

import click

from karyoflow.cli.parameters import FOLDER
from karyoflow.simulate.scenarios import SCENARIOS

PAPER = "paper"
PAPER_CELLS, PAPER_CLONES, PAPER_BINS = 500, 7, 12_000
ABOUT = {PAPER: "the protocol of the scTCA paper"} | {name: kind.about for name, kind in SCENARIOS.items()}


@click.command(epilog="\b\nScenarios:\n" + "\n".join(f"  {name:10} {about}" for name, about in ABOUT.items()))
@click.option("-o", "--outdir", type=FOLDER, required=True, help="Folder to write in.")
@click.option(
    "--scenario", type=click.Choice(list(ABOUT)), default=PAPER, metavar="NAME", help="Default: paper."
)
@click.option("--cells", type=click.IntRange(1), help="Default: the scenario's.")
@click.option("--clones", type=click.IntRange(1), help="Besides normal cells. Default: the scenario's.")
@click.option("--fragments", type=click.IntRange(1), help="Of a cell's whole genome. Not for paper.")
@click.option("--chromosomes", help="Comma-separated. Default: 1 to 22 and X. Not for paper.")
@click.option("--bins", type=click.IntRange(1000), help=f"Of 10 kb. Default: {PAPER_BINS}. Only for paper.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Seed of every random choice. Default: 0.")
def simulate(
    outdir: Path,
    scenario: str,
    cells: int | None,
    clones: int | None,
    fragments: int | None,
    chromosomes: str | None,
    bins: int | None,
    seed: int,
) -> None:
    """Simulate a sample with known truth.

    Writes count matrices and samplesheet.csv for `karyoflow run`, and truth.npz for `karyoflow evaluate`.
    """
    from karyoflow.simulate.files import SHEET_FILE, TRUTH_FILE, write_simulation
    from karyoflow.simulate.genome import CHROMOSOMES
    from karyoflow.simulate.paper import simulate_paper
    from karyoflow.simulate.tumour import simulate_tumour

    if scenario == PAPER:
        if fragments or chromosomes:
            raise click.UsageError("--fragments and --chromosomes need a --scenario other than paper.")
        sample = simulate_paper(cells or PAPER_CELLS, clones or PAPER_CLONES, bins or PAPER_BINS, seed)
    else:
        if bins:
            raise click.UsageError("--bins is only for the scenario paper. Give --chromosomes instead.")
        kind = SCENARIOS[scenario]
        kind = replace(
            kind,
            cells=cells or kind.cells,
            clones=clones or kind.clones,
            fragments=fragments or kind.fragments,
        )
        sample = simulate_tumour(kind, seed, chromosomes.split(",") if chromosomes else CHROMOSOMES)
    write_simulation(sample, outdir)
    click.echo(f"Samplesheet: {outdir / SHEET_FILE}\nTruth: {outdir / TRUTH_FILE}")
