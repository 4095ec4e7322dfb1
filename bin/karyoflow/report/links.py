"""Links to the samples' explorers.

A section cannot know where the page that takes it will lie. So a link is written as plain text, with its
explorer's path from the output folder, and `links.js` completes it once a style sheet locates that folder.
"""

from os.path import relpath
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlencode

from markupsafe import Markup

from karyoflow.store.outputs import EXPLORER

LOCATION = """\
/* Given to MultiQC with --custom-css-file, this file turns on the links to one run's explorers.
   The value is the address of the run's output folder as seen from the report: "." if the report lies in it,
   or else such as "../run1" or "https://example.org/run1". */
[data-karyoflow-run="{run}"] {{ --karyoflow-outdir: "."; }}
"""


def published_explorer(sample: str) -> PurePosixPath:
    """Where a scheduler puts the explorer, from the output folder."""
    return PurePosixPath(sample, f"{sample}.{EXPLORER}")


def explorer_beside(result: Path, outdir: Path) -> PurePosixPath | None:
    """The way from `outdir` to the explorer that lies beside a result, if there is one."""
    explorer = result.resolve().with_suffix(f".{EXPLORER}")
    return PurePosixPath(relpath(explorer, outdir.resolve())) if explorer.is_file() else None


def leads_to(explorer: PurePosixPath | None) -> Markup:
    """The attribute of an element whose links all lead to this explorer."""
    return Markup(' data-explorer="{}"').format(quote(str(explorer))) if explorer else Markup()


def link(text: object, **view: str) -> Markup:
    """`view` is what the explorer opens on, such as `event="E12"`."""
    return Markup('<a data-view="{}">{}</a>').format(urlencode(view, quote_via=quote), text)


def gene_links(names: str) -> list[Markup]:
    """One for each name of a list that is joined by commas."""
    return [link(name, gene=name) for name in names.split(",") if name]
