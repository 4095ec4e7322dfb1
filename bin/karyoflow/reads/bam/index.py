"""Where each contig starts in a sorted BAM file, from its BAI or CSI index."""

import posixpath
import struct
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.reads.bam.bgzf import END, DamageError
from karyoflow.store.reading import reading

BAI_DEPTH = 5


def index_candidates(alignments: str) -> list[str]:
    """The places where an index of the file may be."""
    stem, suffix = posixpath.splitext(alignments)
    if suffix.lower() == ".cram":
        return [f"{alignments}.crai", f"{stem}.crai"]
    return [f"{alignments}.bai", f"{alignments}.csi", f"{stem}.bai"]


def find_indexes(origins: Sequence[str], staged: Sequence[Path] | None) -> list[Path | None]:
    """Each file's index: beside it or, if it was copied, the only one of `staged` that bears its name."""
    candidates = [[Path(place) for place in index_candidates(origin)] for origin in origins]
    if staged is None:
        return [next((path for path in paths if path.is_file()), None) for paths in candidates]
    if len(origins) == 1:
        return [next(iter(staged), None)]
    names = Counter(path.name for paths in candidates for path in paths)
    by_name = {path.name: path for path in staged if names[path.name] == 1}
    return [
        next((by_name[path.name] for path in paths if path.name in by_name), None) for paths in candidates
    ]


def contig_starts(index: Path) -> list[int]:
    """The virtual offset of each contig's first record, or END if it has none."""
    with reading(index), xopen(index, "rb", threads=0) as stream:
        content = stream.read()
    try:
        return parse_index(content)
    except (struct.error, DamageError) as error:
        raise InputError(f"{index}: not a whole BAI or CSI index. Make it again, or delete it.") from error


@lru_cache(maxsize=4)  # every region of a file asks
def parse_index(content: bytes) -> list[int]:
    is_csi = content.startswith(b"CSI\1")
    if not is_csi and not content.startswith(b"BAI\1"):
        raise DamageError("its index is neither BAI nor CSI")
    number = struct.Struct("<I")
    depth, extra = struct.unpack_from("<II", content, 8) if is_csi else (BAI_DEPTH, 0)
    at = 16 + extra if is_csi else 4
    bin_start = struct.Struct("<I8xI" if is_csi else "<II")
    summary_bin = (8 ** (min(depth, 10) + 1) - 1) // 7 + 1  # holds totals, not offsets

    starts = []
    (n_contigs,), at = number.unpack_from(content, at), at + 4
    for _ in range(n_contigs):
        first = END
        (n_bins,), at = number.unpack_from(content, at), at + 4
        for _ in range(n_bins):
            bin_number, n_chunks = bin_start.unpack_from(content, at)
            at += bin_start.size
            if bin_number != summary_bin:
                first = min((first, *struct.unpack_from(f"<{2 * n_chunks}Q", content, at)))
            at += 16 * n_chunks
        if not is_csi:
            at += 4 + 8 * number.unpack_from(content, at)[0]  # the linear index
        starts.append(first)
    return starts
