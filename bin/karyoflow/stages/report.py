"""The run's report, from the result files of its samples."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from karyoflow.errors import InputError
from karyoflow.exports.text import write_table
from karyoflow.options import Options
from karyoflow.readout.cohort.tables import Cohort
from karyoflow.report.build import run_multiqc, started_multiqc
from karyoflow.report.content import custom_content, run_id
from karyoflow.report.links import LOCATION
from karyoflow.report.samples import describe_all
from karyoflow.store.atomic import atomic
from karyoflow.store.outdir import refuse_foreign, report_outputs
from karyoflow.store.outputs import COHORT_FILES, LINKS, REPORT, SECTIONS
from karyoflow.versions import software_versions


def report(
    results: Sequence[Path],
    outdir: Path,
    options: Options,
    failures: Mapping[str, str],
    *,
    published: bool = False,
) -> None:
    """Write `multiqc_report.html`, and its sections for any other MultiQC report to `multiqc_sections/`.

    With two or more samples that have calls, the cohort's tables are written beside it.
    `results` may have stopped at any stage from `assemble` on. `failures` maps a sample to what went wrong.
    `published` promises that each sample's outputs will lie in a folder of its name beside the report.
    """
    if not results and not failures:
        raise InputError("There is nothing to report. Give at least one result, OUTDIR/SAMPLE/SAMPLE.h5ad.")
    refuse_foreign([outdir / name for name in (REPORT, *COHORT_FILES.values())], ours=report_outputs(outdir))
    with started_multiqc() as multiqc:
        write_sections(results, outdir, options, failures, published)
        run_multiqc(multiqc, outdir / SECTIONS, outdir / REPORT)


def write_sections(
    results: Sequence[Path], outdir: Path, options: Options, failures: Mapping[str, str], published: bool
) -> None:
    """MultiQC's input, and the cohort's tables."""
    described = describe_all(results, failures, None if published else outdir, options.cpus)
    members = {label: sample.member for label, sample in described.items() if sample.member}
    cohort = Cohort.of(members) if len(members) > 1 else None
    run = run_id([*described, *failures])
    content = custom_content(run, described, failures, cohort)
    documents = {f"karyoflow_{key}_mqc.json": section for key, section in content.items()}
    documents["karyoflow_mqc_versions.yaml"] = {"karyoflow": software_versions()}
    texts = {name: json.dumps(document) for name, document in documents.items()}  # JSON is also YAML.
    texts[LINKS] = LOCATION.format(run=run)
    cohort_files = [outdir / name for name in COHORT_FILES.values()]
    for stale in [*cohort_files, *(outdir / SECTIONS).glob("karyoflow_*_mqc.json")]:
        stale.unlink(missing_ok=True)
    for name, text in texts.items():
        with atomic(outdir / SECTIONS / name) as draft:
            draft.write_text(text, encoding="utf-8")
    if cohort:
        for name, table in cohort._asdict().items():
            write_table(table, outdir / COHORT_FILES[name])
