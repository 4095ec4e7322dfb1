"""The time and memory of a command with all its child processes, on Linux."""

import os
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

SAMPLING_SECONDS = 0.2  # More samples would take CPU time from the command.


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float  # the peak of all processes together

    def __str__(self) -> str:
        """A busy machine shows in the ratio of the two times."""
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} CPU), {self.gigabytes:.1f} GB"


def resident_bytes(process: int | str) -> int:
    with suppress(OSError):  # It may just have ended.
        folder = Path(f"/proc/{process}")
        children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
        pages = int((folder / "statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") + sum(map(resident_bytes, children))
    return 0


def timed(command: list, folder: Path, **variables: str) -> Cost:
    """Run `command` in `folder`, where its output is left as `log.txt`."""
    folder.mkdir(parents=True, exist_ok=True)
    start, before, peak = time.perf_counter(), os.times(), 0
    with (folder / "log.txt").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=os.environ | variables)
    while process.poll() is None:
        peak = max(peak, resident_bytes(process.pid))
        with suppress(subprocess.TimeoutExpired):
            process.wait(SAMPLING_SECONDS)
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{(folder / 'log.txt').read_text()}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - start, cpu, peak / 1e9)
