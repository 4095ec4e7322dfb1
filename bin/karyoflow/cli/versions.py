"""`karyoflow versions`."""

import platform

import click

from karyoflow import __version__

LIBRARIES = (
    "anndata",
    "h5py",
    "multiqc",
    "numba",
    "numpy",
    "pandas",
    "pysam",
    "scikit-learn",
    "scipy",
    "torch",
)


@click.command()
def versions() -> None:
    """Print the versions of karyoflow and its main libraries as YAML."""
    from importlib.metadata import version

    found = {"karyoflow": __version__, "python": platform.python_version()}
    for name, number in (found | {library: version(library) for library in LIBRARIES}).items():
        click.echo(f'{name}: "{number}"')
