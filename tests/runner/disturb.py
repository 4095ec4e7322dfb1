"""`python disturb.py kill|fill STEP ARGUMENTS...` runs karyoflow, and lets a mishap strike in STEP."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from karyoflow.cli import main
from karyoflow.runner import schedule

mishap, victim, *arguments = sys.argv[1:]
outdir = Path(arguments[arguments.index("--outdir") + 1])
perform = schedule.perform


def kill():
    """Die with the step's first output half written."""

    def before_rename(event, details):
        if event == "os.rename" and Path(details[0]).is_relative_to(outdir):
            os.truncate(details[0], Path(details[0]).stat().st_size // 2)
            signal.raise_signal(signal.SIGKILL)

    sys.addaudithook(before_rename)


def fill():
    """Leave one page free on the file system of the output folder."""
    with (outdir.parent / "filler").open("ab", buffering=0) as filler:
        with suppress(OSError):
            while True:
                filler.write(bytes(1 << 20))
        filler.truncate(max(0, filler.tell() - 4096))


def disturbed(step, *inputs):
    if step == victim:
        {"kill": kill, "fill": fill}[mishap]()
    return perform(step, *inputs)


schedule.perform = disturbed
main(arguments)
