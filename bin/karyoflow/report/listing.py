"""Long tables, which the browser searches, sorts and shows a page at a time."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256

import pandas as pd
from markupsafe import Markup

from karyoflow.plots.style import STATE_COLOURS
from karyoflow.report.html import join


@dataclass(frozen=True)
class Pane:
    """What one sample shows in one section."""

    html: Markup
    data: Mapping[str, str] = field(default_factory=dict)  # packed columns of listings, by digest


def listing(table: pd.DataFrame, kinds: Mapping[str, str], hint: str, rank: pd.Series) -> Pane:
    """`kinds` says how report.js shows a column that is not text. Rows start in the order of `rank`.

    A column is stored under the digest of its content, so 24 samples share one copy of the genes' names.
    """
    data: dict[str, str] = {}

    def store(values: pd.Series) -> str:
        text = values.to_json(orient="values", double_precision=3).encode()
        digest = sha256(text).hexdigest()[:16]
        data[digest] = b64encode(gzip.compress(text, 6, mtime=0)).decode()
        return digest

    columns = [{"name": name, "kind": kinds.get(name, "text"), "data": store(table[name])} for name in table]
    layout = {"columns": columns, "rank": store(rank), "hint": hint, "colours": STATE_COLOURS}
    return Pane(Markup('<div class="kf-listing" data-layout="{}"></div>').format(json.dumps(layout)), data)


def packed_data(data: Mapping[str, str]) -> Markup:
    block = Markup('<script type="text/plain" data-column="{}">{}</script>')
    return join(block.format(digest, content) for digest, content in data.items())
