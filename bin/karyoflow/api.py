"""karyoflow for notebooks: AnnData in and out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias

import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from karyoflow import runner
from karyoflow.errors import InputError, KaryoflowError
from karyoflow.options import Options
from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.choose import Request, figure_for
from karyoflow.readout import tables
from karyoflow.readout.regions import parse_region
from karyoflow.readout.sample import Sample
from karyoflow.store.parts import Parts

Location = str | PathLike[str]
Result: TypeAlias = AnnData | Location


def run(input: Location, outdir: Location, options: Options | None = None) -> runner.Outcome:
    """Do what `karyoflow run` does. A sample that fails is listed in the outcome's `failures`."""
    return runner.run(Path(input), Path(outdir), options or Options())


def analyse(
    counts: AnnData,
    options: Options | None = None,
    *,
    name: str = "sample",
    ploidy: float | None = None,
    alleles: Location | None = None,
) -> AnnData:
    """Analyse raw counts, cells x bins, whose `var` has `chr`, `start`, `end` and, if known, `gc` and `map`.

    Returns a new object laid out like the result file. It keeps the other columns of `counts.obs`.
    `alleles` is the folder that cellsnp-lite wrote for these cells.
    """
    options = options or Options()
    if not options.reaches("assemble"):
        raise InputError(f"until={options.until!r} gives no result. Choose 'assemble' or a later stage.")
    with TemporaryDirectory(prefix="karyoflow-") as scratch:
        matrix, sheet = Path(scratch, "counts.h5ad"), Path(scratch, "samplesheet.csv")
        AnnData(counts.X, obs=counts.obs[[]], var=counts.var.copy()).write_h5ad(matrix)
        row = {"sample": options.sample or name, "path": matrix.name, "ploidy": ploidy}
        pd.DataFrame([row | {"alleles": alleles and Path(alleles).absolute()}]).to_csv(sheet, index=False)
        without_report = replace(options, until="call") if options.reaches("call") else options
        outcome = run(sheet, Path(scratch, "out"), replace(without_report, sample=None))
        if outcome.failures:
            raise KaryoflowError(*outcome.failures.values())
        result = read_result(next(iter(outcome.results.values())))
    result.obs = result.obs.join(counts.obs.drop(columns=result.obs.columns, errors="ignore"))
    return result


def read_result(path: Location, *, region: str | None = None, layers: Sequence[str] | None = None) -> AnnData:
    """Load a result, or only the bins of one `region` and the `layers` named."""
    with Parts(Path(path)) as stored:
        sample = Sample(stored)
        bins = GenomeAxis(sample, parse_region(sample, region)).span if region else slice(None)
        names = list(stored.layers) if layers is None else layers
        if unknown := [name for name in names if name not in stored.layers]:
            raise InputError(f"{path} has no layer {unknown[0]!r}. It has: {', '.join(stored.layers)}.")
        return AnnData(
            stored.X[:, bins],
            obs=stored.obs,
            var=stored.var.iloc[bins].copy(),
            uns=stored.uns,
            obsm=stored.obsm,
            varm={name: values[bins] for name, values in stored.varm.items()},
            layers={name: stored.layers[name][:, bins] for name in names},
        )


def plot(
    result: Result,
    *,
    region: str | None = None,
    gene: str | None = None,
    clone: str | Sequence[str] = (),
    cell: str | Sequence[str] = (),
    alleles: bool = False,
    annotate: str | Sequence[str] = (),
    title: str | None = None,
) -> Figure:
    """A close-up of a `region` or `gene`, the profiles of clones and cells, or the heatmap of all cells."""
    clones, cells, columns = (
        [names] if isinstance(names, str) else names for names in (clone, cell, annotate)
    )
    with _opened(result) as sample:
        return figure_for(sample, Request(region, gene, clones, cells, alleles, columns, title))


def segment_table(result: Result) -> pd.DataFrame:
    """The clones' segments: clone, chr, start (1-based), end, bins, copy_number."""
    with _opened(result) as sample:
        sample.require_calls()
        return tables.clone_segments(sample)


def event_table(result: Result) -> pd.DataFrame:
    """The events of clones and of single cells, with their genes if the run had any."""
    with _opened(result) as sample:
        sample.require_calls()
        return tables.event_table(sample)


def gene_table(result: Result) -> pd.DataFrame:
    """Each gene's copy number in each clone."""
    with _opened(result) as sample:
        sample.require_calls()
        sample.require_genes()
        return tables.gene_table(sample)


@contextmanager
def _opened(result: Result) -> Iterator[Sample]:
    if isinstance(result, AnnData):
        yield Sample(result.copy() if result.is_view else result)
    else:
        with Parts(Path(result)) as stored:
            yield Sample(stored)
