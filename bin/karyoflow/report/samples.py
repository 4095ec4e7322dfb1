"""What each result file shows, drawn side by side."""

from collections.abc import Mapping, Sequence
from os.path import commonpath
from pathlib import Path

from joblib import Parallel, delayed
from natsort import index_natsorted

from karyoflow.errors import InputError
from karyoflow.progress import track
from karyoflow.readout.sample import Sample
from karyoflow.report.links import explorer_beside, published_explorer
from karyoflow.report.overview import Summary
from karyoflow.report.panes import sample_panes
from karyoflow.report.picker import Pane
from karyoflow.store.outputs import RESULT
from karyoflow.store.parts import Parts

MAX_WORKERS = 4  # Each takes up to 1 GB.


def describe_all(
    results: Sequence[Path], failures: Mapping[str, str], outdir: Path | None, cpus: int
) -> tuple[dict[str, Summary], dict[str, dict[str, Pane]]]:
    """Explorers are sought beside the results, from `outdir`. Without it, a scheduler will publish them."""
    results = list({result.resolve(): result for result in results}.values())
    workers = max(1, min(cpus, len(results), MAX_WORKERS))
    # Workers are reused, and stay in the folder in which they were started.
    jobs = (
        delayed(_describe)(result.absolute(), failures, outdir and outdir.absolute()) for result in results
    )
    described = track(Parallel(workers, return_as="generator")(jobs), "report", len(results))
    names, summaries, panes = zip(*described, strict=True) if results else ((), (), ())
    labels = distinct_labels(names, results)
    order = index_natsorted(labels)
    return {labels[i]: summaries[i] for i in order}, {labels[i]: panes[i] for i in order}


def distinct_labels(names: Sequence[str], results: Sequence[Path]) -> list[str]:
    """The samples' names. Several runs of one sample gain the part of their paths that tells them apart."""
    labels = []
    for name, result in zip(names, results, strict=True):
        runs = [path.resolve() for other, path in zip(names, results, strict=True) if other == name]
        place = result.resolve().relative_to(commonpath(runs)).as_posix()
        place = place.removesuffix(f"/{name}.{RESULT}").removesuffix(f"/{name}")
        labels.append(f"{name} ({place})" if len(runs) > 1 else name)
    return labels


def _describe(
    result: Path, failures: Mapping[str, str], outdir: Path | None
) -> tuple[str, Summary, dict[str, Pane]]:
    with Parts(result) as stored:
        if "karyoflow" not in stored.uns:
            raise InputError(f"{result} is no result of karyoflow. Give OUTDIR/SAMPLE/SAMPLE.h5ad.")
        sample = Sample(stored)
        explorer = explorer_beside(result, outdir) if outdir else published_explorer(sample.name)
        return sample.name, Summary.of(sample, explorer), sample_panes(sample, failures.get(sample.name, ""))
