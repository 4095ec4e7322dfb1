"""The genome from which htslib restores the bases of CRAM records."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from xopen import xopen

from karyoflow.errors import InputError
from karyoflow.genome.contigs import some
from karyoflow.genome.recognition import matching_lengths
from karyoflow.reads.bam.alignments import open_alignments, read_header
from karyoflow.reads.bam.htslib import start_tool
from karyoflow.store.reading import reading


def prepare_reference(fasta: Path | None, paths: Iterable[Path], scratch: Path) -> Path | None:
    """An indexed genome in `scratch` for those of `paths` that are CRAM, or None if none is.

    htslib would look a contig up wherever a file's header points, if the index did not list it. So the index
    lists every contig, as the files spell it.
    """
    crams = list(filter(is_cram, paths))
    if not crams:
        return None
    if fasta is None:
        raise InputError(f"{crams[0]}: is CRAM, whose bases cannot be read without its genome. Give --fasta.")
    reference, index = scratch / "genome.fa", scratch / "genome.fa.fai"
    place_uncompressed(fasta, reference)
    with start_tool("samtools", "faidx", str(reference.absolute())) as process:
        if process.wait():
            raise InputError(
                f"{fasta}: htslib cannot index it, which reading CRAM needs. Give a FASTA file whose lines "
                "are of equal length."
            )
    entries = dict(line.split("\t", 1) for line in index.read_text(encoding="utf-8").splitlines())
    lengths = {name: int(entry.split()[0]) for name, entry in entries.items()}
    spellings: dict[str, str] = {}
    for path in crams:
        contigs = read_header(path).contigs
        if any(lengths.get(spellings.get(name, "")) != length for name, length in contigs.items()):
            spellings |= spelt_in_genome(contigs, path, lengths, fasta)
    index.write_text(
        "".join(f"{name}\t{entries[own]}\n" for name, own in spellings.items()), encoding="utf-8"
    )
    return reference


def is_cram(path: Path) -> bool:
    with open_alignments(path) as (_, found):
        return found


def place_uncompressed(fasta: Path, place: Path) -> None:
    """htslib reads the genome anew for each file, and would inflate it each time or not at all."""
    with reading(fasta):
        with fasta.open("rb") as stream:
            is_plain = stream.read(1) == b">"
        if is_plain:
            place.symlink_to(fasta.absolute())
            return
        with xopen(fasta, "rb", threads=0) as source, place.open("wb") as copy:
            shutil.copyfileobj(source, copy)


def spelt_in_genome(
    contigs: dict[str, int], path: Path, lengths: dict[str, int], fasta: Path
) -> dict[str, str]:
    """The genome's name for each of a file's contigs. It must have all of them, at equal lengths."""
    spelt = matching_lengths(contigs, lengths, fasta)
    if missing := [name for name in contigs if name not in spelt]:
        raise InputError(
            f"{fasta}: has no contig {some(missing)}, which {path} lists. To read the bases of CRAM, give "
            "as --fasta the very genome that it was written with. No other is looked up."
        )
    return spelt
