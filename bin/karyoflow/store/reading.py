"""Failures to read a file, as messages that name it."""

import errno
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from isal import isal_zlib

from karyoflow.errors import InputError

DEFLATE_ERROR = cast(type[Exception], isal_zlib.error)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name `path` and the remedy when reading it fails."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: mixes encodings, or is not text. Save it as 'CSV UTF-8'.") from error
    except (OSError, EOFError, DEFLATE_ERROR) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):  # no fault of this file
            raise
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({cause}). Check the path, or copy it again.") from error


def file_identity(path: Path | str) -> Hashable:
    """What all paths to one file share, through links of any kind. A file out of reach has only its path."""
    try:
        status = Path(path).stat()
    except OSError, ValueError:
        return path
    # Some network file systems number their files loosely, so size and time must agree as well.
    return (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns) if status.st_ino else path
