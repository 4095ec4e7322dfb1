"""IGV, BED, MEDICC2 and Newick."""

from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from karyoflow.exports.text import write_table
from karyoflow.readout.sample import Sample
from karyoflow.readout.tree import Clade
from karyoflow.store.atomic import atomic

MEDICC2_MAX_COPIES = 8  # the size of its alphabet
MEDICC2_ROOT = "diploid"  # its default --normal-name
BED_MAX_SCORE = 1000


def write_seg(segments: pd.DataFrame, path: Path) -> None:
    """IGV reads a file without negative values as absolute copy number."""
    table = segments.set_axis(["ID", "chrom", "loc.start", "loc.end", "num.mark", "seg.mean"], axis=1)
    write_table(table, path, preamble="#type=COPY_NUMBER\n")


def write_bed(events: pd.DataFrame, path: Path) -> None:
    """BED6, 0-based and half-open. The name is event|kind|copies|carriers and the score is the confidence."""
    names = [
        f"{event.event}|{event.kind}|{event.copy_number}|{event.clones or 'private'}"
        for event in events.itertuples()
    ]
    table = events[["chr", "start", "end"]].assign(
        start=events["start"] - 1,
        name=names,
        score=(events["confidence"] * BED_MAX_SCORE).round().astype(int),
        strand=".",
    )
    table["chr"] = table["chr"].astype(str)
    write_table(table.sort_values(["chr", "start", "end"]), path, header=False)


def write_medicc2(sample: Sample, path: Path) -> None:
    """The clones and the normal genome on the same segments, 0-based and half-open.

    The normal genome is written out because the root that MEDICC2 assumes has two copies of a man's X.
    """
    state = np.column_stack([sample.var["normal_state"], sample.varm["clone_state"]])
    called = (state >= 0).all(axis=1) & (state[:, 0] > 0) & ~sample.var["masked"].to_numpy()
    bins, state = sample.var[called], np.minimum(state[called], MEDICC2_MAX_COPIES)
    opens = np.diff(np.column_stack([bins["chr"].cat.codes, state]), axis=0, prepend=-1).any(axis=1)
    shared = {
        "chrom": bins["chr"].array[opens],
        "start": bins["start"].to_numpy()[opens] - 1,
        "end": bins["end"].to_numpy()[np.roll(opens, -1)],
    }
    profiles = [
        pd.DataFrame({"sample_id": name, **shared, "total_cn": copies})
        for name, copies in zip([MEDICC2_ROOT, *sample.clones], state[opens].T, strict=True)
    ]
    write_table(pd.concat(profiles), path)


def write_newick(root: Clade, path: Path) -> None:
    """The tree in the only shape that MEDICC2 takes. A branch's length is its number of events.

    The normal genome is a leaf beside the root, every node has two children, and the name of every ancestor
    has `internal` in it. Where more than two branches meet, branches of length 0 join them in pairs.
    """
    joints = count(1)

    def pair(nodes: list[Clade]) -> str:
        return f"({branch(nodes[:1])},{branch(nodes[1:])})"

    def branch(siblings: list[Clade]) -> str:
        if len(siblings) > 1:
            return f"{pair(siblings)}internal_joint{next(joints)}:0"
        (node,) = siblings
        label = f"{pair(node.children)}internal_{node.name}" if node.children else node.name
        return f"{label}:{node.events}"

    with atomic(path) as draft:
        draft.write_text(f"({MEDICC2_ROOT}:0,{branch(root.children)});\n", encoding="utf-8")
