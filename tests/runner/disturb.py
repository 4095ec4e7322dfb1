"""`python disturb.py kill|fill ARGUMENTS...` runs karyoflow once for each step named on standard input.

The mishap strikes in that step. Each run is a process of its own, and is answered with a line of JSON: its
exit status and all that it printed. The runs are forked, so that the libraries are loaded only once.
"""

import importlib
import json
import os
import signal
import sys
import tempfile
from contextlib import suppress
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from karyoflow.cli import main
from karyoflow.runner import schedule
from karyoflow.steps import STEPS

mishap, *arguments = sys.argv[1:]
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


def disturbed(victim, step, *inputs, **keywords):
    if step == victim:
        {"kill": kill, "fill": fill}[mishap]()
    return perform(step, *inputs, **keywords)


def run(victim, printed):
    for stream in (sys.stdout, sys.stderr):
        os.dup2(printed.fileno(), stream.fileno())
    schedule.perform = partial(disturbed, victim)
    main(arguments)


for step in STEPS:
    importlib.import_module(f"karyoflow.stages.{step}")

for line in sys.stdin:
    with tempfile.TemporaryFile("w+") as printed:
        process = get_context("fork").Process(target=run, args=(line.strip(), printed))
        process.start()
        process.join()
        printed.seek(0)
        print(json.dumps([process.exitcode, printed.read()]), flush=True)
