"""plan: check the input and divide it into samples and counting tasks."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path

from karyoflow.inputs.alleles.planning import plan_alleles
from karyoflow.inputs.curation.matching import plan_curation
from karyoflow.inputs.naming import renamed
from karyoflow.inputs.sheets.folder import folder_files
from karyoflow.inputs.sheets.layout import conflicts, describe, find_sources, grouped
from karyoflow.inputs.sheets.rows import file_rows, folder_rows
from karyoflow.inputs.sheets.samplesheet import locate
from karyoflow.inputs.validation import Validation
from karyoflow.options import Options
from karyoflow.progress import kept_warnings
from karyoflow.reads.bam.alignments import is_alignment
from karyoflow.stages.digests import code_digest
from karyoflow.steps import STEPS
from karyoflow.store.atomic import atomic
from karyoflow.store.plan import Plan


def plan(
    input: Path,
    out: Path,
    options: Options,
    *,
    origin: str | None = None,
    listing: Path | None = None,
    absent: Collection[str] = (),
    copies: Mapping[str, Path] | None = None,
) -> Plan:
    """Write and return the plan, or raise all problems of the input at once.

    A task that sees only a copy of `input` gives its `origin`, and for a folder the `listing` of its files.
    The files that the input names are then opened only as `copies`, and those in `absent` are missing.
    """
    is_local = origin is None
    place = locate(str(input.absolute()) if origin is None else origin)
    is_folder = listing is not None or (is_local and input.is_dir())
    with kept_warnings() as of_input:
        if is_folder:
            files = listing.read_text(encoding="utf-8").splitlines() if listing else folder_files(input)
            rows, problems = folder_rows(place, files)
        else:
            rows, problems = file_rows(input, place)
    if options.sample is not None:
        rows = renamed(rows, options.sample)

    planned = Plan(header=None, batches=[], samples=[], code={step: code_digest(step) for step in STEPS})
    for name, members in sorted(grouped(rows, lambda row: row.sample).items()):
        with kept_warnings() as of_sample:
            sources = find_sources(members, options, per_cell=is_folder)
        problems += conflicts(members, sources)
        sample, batches = describe(name, sources, options)
        problems += plan_alleles(members, sample, batches, options)
        sample["warnings"] = sorted(of_input + of_sample)
        planned["samples"].append(sample)
        planned["batches"] += batches

    validation = Validation(rows, planned, options, problems)
    validation.check_names()
    validation.check_options()
    if options.curated and rows:
        with validation.collecting():
            planned["curation"] = plan_curation(options.curated, planned["samples"])
    if is_local:
        validation.check_files()
    else:
        validation.report_missing(absent)
        validation.check_copies(copies or {})
    validation.conclude()

    alignments = [row.path for row in rows if is_alignment(row.path)]
    planned["header"] = min(alignments, key=lambda path: (path in validation.damaged, path), default=None)
    with atomic(out) as draft:
        draft.write_text(json.dumps(planned, sort_keys=True), encoding="utf-8")
    return planned
