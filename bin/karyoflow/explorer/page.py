"""The explorer's one file: markup, style, modules and data."""

import json
from base64 import b64encode
from pathlib import Path
from string import Template

from markupsafe import escape

from karyoflow.explorer.document import describe
from karyoflow.explorer.packing import pack
from karyoflow.readout.sample import Sample
from karyoflow.store.atomic import atomic

ASSETS = Path(__file__).parent / "assets"


def write_explorer(sample: Sample, path: Path, threads: int = 1) -> None:
    """Write the page of a sample at any stage from `assemble` on."""
    blocks = pack(describe(sample, threads))
    page = Template((ASSETS / "page.html").read_text(encoding="utf-8")).substitute(
        name=escape(sample.name),
        style=(ASSETS / "page.css").read_text(encoding="utf-8"),
        modules=import_map(),
        data="\n".join(f'<script type="application/zlib">{block}</script>' for block in blocks),
    )
    with atomic(path) as draft:
        draft.write_text(page, encoding="utf-8")


def import_map() -> str:
    """Each module's source under the name by which the others import it, so that no bundler is needed."""
    addresses = {}
    for module in sorted(ASSETS.glob("*.js")):
        source = module.read_bytes() + f"//# sourceURL={module.name}".encode()
        addresses[f"explorer/{module.name}"] = f"data:text/javascript;base64,{b64encode(source).decode()}"
    return json.dumps({"imports": addresses}, indent=0)
