"""What each result file shows, drawn side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, delayed
from natsort import index_natsorted

from karyoflow.errors import InputError
from karyoflow.progress import track
from karyoflow.readout.cohort.labels import distinct_labels
from karyoflow.readout.cohort.member import Member
from karyoflow.readout.sample import Sample
from karyoflow.report.links import explorer_beside, published_explorer
from karyoflow.report.overview import Summary
from karyoflow.report.panes import sample_panes
from karyoflow.report.picker import Pane
from karyoflow.store.parts import Parts

MAX_WORKERS = 4  # Each takes up to 1 GB.


class Described(NamedTuple):
    name: str
    summary: Summary
    panes: dict[str, Pane]
    member: Member | None  # of the cohort, if the sample has calls and is not alone


def describe_all(
    results: Sequence[Path], failures: Mapping[str, str], outdir: Path | None, cpus: int
) -> dict[str, Described]:
    """Explorers are sought beside the results, from `outdir`. Without it, a scheduler will publish them."""
    results = list({result.resolve(): result for result in results}.values())
    workers = max(1, min(cpus, len(results), MAX_WORKERS))
    # Workers are reused, and stay in the folder in which they were started.
    jobs = (
        delayed(_describe)(result.absolute(), failures, outdir and outdir.absolute(), len(results) > 1)
        for result in results
    )
    described = list(track(Parallel(workers, return_as="generator")(jobs), "report", len(results)))
    labels = distinct_labels([sample.name for sample in described], results)
    return {labels[i]: described[i] for i in index_natsorted(labels)}


def _describe(result: Path, failures: Mapping[str, str], outdir: Path | None, in_cohort: bool) -> Described:
    with Parts(result) as stored:
        if "karyoflow" not in stored.uns:
            raise InputError(f"{result} is no result of karyoflow. Give OUTDIR/SAMPLE/SAMPLE.h5ad.")
        sample = Sample(stored)
        explorer = explorer_beside(result, outdir) if outdir else published_explorer(sample.name)
        panes = sample_panes(sample, failures.get(sample.name, ""))
        member = Member.of(sample) if in_cohort and sample.has_calls else None
        return Described(sample.name, Summary.of(sample, explorer), panes, member)
