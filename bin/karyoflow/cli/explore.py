"""`karyoflow explore`."""

from pathlib import Path

import click

from karyoflow.cli.parameters import FILE, OUT


@click.command()
@click.argument("result", type=FILE)
@click.option("-o", "--out", type=OUT, required=True, help="The page, which ends in .html.")
def explore(result: Path, out: Path) -> None:
    """Write the explorer of a RESULT (SAMPLE.h5ad): one page that works offline.

    A run writes it by itself. This is for the results of earlier releases.
    """
    if out.suffix.lower() != ".html":
        raise click.BadParameter(f"{out.name} must end in .html.", param_hint="--out")
    from karyoflow.explorer.page import write_explorer
    from karyoflow.options import Options
    from karyoflow.readout.sample import Sample
    from karyoflow.store.parts import Parts

    with Parts(result) as stored:
        write_explorer(Sample(stored), out, Options().cpus)
