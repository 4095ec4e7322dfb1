"""BGZF, the gzip in blocks that holds a BAM file."""

import struct
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import IO

import deflate

READ_BYTES = 1 << 18  # inflates to about 1 MB, which stays in the processor's cache
BLOCK_START = struct.Struct("<4s8x4sH")  # gzip's magic, BGZF's field, the block's size less one
MAGIC = (b"\x1f\x8b\x08\x04", b"BC\x02\x00")
EOF_BLOCK = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
MAX_BLOCK_BYTES = 1 << 16
END = 1 << 78  # a virtual offset past every file


class DamageError(Exception):
    """The bytes are not what the format promises."""


def inflate(
    stream: IO[bytes], start: int = 0, stop: int = END, threads: int = 1, read_bytes: int = READ_BYTES
) -> Iterator[list[bytearray]]:
    """Runs of inflated blocks from one virtual offset up to another. Every checksum is verified."""
    runs = compressed_runs(stream, start, stop, read_bytes)
    if threads == 1:
        yield from map(inflate_run, runs)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(inflate_run, runs, buffersize=2 * threads)


def compressed_runs(
    stream: IO[bytes], start: int, stop: int, read_bytes: int
) -> Iterator[list[tuple[memoryview, slice]]]:
    """Runs of whole blocks, each with the part of its content that lies between the offsets."""
    offset, skip = divmod(start, MAX_BLOCK_BYTES)
    last, keep = divmod(stop, MAX_BLOCK_BYTES)
    if offset:
        stream.seek(offset)
    rest = memoryview(b"")
    while offset <= last and (more := stream.read(read_bytes)):
        rest, run = memoryview(b"".join((rest, more))), []
        while offset <= last and len(rest) >= BLOCK_START.size:
            gzip_magic, bgzf_magic, size = BLOCK_START.unpack_from(rest)
            if (gzip_magic, bgzf_magic) != MAGIC:
                raise DamageError(f"no BGZF block at byte {offset:,}")
            size += 1
            if size > len(rest):
                break
            run.append((rest[:size], slice(skip, keep if offset == last else None)))
            rest, offset, skip = rest[size:], offset + size, 0
        yield run
    if rest and offset <= last:
        raise DamageError(f"it ends inside the block at byte {offset:,}")


def inflate_run(run: Iterable[tuple[memoryview, slice]]) -> list[bytearray]:
    contents = []
    for block, wanted in run:
        size = min(int.from_bytes(block[-4:], "little"), MAX_BLOCK_BYTES)
        try:
            content = deflate.gzip_decompress(block, size)
        except (deflate.DeflateError, ValueError) as error:
            raise DamageError("a block fails its checksum") from error
        contents.append(content if wanted == slice(0, None) else content[wanted])
    return contents
