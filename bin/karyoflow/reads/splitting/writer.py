"""A sorted, indexed BAM file, which samtools writes from a pipe of records."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from karyoflow.errors import KaryoflowError
from karyoflow.reads.bam.htslib import start_tool

BAI_BASES = 1 << 29  # Longer contigs need a CSI index.
COMPRESSION_LEVEL = 4  # pysam's wheels compress with zlib, whose usual 6 takes 70% longer to save 6%.

Write = Callable[[bytes | memoryview], None]


def index_suffix(contigs: dict[str, int]) -> str:
    return ".bai" if max(contigs.values(), default=0) <= BAI_BASES else ".csi"


@contextmanager
def bam_writer(path: Path, index: Path, threads: int, sorting_bytes: int | None) -> Iterator[Write]:
    """Yield a function that takes uncompressed BAM. Without `sorting_bytes`, it must come sorted."""
    command = ["sort", "-m", str(sorting_bytes // threads)] if sorting_bytes else ["view"]
    command += ["-O", f"bam,level={COMPRESSION_LEVEL}"]
    command += ["--no-PG", "-@", str(threads), "--write-index", "-o", f"{path}##idx##{index}", "-"]
    messages = path.with_suffix(".log")

    def failure() -> KaryoflowError:
        process.wait()
        said = messages.read_text(errors="replace").strip().splitlines() or ["no message"]
        return KaryoflowError(
            f"samtools could not write a BAM file ({said[-1]}). Check that there is disk space and memory"
            + ("." if sorting_bytes else ", and that the input is sorted as its header says.")
        )

    def write(content: bytes | memoryview) -> None:
        try:
            pipe.write(content)
        except BrokenPipeError:
            raise failure() from None

    with messages.open("wb") as errors:
        process = start_tool("samtools", *command, stdin=subprocess.PIPE, stderr=errors)
    assert process.stdin is not None
    pipe = process.stdin
    try:
        yield write
    except BaseException:
        process.kill()
        raise
    finally:
        process.communicate()
    if process.returncode:
        raise failure()
