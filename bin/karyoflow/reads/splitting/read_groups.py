"""Giving records their cell as their read group."""

from collections.abc import Iterable

import numpy as np
from numba import njit
from numba.extending import register_jitable

from karyoflow.reads.bam.records import Records, int32
from karyoflow.reads.splitting.headers import header_value

TAG_START = b"RGZ"
TAG_START_BYTES = len(TAG_START)


class ReadGroups:
    """The tag RG of each cell, end to end."""

    def __init__(self, cells: Iterable[str]) -> None:
        tags = [TAG_START + header_value(cell) + b"\0" for cell in cells]
        self.tags = np.frombuffer(b"".join(tags), np.uint8)
        self.edges = np.cumsum([0, *map(len, tags)])
        self.longest = max(map(len, tags))

    def relabelled(
        self, records: Records, rows: np.ndarray, cells: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The bytes of `rows` with the tags of their `cells` in place of their own, and each row's edges."""
        content = np.empty(len(records.content) + len(rows) * self.longest, np.uint8)
        old = records.content, records.offset[rows], records.tag("RG")[rows]
        return content, relabel(*old, cells, self.tags, self.edges, content)


@register_jitable
def append(target: np.ndarray, at: int, source: np.ndarray, start: int, stop: int) -> int:
    """Copy a span of `source` to `at`, and return where it ends. Unsigned indices make the loop fast."""
    for byte in range(stop - start):
        target[np.uint64(at + byte)] = source[np.uint64(start + byte)]
    return at + stop - start


@njit(cache=True, nogil=True)
def relabel(
    content: np.ndarray,
    offsets: np.ndarray,
    old_values: np.ndarray,
    cells: np.ndarray,
    tags: np.ndarray,
    tag_edges: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    edges = np.zeros(len(offsets) + 1, np.int64)
    for row in range(len(offsets)):
        start = offsets[row]
        stop = old_start = old_stop = start + 4 + int32(content, start)
        if old_values[row, 0]:
            old_start, old_stop = old_values[row, 0] - TAG_START_BYTES, min(old_values[row, 1] + 1, stop)
        at = append(out, edges[row], content, start, old_start)
        at = append(out, at, content, old_stop, stop)
        edges[row + 1] = append(out, at, tags, tag_edges[cells[row]], tag_edges[cells[row] + 1])
        size = edges[row + 1] - edges[row] - 4
        for byte in range(4):
            out[edges[row] + byte] = size >> 8 * byte & 0xFF
    return edges
