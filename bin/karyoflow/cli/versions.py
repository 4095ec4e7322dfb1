"""`karyoflow versions`."""

import click

from karyoflow.versions import software_versions


@click.command()
def versions() -> None:
    """Print the versions of karyoflow and its main libraries."""
    for name, number in software_versions().items():
        click.echo(f'{name}: "{number}"')
