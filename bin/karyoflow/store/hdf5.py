"""Writing HDF5 on a disk that may fill up."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py


class PatientFile(io.FileIO):
    """Keeps a failed write from HDF5, which cannot close a file after one and then crashes the process."""

    failure: OSError | None = None

    def readinto(self, buffer: Any) -> int:
        """HDF5 takes what lies past the end of the file, and so what was lost, for zeros."""
        space = memoryview(buffer).cast("B")
        filled = super().readinto(space) or 0
        space[filled:] = bytes(len(space) - filled)
        return len(space)

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        with self.noting_failure():
            while rest:
                rest = rest[super().write(rest) :]
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        with self.noting_failure():
            return super().truncate(size)
        return 0

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = OSError(error.errno, error.strerror, str(self.name))


@contextmanager
def create_hdf5(path: Path) -> Iterator[h5py.File]:
    """Open a new file. If a write fails, its `OSError` is raised once the file is closed."""
    with PatientFile(path, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                yield file
        finally:
            if raw.failure:
                raise raw.failure
