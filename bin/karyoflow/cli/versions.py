"""`karyoflow versions`."""

import json

import click

from karyoflow.versions import software_versions


@click.command()
@click.option("--process", help="For schedulers: list the versions under this name.")
def versions(process: str | None) -> None:
    """Print the versions of karyoflow and its main libraries, as YAML."""
    if process:
        click.echo(f"{json.dumps(process)}:")
    indent = "    " if process else ""
    for name, number in software_versions().items():
        click.echo(f'{indent}{name}: "{number}"')
