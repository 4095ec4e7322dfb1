"""Steps in a process of their own, so that one killed for its memory does not take the run with it.

multiprocessing would import the caller's script again, or fork a process that holds threads.
"""

import logging
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable

from karyoflow.environment import log_to_stderr
from karyoflow.errors import EXPECTED, KaryoflowError, describe


def run_in_child(job: Callable[[], None]) -> None:
    """Call `job`, which has to be picklable, in a new interpreter."""
    request = pickle.dumps((logging.getLogger("karyoflow").getEffectiveLevel(), job))
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    child = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=False)
    if child.returncode == -signal.SIGKILL:
        raise KaryoflowError("The system killed the step, most likely because memory ran out.")
    if child.returncode:
        raise KaryoflowError(child.stdout.decode() or f"The step crashed with status {child.returncode}.")


def serve() -> None:
    level, job = pickle.load(sys.stdin.buffer)
    log_to_stderr(level)
    try:
        job()
    except EXPECTED as error:
        sys.stdout.buffer.write(describe(error).encode())
        sys.exit(1)
