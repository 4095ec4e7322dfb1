"""A run's sections as MultiQC custom content."""

import json
from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from karyoflow.report import overview
from karyoflow.report.html import by_sample, note
from karyoflow.report.listing import Pane, packed_data
from karyoflow.report.outline import CHAPTERS, SECTIONS
from karyoflow.report.overview import Summary

ASSETS = files("karyoflow.report") / "assets"


def custom_content(
    summaries: Mapping[str, Summary], panes: Mapping[str, Mapping[str, Pane]], failures: Mapping[str, str]
) -> dict[str, dict[str, Any]]:
    """The content of each `_mqc.json` file, by a name for it. `panes` is by sample, then by section.

    MultiQC lets content replace other content of the same id, so ids carry a digest of the run's samples.
    """
    run = sha256(json.dumps(sorted({*summaries, *failures})).encode()).hexdigest()[:8]
    bodies = {
        "samples": _html(_assets() + overview.sample_table(summaries, failures)),
        "cell_fates": overview.cell_fates(summaries),
        "read_fates": overview.read_fates(summaries),
    }
    for key in {key for shown in panes.values() for key in shown}:
        absent = Pane(note("Nothing to show for this sample."))
        chosen = {name: shown.get(key, absent) for name, shown in panes.items()}
        data = {digest: column for pane in chosen.values() for digest, column in pane.data.items()}
        bodies[key] = _html(by_sample({name: pane.html for name, pane in chosen.items()}) + packed_data(data))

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


def _html(content: Markup) -> dict[str, Any]:
    return {"plot_type": "html", "data": content}


def _assets() -> Markup:
    """Inside a section, so that they come along into any report that takes the sections."""
    style, script = ((ASSETS / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    return Markup(f"<style>{style}</style><script>{script}</script>")
