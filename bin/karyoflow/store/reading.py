"""Failures to read a file, as messages that name it."""

import errno
from collections.abc import Iterator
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
        raise InputError(f"{path}: not UTF-8 text. Save it as 'CSV UTF-8' or as plain UTF-8 text.") from error
    except (OSError, EOFError, DEFLATE_ERROR) as error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):  # no fault of this file
            raise
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({cause}). Check the path, or copy it again.") from error
