"""Settings of the process. Libraries read most of them when they are imported, so they come first."""

import atexit
import gc
import logging
import os
import shutil
import sys
import tempfile

from karyoflow.options import Options

OBJECTS_PER_COLLECTION = 50_000  # Python collects after 2,000.
THREAD_VARIABLES = (
    "OMP_NUM_THREADS",  # torch, scikit-learn and pyarrow
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "POLARS_MAX_THREADS",  # MultiQC
)


def limit_threads(options: Options) -> None:
    """Hold every library to `--threads`, whether it is loaded yet or not."""
    # Threads that spin while they wait make training several times slower on a machine that others use too.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    if options.threads is None:
        return
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(options.threads)))
    # Numba goes first: starting its threads sets OpenMP's pool, which PyTorch may share, to every CPU.
    if numba := sys.modules.get("numba"):
        numba.set_num_threads(min(options.threads, numba.config.NUMBA_NUM_THREADS))
    else:
        os.environ["NUMBA_NUM_THREADS"] = str(options.threads)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(options.threads)
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(options.threads)


def collect_garbage_seldom() -> None:
    """The collector would scan the libraries' many objects as they load, and again at the exit."""
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    atexit.register(gc.freeze)


def ensure_home() -> None:
    """Stand in for a missing or read-only home, where numba, matplotlib and CUDA keep their caches."""
    if not os.access(os.environ.get("HOME", ""), os.W_OK):
        os.environ["HOME"] = tempfile.mkdtemp(prefix="karyoflow-")
        atexit.register(shutil.rmtree, os.environ["HOME"], ignore_errors=True)


class StderrHandler(logging.Handler):
    """Writes to whatever `sys.stderr` is now: a progress bar replaces it to keep lines above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr, flush=True)


def log_to_stderr(level: int) -> None:
    handler = StderrHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%H:%M:%S"))
    log = logging.getLogger("karyoflow")
    log.handlers, log.propagate = [handler], False  # MultiQC adds a handler of its own to the root
    log.setLevel(level)
