"""The software behind a result."""

import platform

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


def software_versions() -> dict[str, str]:
    from importlib.metadata import version  # slow to load, and --help has no use for it

    own = {"karyoflow": __version__, "python": platform.python_version()}
    return own | {library: version(library) for library in LIBRARIES}
