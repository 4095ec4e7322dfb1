"""Sections that show one sample at a time, so that the report is as long for 24 samples as for one."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from markupsafe import Markup

from karyoflow.report.html import join, note
from karyoflow.report.links import leads_to


@dataclass(frozen=True)
class Absent:
    """Why a sample has nothing for a section. A section is left out if no sample has anything."""

    reason: str


Pane = Markup | Absent  # This is what one sample shows in one section.


def by_sample(panes: Mapping[str, Pane], explorers: Mapping[str, PurePosixPath | None]) -> Markup:
    options = join(Markup('<option value="{0}">{0}</option>').format(name) for name in panes)
    picker = Markup(
        '<div class="kf-picker"><label>Sample <select autocomplete="off">{}</select></label>'
        '<button data-step="-1" aria-label="Previous sample">&lsaquo;</button>'
        '<button data-step="1" aria-label="Next sample">&rsaquo;</button></div>'
    ).format(options)
    shown = join(
        Markup('<div class="kf-pane" data-sample="{}"{}{}>{}</div>').format(
            name,
            leads_to(explorers[name]),
            " data-unpicked" if rank else "",
            note(pane.reason) if isinstance(pane, Absent) else pane,
        )
        for rank, (name, pane) in enumerate(panes.items())
    )
    return (picker if len(panes) > 1 else Markup()) + shown


def pick_button(name: str) -> Markup:
    return Markup('<button class="kf-pick" data-sample="{0}">{0}</button>').format(name)
