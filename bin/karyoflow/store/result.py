"""The result file: a sample's parts, put together once as an AnnData file."""

from dataclasses import asdict
from pathlib import Path

from karyoflow import __version__
from karyoflow.options import Options
from karyoflow.store.parts import Parts, write_part
from karyoflow.store.schema import FORMAT_VERSION


def recorded(value: object) -> object:
    """An option's value as the result holds it, with files by their base name."""
    if isinstance(value, tuple):
        return ",".join(path.name for path in value)
    return value.name if isinstance(value, Path) else "" if value is None else value


def write_result(sample: Parts, out: Path, options: Options) -> None:
    """Write everything in `sample` to `out`. Matrices are copied without being decompressed."""
    parameters = {name: recorded(value) for name, value in asdict(options).items()}
    about = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "parameters": parameters,
        "device": sample.uns.get("denoise", {}).get("device", "cpu"),
    }
    with write_part(out) as result:
        result.file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
        result.add(obs=sample.obs, var=sample.var, obsm=sample.obsm, varm=sample.varm, layers={})
        result.add(uns=sample.uns | {"karyoflow": about})
        result.file.copy(sample.X.dataset, "X")
        for name, layer in sample.layers.items():
            result.file.copy(layer.dataset, f"layers/{name}")
        for path, group in sample.stored_alleles.items():
            result.file.copy(group, path)
