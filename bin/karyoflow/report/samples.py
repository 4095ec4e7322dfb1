"""What each result file shows, drawn side by side."""

from collections.abc import Sequence
from pathlib import Path

from joblib import Parallel, delayed
from natsort import natsorted

from karyoflow.errors import InputError
from karyoflow.progress import track
from karyoflow.readout.sample import Sample
from karyoflow.report.listing import Pane
from karyoflow.report.overview import Summary
from karyoflow.report.panes import sample_panes
from karyoflow.store.parts import Parts

MAX_WORKERS = 4  # each takes up to 1 GB


def describe_all(results: Sequence[Path], cpus: int) -> tuple[dict[str, Summary], dict[str, dict[str, Pane]]]:
    workers = max(1, min(cpus, len(results), MAX_WORKERS))
    jobs = (delayed(_describe)(result, cpus // workers) for result in results)
    described = track(Parallel(workers, return_as="generator")(jobs), "report", len(results))
    summaries, panes = {}, {}
    for name, summary, shown in natsorted(described, key=lambda sample: sample[0]):
        if name in summaries:
            raise InputError(f"Two results are of the sample {name!r}. Give one, or report them apart.")
        summaries[name], panes[name] = summary, shown
    return summaries, panes


def _describe(result: Path, threads: int) -> tuple[str, Summary, dict[str, Pane]]:
    with Parts(result) as stored:
        if "karyoflow" not in stored.uns:
            raise InputError(f"{result} is no result of karyoflow. Give OUTDIR/SAMPLE/SAMPLE.h5ad.")
        sample = Sample(stored)
        return sample.name, Summary.of(sample), sample_panes(sample, threads)
