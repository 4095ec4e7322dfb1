"""karyoflow for notebooks: AnnData in and out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from karyoflow import runner
from karyoflow.errors import InputError, KaryoflowError
from karyoflow.options import Options
from karyoflow.plots.axis import GenomeAxis
from karyoflow.plots.choose import Request, figure_for
from karyoflow.plots.frequencies import frequency_figure
from karyoflow.plots.style import add_title
from karyoflow.readout import groups, rates, tables
from karyoflow.readout.cohort import drivers, frequencies
from karyoflow.readout.cohort.labels import distinct_labels
from karyoflow.readout.cohort.member import Landscape
from karyoflow.readout.cohort.tables import stacked
from karyoflow.readout.instability import measure_instability
from karyoflow.readout.regions import parse_region
from karyoflow.readout.sample import Sample
from karyoflow.store.parts import Parts

Location = str | PathLike[str]
type Result = AnnData | Location
type Results = Iterable[Result]
ONE_RESULT = (AnnData, str, PathLike)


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
        AnnData(counts.X, obs=counts.obs.filter(["control"]), var=counts.var.copy()).write_h5ad(matrix)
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
        matrices = [stored.X, *(stored.layers[name] for name in names)]
        with ThreadPoolExecutor(Options().cpus) as pool:
            counts, *others = pool.map(lambda matrix: matrix[:, bins], matrices)
        return AnnData(
            counts,
            obs=stored.obs,
            var=stored.var.iloc[bins].copy(),
            uns=stored.uns,
            obsm=stored.obsm,
            varm={name: values[bins] for name, values in stored.varm.items()},
            layers=dict(zip(names, others, strict=True)),
        )


def plot(
    result: Result | Results,
    *,
    region: str | None = None,
    gene: str | None = None,
    clone: str | Sequence[str] = (),
    cell: str | Sequence[str] = (),
    alleles: bool = False,
    annotate: str | Sequence[str] = (),
    shares: str | Sequence[str] = (),
    title: str | None = None,
) -> Figure:
    """A close-up of a `region` or `gene`, the profiles of clones and cells, or the heatmap of all cells.

    `shares` names columns by which to draw the clones' shares instead. A list of results gives the frequency
    of their gains and losses.
    """
    request = Request(
        region, gene, _listed(clone), _listed(cell), alleles, _listed(annotate), title, _listed(shares)
    )
    if not isinstance(result, ONE_RESULT):
        if request != Request(title=title):
            raise InputError(
                "Several results give one picture, of their gains and losses. Give only --title."
            )
        figure = frequency_figure(frequency_table(result))
        return add_title(figure, title) if title else figure
    with _opened(result) as sample:
        return figure_for(sample, request)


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


def arm_table(result: Result) -> pd.DataFrame:
    """Each cell's copy number on each chromosome arm: cells x arms, empty for cells that did not pass QC."""
    with _opened(result) as sample:
        sample.require_calls()
        return measure_instability(sample).arms


def error_rates(result: Result | Results, by: str | Sequence[str] | None = None) -> pd.DataFrame:
    """Rates of chromosome and arm errors, for each combination of the values of the columns `by`.

    By default, for all cells and for each column of the sheet. A list of results adds the column `sample`.
    """
    columns = None if by is None else _listed(by)
    table = stacked(_each(result, lambda sample: rates.error_rates(sample, columns)))
    return table.drop(columns="sample") if isinstance(result, ONE_RESULT) else table


def clone_shares(result: Result, by: str | Sequence[str] | None = None) -> pd.DataFrame:
    """The clones' shares of the same groups as in `error_rates`."""
    with _opened(result) as sample:
        sample.require_calls()
        return groups.clone_shares(sample, None if by is None else _listed(by))


def frequency_table(results: Results) -> pd.DataFrame:
    """How often each window of the genome is gained and lost, with every sample weighing the same."""
    return frequencies.frequency_table(list(_each(results, Landscape.of).values()))


def driver_table(results: Results) -> pd.DataFrame:
    """A row for each sample and each cancer gene that any of them has changed."""
    return drivers.driver_table(_each(results, drivers.driver_changes))


def _listed(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _each[Read](results: Result | Results, read: Callable[[Sample], Read]) -> dict[str, Read]:
    """What `read` makes of each result, by a name that tells it from the others. One is open at a time."""
    names, places, found = [], [], []
    listed = [results] if isinstance(results, ONE_RESULT) else results
    for number, result in enumerate(listed, 1):
        place = Path(str(number) if isinstance(result, AnnData) else result).resolve()
        if place not in places:
            with _opened(result) as sample:
                sample.require_calls()
                names.append(sample.name)
                places.append(place)
                found.append(read(sample))
    if not found:
        raise InputError("There is no result. Give at least one, such as OUTDIR/SAMPLE/SAMPLE.h5ad.")
    return dict(zip(distinct_labels(names, places), found, strict=True))


def split(
    result: Location,
    input: Location,
    outdir: Location,
    *,
    fasta: Location | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Write one indexed BAM for each clone, from the `input` that the run was given. CRAM needs its `fasta`.

    Returns the `file`, `clone`, `cells` and `reads` of each BAM. Those with no clone hold all other reads.
    """
    from karyoflow.stages.split import split  # Other functions do not wait for numba to load.

    options = Options(fasta=Path(fasta) if fasta else None, threads=threads)
    return split(Path(result), Path(input), Path(outdir), options)


@contextmanager
def _opened(result: Result) -> Iterator[Sample]:
    if isinstance(result, AnnData):
        yield Sample(result.copy() if result.is_view else result)
    else:
        with Parts(Path(result)) as stored:
            yield Sample(stored)
