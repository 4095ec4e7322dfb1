"""IGV, BED and Newick."""

import re
from itertools import count
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from karyoflow.exports.medicc2 import ROOT, taxon_names
from karyoflow.exports.text import write_table
from karyoflow.readout.tree import Clade
from karyoflow.store.atomic import atomic
from karyoflow.store.names import split_names
from karyoflow.store.schema import NO_CALL

BED_MAX_SCORE = 1000
PLAIN_LABEL = re.compile(r"[A-Za-z][A-Za-z0-9.-]*")  # Newick needs no quotes around these.


def write_seg(segments: pd.DataFrame, path: Path) -> None:
    """IGV reads a file without negative values as absolute copy number."""
    table = segments.set_axis(["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"], axis=1)
    write_table(table, path, preamble="#type=COPY_NUMBER\n")


def _bed_carriers(clones: str) -> str:
    """Percent-encoded, since BED has no quotes and a space may end a field."""
    return ",".join(quote(clone, safe="") for clone in split_names(clones)) or "private"


def _newick_label(taxon: str) -> str:
    return taxon if PLAIN_LABEL.fullmatch(taxon) else "'" + taxon.replace("'", "''") + "'"


def write_bed(events: pd.DataFrame, path: Path) -> None:
    """BED6, 0-based and half-open. The score is the confidence.

    The name is event|kind|copies|carriers, and then |major+minor if the alleles are known.
    """
    minors = events.get("minor_copy_number", [NO_CALL] * len(events))
    names = [
        f"{event.event}|{event.kind}|{event.copy_number}|{_bed_carriers(event.clones)}"
        + (f"|{event.copy_number - minor}+{minor}" if minor != NO_CALL else "")
        for event, minor in zip(events.itertuples(), minors, strict=True)
    ]
    table = events[["chr", "start", "end"]].assign(
        start=events["start"] - 1,
        name=names,
        score=(events["confidence"] * BED_MAX_SCORE).round().astype(int),
        strand=".",
    )
    table["chr"] = table["chr"].astype(str)
    write_table(table.sort_values(["chr", "start", "end"]), path, header=False)


def write_newick(root: Clade, path: Path) -> None:
    """The tree in the only shape that MEDICC2 takes. A branch's length is its number of events.

    The normal genome is a leaf beside the root, every node has two children, and the name of every ancestor
    has `internal` in it. Where more than two branches meet, branches of length 0 join them in pairs.
    """
    joints, taxa = count(1), taxon_names(root.leaves())

    def pair(nodes: list[Clade]) -> str:
        return f"({branch(nodes[:1])},{branch(nodes[1:])})"

    def branch(siblings: list[Clade]) -> str:
        if len(siblings) > 1:
            return f"{pair(siblings)}internal_joint{next(joints)}:0"
        (node,) = siblings
        label = (
            f"{pair(node.children)}internal_{node.name}" if node.children else _newick_label(taxa[node.name])
        )
        return f"{label}:{node.events}"

    with atomic(path) as draft:
        draft.write_text(f"({ROOT}:0,{branch(root.children)});\n", encoding="utf-8")
