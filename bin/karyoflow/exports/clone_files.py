"""The files that `karyoflow split` writes for one sample, and the table that marks them as its own."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from karyoflow.exports.text import write_table
from karyoflow.store.outdir import refuse_foreign, refuse_replacing

UNASSIGNED, NO_CELL = "unassigned", "no_cell"
TABLE_HEADER = b"file\tclone\tcells\treads\n"
SUFFIXES = ("", ".bai", ".csi")
MAX_CLONE_LETTERS = 40


class CloneFiles:
    def __init__(self, folder: Path, sample: str, clones: Iterable[str]) -> None:
        self.folder, self.table = folder, folder / f"{sample}.split.tsv"
        self.names = [f"{sample}.{label}.bam" for label in (*clone_labels(clones), UNASSIGNED, NO_CELL)]
        self.earlier: list[Path] = []
        if self.table.is_file() and (text := self.table.read_bytes()).startswith(TABLE_HEADER):
            listed = re.findall(
                rf"^({re.escape(sample)}\.[\w+-]+\.bam)\t", text.decode(errors="replace"), re.M
            )
            self.earlier = self.paths(listed)

    def paths(self, names: Iterable[str]) -> list[Path]:
        return [*(self.folder / (name + suffix) for name in names for suffix in SUFFIXES), self.table]

    def check(self, inputs: Iterable[Path]) -> None:
        """Stop unless only the files of an earlier split would be replaced, and no input."""
        refuse_replacing(inputs, [*self.paths(self.names), *self.earlier])
        refuse_foreign(self.paths(self.names), ours=self.earlier)

    def publish(self, table: pd.DataFrame, drafts: Mapping[str, Path], scratch: Path) -> None:
        """Replace an earlier split. The table comes first, so that no file is ever there without it."""
        write_table(table, scratch / self.table.name)
        for path in self.earlier:
            path.unlink(missing_ok=True)
        for name, draft in {self.table.name: scratch / self.table.name, **drafts}.items():
            draft.replace(self.folder / name)


def clone_labels(clones: Iterable[str]) -> list[str]:
    """Parts of file names that are safe in a shell, and distinct even where letter case is ignored."""
    labels: dict[str, str] = {}
    for clone in clones:
        label = plain = "clone_" + re.sub(r"[^A-Za-z0-9+-]", "_", clone)[:MAX_CLONE_LETTERS]
        number = 1
        while label.lower() in labels:
            number += 1
            label = f"{plain}_{number}"
        labels[label.lower()] = label
    return list(labels.values())
