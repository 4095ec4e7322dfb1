"""A run's sections as MultiQC custom content."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from karyoflow.readout.cohort.tables import Cohort
from karyoflow.report import overview
from karyoflow.report.cohort import cohort_sections
from karyoflow.report.html import join
from karyoflow.report.outline import CHAPTERS, SECTIONS
from karyoflow.report.picker import Absent, by_sample
from karyoflow.report.samples import Described

ASSETS = files("karyoflow.report") / "assets"
EMBEDDED = (
    "report.css",
    "print.css",
    "links.js",
    "picker.js",
    "search.js",
    "listing.js",
    "figures.js",
    "print.js",
)


def run_id(samples: Iterable[str]) -> str:
    """MultiQC lets content replace other content of the same id, so ids carry this digest."""
    return sha256(json.dumps(sorted(set(samples))).encode()).hexdigest()[:8]


def custom_content(
    run: str,
    samples: Mapping[str, Described],
    failures: Mapping[str, str],
    cohort: Cohort | None,
) -> dict[str, dict[str, Any]]:
    """The content of each `_mqc.json` file, by a name for it."""
    summaries = {name: sample.summary for name, sample in samples.items()}
    panes = {name: sample.panes for name, sample in samples.items()}
    bodies = {
        "samples": _html(run, _assets() + overview.sample_table(summaries, failures)),
        "cell_fates": overview.cell_fates(summaries),
        "read_fates": overview.read_fates(summaries),
    }
    if cohort:
        bodies |= {key: _html(run, section) for key, section in cohort_sections(cohort).items()}
    explorers = {name: summary.explorer for name, summary in summaries.items()}
    for key in {key for shown in panes.values() for key in shown if not isinstance(shown[key], Absent)}:
        bodies[key] = _html(run, by_sample({name: shown[key] for name, shown in panes.items()}, explorers))

    content = {"statistics": {"id": f"karyoflow_statistics_{run}", **overview.general_statistics(summaries)}}
    numbers: Counter[str] = Counter()
    for key, heading in SECTIONS.items():
        if bodies.get(key, {}).get("data"):
            numbers[heading.chapter] += 1
            content[key] = {
                "id": f"karyoflow_{key}_{run}",
                "section_anchor": f"karyoflow-{key}",
                "section_name": f"{len(numbers)}.{numbers[heading.chapter]} {heading.title}",
                "description": heading.description,
                "parent_id": heading.chapter,
                "parent_name": CHAPTERS[heading.chapter][0],
                "parent_description": CHAPTERS[heading.chapter][1],
                **bodies[key],
            }
    return {key: section for key, section in content.items() if section["data"]}


def _html(run: str, content: Markup) -> dict[str, Any]:
    return {"plot_type": "html", "data": Markup('<div data-karyoflow-run="{}">{}</div>').format(run, content)}


def _assets() -> Markup:
    """Inside a section, so that they come along into any report that takes the sections.

    A report of several runs then runs each script several times, which must do no harm.
    """
    tags = {"css": "<style>{}</style>", "js": '<script type="module">{}</script>'}
    return join(
        Markup(tags[name.split(".")[-1]].format((ASSETS / name).read_text(encoding="utf-8")))
        for name in EMBEDDED
    )
