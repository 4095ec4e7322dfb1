"""The run's report, from the result files of its samples."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.options import Options
from karyoflow.report.build import run_multiqc
from karyoflow.report.content import custom_content
from karyoflow.report.outline import CHAPTERS
from karyoflow.report.samples import describe_all
from karyoflow.store.atomic import atomic
from karyoflow.store.outdir import refuse_foreign, report_outputs
from karyoflow.store.outputs import REPORT, SECTIONS
from karyoflow.versions import software_versions


def report(results: Sequence[Path], outdir: Path, options: Options, failures: Mapping[str, str]) -> None:
    """Write `multiqc_report.html`, and its sections for any other MultiQC report to `multiqc_sections/`.

    `results` may have stopped at any stage from `assemble` on. `failures` maps a sample to what went wrong.
    """
    if not results and not failures:
        raise InputError("There is nothing to report. Give at least one result, OUTDIR/SAMPLE/SAMPLE.h5ad.")
    refuse_foreign([outdir / REPORT], ours=report_outputs(outdir))
    content = custom_content(*describe_all(results, options.cpus), failures)
    documents = {f"karyoflow_{key}_mqc.json": section for key, section in content.items()}
    documents["karyoflow_mqc_versions.yaml"] = {"karyoflow": software_versions()}
    documents["multiqc_config.yaml"] = {"custom_content": {"order": list(CHAPTERS)}}
    for stale in (outdir / SECTIONS).glob("karyoflow_*_mqc.json"):
        stale.unlink()
    for name, document in documents.items():
        with atomic(outdir / SECTIONS / name) as draft:
            draft.write_text(json.dumps(document), encoding="utf-8")  # JSON is also YAML.
    run_multiqc(outdir / SECTIONS, outdir / REPORT)
