"""An earlier run's outputs, set aside so that none can pass for this run's and none is lost."""

import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path

from karyoflow.store.outputs import REPORT, SECTIONS, SUPERSEDED

EDITED = "-edited"  # A folder whose name ends so holds files that someone changed. Nothing replaces those.


class Superseded:
    """`OUTDIR/superseded/TIME/` is laid out like `OUTDIR`, and holds what the run of that time found."""

    def __init__(self, outdir: Path) -> None:
        self.outdir, self.folder = outdir, outdir / SUPERSEDED

    def set_aside(self, paths: Iterable[Path], suffix: str = "") -> None:
        stamps = (f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{number}{suffix}" for number in count(1))
        shelf = next(self.folder / stamp for stamp in stamps if not (self.folder / stamp).exists())
        for path in paths:
            self.move(path, shelf / path.relative_to(self.outdir))

    def copies_of(self, output: Path) -> list[Path]:
        copies = (shelf / output.relative_to(self.outdir) for shelf in self.shelves())
        return [copy for copy in copies if copy.is_file()]

    def shelves(self) -> list[Path]:
        return [shelf for shelf in sorted(self.folder.glob("*/")) if not shelf.name.endswith(EDITED)]

    def drop_replaced(self, current: Collection[Path]) -> None:
        """Delete an earlier report once there is a new one, and a sample's files once all have successors.

        So a sample that now stops early, or fails, keeps its earlier result whole.
        """
        for shelf in self.shelves():
            for entry in list(shelf.iterdir()):
                files = list(entry.iterdir()) if entry.is_dir() else [entry]
                successors = {self.outdir / path.relative_to(shelf) for path in files}
                if entry.name == SECTIONS:
                    successors = {self.outdir / REPORT}
                for path in files if successors <= set(current) else []:
                    path.unlink()
                    self.prune(path.parent)

    def move(self, path: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)
        self.prune(path.parent)

    def prune(self, folder: Path) -> None:
        """Remove a folder, and those above it within the output folder, as far as they are empty."""
        with suppress(OSError):
            while folder != self.outdir:
                folder.rmdir()
                folder = folder.parent
