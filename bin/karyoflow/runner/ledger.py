"""What has finished in an output folder, and from which inputs."""

import fcntl
import filecmp
import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from karyoflow.errors import KaryoflowError
from karyoflow.runner.superseded import Superseded
from karyoflow.store.atomic import atomic
from karyoflow.store.outputs import WORK

Signature = list[Any]  # a file's place, size and time of modification


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


class Ledger:
    """Runs each step in a folder of its own, beside a record of what it read and wrote."""

    def __init__(self, outdir: Path) -> None:
        self.outdir = outdir
        self.work = outdir / WORK
        self.superseded = Superseded(outdir)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system lifts the lock however this process ends."""
        self.work.mkdir(parents=True, exist_ok=True)
        with (self.work / "lock").open("w") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError) as error:
                raise KaryoflowError(
                    f"Another run is writing to {self.outdir}. Wait for it, or give another --outdir."
                ) from error
            yield

    def signature(self, path: Path, moved_to: Path | None = None) -> Signature | None:
        """What identifies a file without reading it. It survives a move of the output folder."""
        if not path.exists():
            return None
        status, path = path.stat(), moved_to or path
        place = path.relative_to(self.outdir) if path.is_relative_to(self.outdir) else path.resolve()
        return [str(place), status.st_size, status.st_mtime_ns]

    def step(self, name: str, inputs: Any, write: Callable[[Path], None], into: Path | None = None) -> bool:
        """Call `write(work / name)` unless it finished before and its outputs are intact. Say if it ran.

        `inputs` is anything that JSON holds, and paths. An interrupted step finds its folder as it left it,
        provided that the inputs are the same. With `into`, the outputs move there once all are written.
        """
        folder, record_path = self.work / name, self.work / f"{name}.json"
        key = hashlib.sha256(json.dumps(inputs, default=self.signature).encode()).hexdigest()
        record = json.loads(record_path.read_bytes()) if record_path.exists() else {}
        if record.get("key") == key and record["finished"] and self.recall(record["outputs"]):
            return False

        if (record.get("key") != key or into) and folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True, exist_ok=True)
        save(record_path, key=key, finished=False, outputs=[])
        write(folder)
        outputs = files_under(folder)
        if into:
            targets = [into / draft.relative_to(folder) for draft in outputs]
            # If the run dies among the moves, the next one has to know these files for its own.
            moving = [self.signature(*paths) for paths in zip(outputs, targets, strict=True)]
            save(record_path, key=key, finished=False, outputs=moving)
            outputs = list(map(publish, outputs, targets, strict=True))
        save(record_path, key=key, finished=True, outputs=[self.signature(path) for path in outputs])
        return True

    def recall(self, signatures: list[Signature]) -> bool:
        """Whether all these outputs are intact. If so, those that were set aside return to their places."""
        places = {}
        for signature in signatures:
            output = self.outdir / signature[0]
            candidates = [output] if output.exists() else self.superseded.copies_of(output)
            intact = [path for path in candidates if self.signature(path, output) == signature]
            if not intact:
                return False
            places[output] = intact[0]
        for output, place in places.items():
            if place != output:
                self.superseded.move(place, output)
        return True

    def published(self) -> dict[Path, bool]:
        """Each file that a step has put in the output folder, and whether it is still as it was."""
        records = [
            *self.work.glob("export/*.json"),
            *self.work.glob("report.json"),
            *self.work.glob("bins.json"),
        ]
        signatures = [signature for path in records for signature in json.loads(path.read_bytes())["outputs"]]
        return {
            self.outdir / entry[0]: self.signature(self.outdir / entry[0]) == entry for entry in signatures
        }


def save(path: Path, **record: Any) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(record))


def publish(draft: Path, target: Path) -> Path:
    """Move `draft` to `target`. An equal file stays in place, so that what was made from it stays valid."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.exists() and filecmp.cmp(draft, target, shallow=False):
        draft.unlink()
        return target
    return draft.replace(target)
