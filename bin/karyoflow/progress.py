"""The log, and the progress of long steps: a bar on a terminal, or an occasional line."""

import logging
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

LOG_EVERY_SECONDS = 30  # This shows life without flooding a cluster's log.
FULL_PATH = re.compile(r"/|\w+://")

log = logging.getLogger("karyoflow")


def track[Item](items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield `items` while showing how many of `total` are done."""
    from rich.console import Console  # Steps that only log do not wait for it to load.
    from rich.progress import track as bar

    console = Console(stderr=True)
    if console.is_terminal:
        yield from bar(items, description, total=total, console=console, transient=True)
        return
    logged = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - logged > LOG_EVERY_SECONDS:
            log.info("%s: %d of %d", description, done, total)
            logged = time.monotonic()
        yield item


@contextmanager
def kept_warnings() -> Iterator[list[str]]:
    """The warnings that the block logs, each once, for the verdict. They are still logged as they are.

    Files go by their base names, which are the same wherever a scheduler has staged them.
    """
    warnings: list[str] = []

    def shorten(value: object) -> object:
        is_file = isinstance(value, Path) or (isinstance(value, str) and FULL_PATH.match(value))
        return Path(str(value)).name if is_file else value

    def keep(record: logging.LogRecord) -> bool:
        if record.levelno == logging.WARNING:
            text = record.msg % tuple(map(shorten, record.args)) if record.args else record.msg
            if text not in warnings:
                warnings.append(text)
        return True

    log.addFilter(keep)
    try:
        yield warnings
    finally:
        log.removeFilter(keep)
