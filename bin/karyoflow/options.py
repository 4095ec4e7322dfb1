"""Every parameter of a run, with its only default. The command line and Nextflow both read these."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import Field, dataclass, field, fields
from glob import glob
from math import inf
from numbers import Integral
from pathlib import Path
from typing import Any, get_args

from karyoflow.errors import InputError
from karyoflow.steps import STAGES

READS_BIN_SIZE = 20_000

Paths = tuple[Path, ...]


def option(default: Any, help: str, stages: str = "", **limits: Any) -> Any:
    """Declare a parameter.

    `stages` names the steps that read it, so that a change repeats only those and what follows them.
    `limits` are `choices`, `minimum` and `maximum`.
    """
    return field(default=default, metadata={"help": help, "stages": tuple(stages.split()), **limits})


def value_type(parameter: Field) -> Any:
    """`int` for a parameter declared as `int` or as `int | None`."""
    return (*get_args(parameter.type), parameter.type)[0]


def listed_paths(name: str, value: Any) -> Iterator[Path]:
    """The files of an option that takes several. A text may hold patterns, and commas between paths."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value)):  # noqa: PTH113
        yield Path(value)
    elif isinstance(value, str):
        for entry in map(str.strip, value.split(",")):
            matches = sorted(glob(entry, recursive=True)) if set(entry) & set("*?[") else [entry]  # noqa: PTH207
            if not (entry and matches):
                raise InputError(f"--{name}: no file matches {entry!r}. Correct it.")
            yield from map(Path, matches)
    elif isinstance(value, Sequence) and value:
        for entry in value:
            yield from listed_paths(name, entry)
    else:
        raise InputError(f"The option {name} is {value!r}. Give a path, or a list of paths.")


def checked(parameter: Field, value: Any) -> Any:
    """`value` as the parameter's type, if it is one that the command line would accept."""
    kind, limits = value_type(parameter), parameter.metadata
    if kind == Paths:
        return tuple(listed_paths(parameter.name, value))
    if "choices" in limits:
        is_valid, expected = value in limits["choices"], f"one of {', '.join(map(repr, limits['choices']))}"
    elif kind is int:
        least, most = limits["minimum"], limits.get("maximum", inf)
        is_valid = isinstance(value, Integral) and not isinstance(value, bool) and least <= int(value) <= most
        expected = f"a whole number from {least:,}" + (f" to {most:,}" if most < inf else "")
    else:
        is_valid = isinstance(value, (str, os.PathLike) if kind is Path else str) and value != ""
        expected = "a path" if kind is Path else "a text"
    if not is_valid:
        raise InputError(f"The option {parameter.name} is {value!r}. Give {expected}.")
    return kind(value)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The parameters of a run, apart from its input and output folder."""

    sample: str | None = option(None, "The sample's name, if there is no sheet. Default: the file's.", "plan")
    genome: str | None = option(
        None, "The assembly, such as hg38, or 'none'. Default: recognised.", "bins snps assemble"
    )
    sex_contigs: str | None = option(
        None, "Sex chromosomes, comma-separated, or 'none'. Default: X and Y, or Z and W.", "bins assemble"
    )
    fasta: Path | None = option(
        None, "Genome, for GC content and for alleles from CRAM. May be gzipped.", "bins snps assemble"
    )
    gc: Path | None = option(
        None, "GC track (wig, bedGraph or bigWig), in place of --fasta.", "bins assemble"
    )
    mappability: Path | None = option(None, "Mappability track (bigWig, wig or bedGraph).", "bins assemble")
    blacklist: Path | None = option(None, "Regions to mask (BED).", "bins assemble")
    genes: Path | None = option(None, "Genes to annotate (GTF or BED). Default: cancer genes.", "bins export")
    bin_size: int | None = option(
        None,
        f"Bin size in bases. Default: {READS_BIN_SIZE} for reads, and a matrix's own.",
        "bins assemble",
        minimum=1_000,
    )
    contigs: str | None = option(
        None, "Contigs to bin, comma-separated. Default: the chromosomes.", "bins assemble"
    )
    bins: Path | None = option(None, "bins.npz of an earlier run, in place of the genome and tracks.", "bins")
    normals: Paths | None = option(
        None,
        "Earlier result files, whose euploid cells serve as a panel of normals. Comma-separated, or a "
        "pattern in quotes.",
        "plan bins assemble",
    )
    snps: Path | None = option(
        None, "The donor's genotypes or a population's SNPs (VCF or BCF), to call alleles.", "plan assemble"
    )

    barcodes: Path | None = option(None, "The cells of a barcoded BAM. Default: found.", "plan assemble")
    barcode_tag: str = option("CB", "The tag that names a read's cell, or 'none'.", "plan count")
    min_mapq: int = option(20, "Least mapping quality of a counted read.", "count", minimum=0, maximum=255)
    deduplicate: str = option(
        "auto", "Deduplicate files that mark no duplicates.", "count", choices=("auto", "off")
    )
    batch_size: int = option(100, "Cells counted in one task.", "plan", minimum=1, maximum=500)
    regions: int = option(8, "Tasks that share a barcoded BAM.", "plan", minimum=1, maximum=100)

    sctca_preset: str = option(
        "default",
        "scTCA's size and schedule. The paper's needs a GPU.",
        "denoise",
        choices=("default", "paper"),
    )
    sctca_variant: str = option(
        "full",
        "scTCA without its Transformer, without its convolutions, or with MSE.",
        "denoise",
        choices=("full", "wot", "woc", "mse"),
    )
    clones: int | None = option(None, "Number of clones. Default: found.", "cluster call", minimum=1)
    # `plan` hands each sample's rows to `call`, so that an edit repeats only the samples that it concerns.
    curated: Path | None = option(
        None, "An edited copy of cells.tsv, which excludes cells and sets clones and ploidies.", "plan"
    )

    export_bin_size: int = option(
        500_000, "Bin size of the HMMcopy-style table; 1 keeps the run's bins.", "export", minimum=1
    )

    until: str = option("report", "Stop after this stage and write the result so far.", choices=STAGES)
    device: str = option(
        "auto", "Where the networks run.", "denoise cluster", choices=("auto", "cpu", "cuda")
    )
    threads: int | None = option(None, "CPUs to use. Default: all that the process may use.", minimum=1)
    seed: int = option(0, "Seed of every random choice.", "denoise cluster call", minimum=0)

    def __post_init__(self) -> None:
        for parameter in fields(self):
            value = getattr(self, parameter.name)
            if value is not None or parameter.default is not None:
                object.__setattr__(self, parameter.name, checked(parameter, value))

    @property
    def cpus(self) -> int:
        """The number of CPUs to keep busy."""
        return self.threads or os.process_cpu_count() or 1

    def reaches(self, stage: str) -> bool:
        """Whether the run goes as far as `stage`."""
        return STAGES.index(stage) <= STAGES.index(self.until)

    def read_by(self, stage: str) -> dict[str, Any]:
        """The parameters that can change what `stage` writes."""
        return {f.name: getattr(self, f.name) for f in fields(self) if stage in f.metadata["stages"]}
