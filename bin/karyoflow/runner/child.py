"""Steps in a process of their own.

One that is killed for its memory then does not take the run with it, and the process loads its libraries
while the run is still at earlier steps. multiprocessing would import the caller's script again, or fork a
process that holds threads.
"""

import importlib
import logging
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

from karyoflow.environment import collect_garbage_seldom, log_to_stderr
from karyoflow.errors import EXPECTED, KaryoflowError, describe

Job = Callable[[], None]


class Child:
    """An interpreter that takes picklable jobs in turn. It starts when needed, and again if it has died."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, modules: Sequence[str] = ()) -> subprocess.Popen[bytes]:
        """Have it import `modules`, unless it runs already. This does not wait."""
        if self.process is None or self.process.poll() is not None:
            self.close()
            level = logging.getLogger("karyoflow").getEffectiveLevel()
            code = f"from {__name__} import serve; serve({level}, {list(modules)})"
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        return self.process

    def run(self, job: Job, meanwhile: Job = lambda: None) -> None:
        """Have it call `job`, and call `meanwhile` here."""
        process = self.start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):  # Its exit status will say more.
            pickle.dump(job, process.stdin)
            process.stdin.flush()
        meanwhile()
        try:
            failure = pickle.load(process.stdout)
        except EOFError:
            if process.wait() == -signal.SIGKILL:
                failure = "The system killed the step, most likely because memory ran out."
            else:
                failure = f"The step crashed with status {process.returncode}."
        if failure:
            raise KaryoflowError(failure)

    def close(self) -> None:
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None


def run_in_child(job: Job) -> None:
    with closing(Child()) as child:
        child.run(job)


def serve(level: int, modules: list[str]) -> None:
    """Answer each job on standard input with the message of its failure, or with an empty one."""
    jobs = os.fdopen(sys.stdin.fileno(), "rb")
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # The parent reports an interruption.
    collect_garbage_seldom()
    log_to_stderr(level)
    for module in modules:
        importlib.import_module(module)
    while jobs.peek():
        try:
            pickle.load(jobs)()
        except EXPECTED as error:
            pickle.dump(describe(error), answers)
        else:
            pickle.dump("", answers)
