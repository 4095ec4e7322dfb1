"""The run's report, from the result files of its samples."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from joblib import Parallel, delayed
from natsort import natsorted

from karyoflow.errors import InputError
from karyoflow.io.atomic import atomic
from karyoflow.io.parts import Parts
from karyoflow.options import Options
from karyoflow.progress import track
from karyoflow.readout.sample import Sample
from karyoflow.report.build import multiqc
from karyoflow.report.content import custom_content
from karyoflow.report.listing import Pane
from karyoflow.report.outline import CHAPTERS
from karyoflow.report.overview import Summary
from karyoflow.report.panes import sample_panes
from karyoflow.versions import software_versions

MAX_WORKERS = 4  # each takes up to 1 GB


def report(results: Sequence[Path], outdir: Path, options: Options, failures: Mapping[str, str]) -> None:
    """Write `multiqc_report.html`, and its sections for any other MultiQC report to `multiqc_sections/`.

    `results` may have stopped at any stage from `assemble` on. `failures` maps a sample to what went wrong.
    """
    if not results and not failures:
        raise InputError("There is nothing to report. Give at least one result, OUTDIR/SAMPLE/SAMPLE.h5ad.")
    sections = outdir / "multiqc_sections"
    with multiqc(sections, outdir / "multiqc_report.html"):
        content = custom_content(*_describe_all(results, options.cpus), failures)
        documents = {f"karyoflow_{key}_mqc.json": section for key, section in content.items()}
        documents["karyoflow_mqc_versions.yaml"] = {"karyoflow": software_versions()}
        documents["multiqc_config.yaml"] = {"custom_content": {"order": list(CHAPTERS)}}
        for stale in sections.glob("karyoflow_*_mqc.json"):
            stale.unlink()
        for name, document in documents.items():
            with atomic(sections / name) as draft:
                draft.write_text(json.dumps(document), encoding="utf-8")  # JSON is also YAML


def _describe_all(
    results: Sequence[Path], cpus: int
) -> tuple[dict[str, Summary], dict[str, dict[str, Pane]]]:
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
