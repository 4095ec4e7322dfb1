"""Progress of long steps: a bar on a terminal, an occasional line in a log."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

LOG_EVERY_SECONDS = 30  # This shows life without flooding a cluster's log.

Item = TypeVar("Item")
log = logging.getLogger("karyoflow")


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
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
