"""Results that do not depend on the number of threads.

BLAS, PyTorch and scikit-learn cut a sum into one piece per thread, so its rounding depends on how many there
are, and a training magnifies that. A step therefore holds them to one thread. It uses further CPUs through
its own pools, over pieces whose bounds depend on the data alone, and combines the pieces in their order.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import ThreadpoolController

# A library reads these when it is loaded.
LIBRARY_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")

# Thread counts and PyTorch's random state belong to the whole process, so its steps take turns.
TURN = threading.RLock()


@contextmanager
def single_threaded_libraries() -> Iterator[None]:
    """Hold every numerical library to one thread, and give the caller's settings back afterwards."""
    with TURN, loaded_libraries_held(), later_libraries_held(), new_threads_held():
        yield


@contextmanager
def loaded_libraries_held() -> Iterator[None]:
    """A library that is loaded meanwhile is left with as many threads as the others had."""
    torch = sys.modules.get("torch")
    torch_threads = torch.get_num_threads() if torch else None
    libraries = ThreadpoolController()
    threads = {library["filepath"]: library["num_threads"] for library in libraries.info()}
    usual = max(threads.values(), default=1)
    hold(libraries)
    try:
        yield
    finally:
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(torch_threads or usual)
        for library in ThreadpoolController().lib_controllers:
            library.set_num_threads(threads.get(library.filepath, usual))


@contextmanager
def later_libraries_held() -> Iterator[None]:
    before = {name: os.environ[name] for name in LIBRARY_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(LIBRARY_VARIABLES, "1"))
    try:
        yield
    finally:
        for name in LIBRARY_VARIABLES:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def new_threads_held() -> Iterator[None]:
    """OpenMP keeps a count for each thread, and a new thread does not inherit it.

    The profile hook is the one place where Python runs code at the start of every thread, whatever its pool.
    """
    openmp, profiler = ThreadpoolController().select(user_api="openmp"), threading.getprofile()

    def at_start(*_: object) -> None:
        sys.setprofile(profiler)
        hold(openmp)

    threading.setprofile(at_start)
    try:
        yield
    finally:
        threading.setprofile(profiler)


def hold(libraries: ThreadpoolController) -> None:
    libraries.limit(limits=1)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)  # This also reaches the MKL that is built into PyTorch.
