"""The checks of `plan`. They collect problems instead of raising the first."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from unicodedata import normalize

from karyoflow.errors import InputError
from karyoflow.genome.assemblies import assembly_name
from karyoflow.genome.bins import Bins
from karyoflow.genome.contigs import some
from karyoflow.inputs.alleles.folder import find_files
from karyoflow.inputs.alleles.planning import NO_ALLELES_IN_MATRIX
from karyoflow.inputs.alleles.vcf import read_vcf_header
from karyoflow.inputs.binning import header_bins
from karyoflow.inputs.matrices.header import is_anndata, matrix_header
from karyoflow.inputs.sheets.barcodes import read_barcodes
from karyoflow.inputs.sheets.layout import grouped
from karyoflow.inputs.sheets.matching import unmatched_lists
from karyoflow.inputs.sheets.samplesheet import Row
from karyoflow.limits import check_size
from karyoflow.options import Options
from karyoflow.progress import log
from karyoflow.reads.bam.alignments import is_alignment, read_header
from karyoflow.store.outputs import RESERVED_NAMES
from karyoflow.store.plan import NO_TAG, Plan

READS_ONLY = ("bins", "barcode_tag", "min_mapq", "deduplicate")  # These options do nothing to a matrix.
SHOWN_PROBLEMS = 200  # More would push the first off any screen.


class Validation:
    def __init__(self, rows: list[Row], planned: Plan, options: Options, problems: list[str]) -> None:
        self.rows, self.planned, self.options = rows, planned, options
        self.problems = problems  # each stops the run
        self.damaged: dict[str, str] = {}  # file to its fault, which fails only its samples
        self.bins: Bins | None = None  # once a header has been read

    @contextmanager
    def collecting(self, where: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems += [where + problem for problem in error.problems]

    def check_names(self) -> None:
        """Samples whose folders would be one on macOS or Windows are most likely one sample."""
        for name, (first, *_) in grouped(self.rows, lambda row: row.sample).items():
            if name.casefold().rstrip(". ") in RESERVED_NAMES:
                self.problems.append(
                    f"{first.where}a sample cannot be named {name!r}, as one of the run's own outputs is. "
                    f"Give it another name{'' if first.where else ' with --sample'}."
                )
        for same in grouped(
            self.rows, lambda row: normalize("NFKC", row.sample).casefold().rstrip(".")
        ).values():
            if other := next((row for row in same if row.sample != same[0].sample), None):
                self.problems.append(
                    f"{other.where}the samples {same[0].sample!r} and {other.sample!r} are all but the same. "
                    "Spell them alike, or rename one."
                )

    def check_options(self) -> None:
        options, batches, tag = self.options, self.planned["batches"], self.options.barcode_tag
        is_barcoded = any(batch["region"] for batch in batches)
        if batches and not (options.fasta or options.gc or options.bins):
            self.problems.append("Reads need GC content. Give the genome with --fasta, or a track with --gc.")
        if options.genome:
            with self.collecting():
                assembly_name(options.genome)
        if options.normals:
            from karyoflow.inputs.normals import open_normals  # It loads pandas.

            with self.collecting():
                open_normals(options.normals)
        for name in READS_ONLY if not batches else ():
            if getattr(options, name) != getattr(Options, name):
                flag = "--" + name.replace("_", "-")
                self.problems.append(f"{flag} applies to reads, and the input is counts. Leave it out.")
        if options.snps:
            self.check_snps_option(options.snps)
        if options.barcodes and not is_barcoded:
            self.problems.append("--barcodes is given, but the input has no barcoded file. Leave it out.")
        elif options.barcodes:
            with self.collecting():
                read_barcodes(options.barcodes)
        if not re.fullmatch("[A-Za-z][A-Za-z0-9]", tag) and (is_barcoded or tag != NO_TAG):
            self.problems.append(f"--barcode-tag is {tag!r}. Give a tag of two letters, such as CB.")

    def check_snps_option(self, snps: Path) -> None:
        samples = self.planned["samples"]
        unfit = [sample["name"] for sample in samples if not (sample["batches"] or "allele_files" in sample)]
        if len(unfit) == len(samples):
            self.problems.append(f"--snps is given, but {NO_ALLELES_IN_MATRIX}")
        elif unfit:
            log.warning("--snps does not apply to %s: %s", some(unfit), NO_ALLELES_IN_MATRIX)
        with self.collecting():
            read_vcf_header(snps)

    def first_rows(self, column: str) -> dict[str, str]:
        """Each file in a column that repeats from row to row, with where it first stands."""
        return {getattr(row, column): row.where for row in reversed(self.rows) if getattr(row, column)}

    def report_missing(self, missing: Collection[str]) -> None:
        named = [(path, row.where) for row in self.rows for path in row.files]
        named += [*self.first_rows("snps").items(), *self.first_rows("alleles").items()]
        self.problems += [where + not_a_file(path) for path, where in named if path in missing]

    def check_allele_files(self) -> None:
        for path, where in self.first_rows("snps").items():
            with self.collecting(where):
                if Path(path).is_dir():
                    raise InputError(
                        f"{path} is a folder. Give a VCF; cellsnp-lite's folder goes under alleles."
                    )
                if not Path(path).exists():
                    raise InputError(not_a_file(path))
                read_vcf_header(Path(path))
        for folder, where in self.first_rows("alleles").items():
            with self.collecting(where):
                if not Path(folder).exists():
                    raise InputError(not_a_file(folder))
                find_files(folder)

    def check_copies(self, copies: Mapping[str, Path]) -> None:
        """Try the lists of barcodes in a task that has only copies of some files, by their origins."""
        first = len(self.problems)
        for path, where in {path: row.where for row in self.rows for path in row.files[1:]}.items():
            if path in copies:
                with self.collecting(where):
                    read_barcodes(copies[path])
        if self.options.barcodes:
            with self.collecting():
                read_barcodes(self.options.barcodes)
        at_hand = deepcopy(self.planned)
        at_hand["batches"] = [batch for batch in at_hand["batches"] if copies.keys() >= set(batch["files"])]
        for entry in at_hand["batches"] + at_hand["samples"]:
            entry["files"] = [str(copies.get(origin, origin)) for origin in entry["files"]]
        self.problems += unmatched_lists(at_hand, self.options)
        for origin, copy in copies.items():
            self.problems[first:] = [problem.replace(str(copy), origin) for problem in self.problems[first:]]

    def check_files(self) -> None:
        """Open every file, and read as much of it as is quick."""
        missing = {path for row in self.rows for path in row.files if not Path(path).is_file()}
        self.report_missing(missing)
        present = sorted(
            (row for row in self.rows if missing.isdisjoint(row.files)), key=lambda row: row.path
        )
        for path, where in {path: row.where for row in present for path in row.files[1:]}.items():
            with self.collecting(where):
                read_barcodes(Path(path))
        with self.collecting():
            if self.options.genes and not self.planned["batches"]:  # otherwise `bins` checks them
                from karyoflow.inputs.annotation.genes import read_genes  # It loads pandas.

                read_genes(self.options.genes)
        self.problems += unmatched_lists(self.planned, self.options)
        self.check_allele_files()

        agreed = None  # files with equal headers share one object
        for row in present:
            contigs = self.read_contigs(row)
            if contigs is not None and contigs is not agreed:
                with self.collecting(row.where):
                    self.bins = self.bins or header_bins(contigs, row.path, self.options)
                    self.bins.spellings(contigs, row.path)
                    agreed = contigs

    def read_contigs(self, row: Row) -> dict[str, int] | None:
        """The contigs of a row's header, or None for a matrix or a damaged file."""
        path = Path(row.path)
        try:
            if is_alignment(row.path):
                return read_header(path).contigs
            if not is_anndata(path):
                matrix_header(path)
        except InputError as error:
            self.damaged[row.path] = f"{row.where}{error}"
        return None

    def conclude(self) -> None:
        """Raise everything found, unless some sample can finish."""
        for sample in self.planned["samples"]:
            with self.collecting():
                check_size(
                    f"Sample {sample['name']}", len(sample["sources"]), len(self.bins) if self.bins else 1
                )
        doomed = {row.sample for row in self.rows if row.path in self.damaged}
        if self.problems or len(doomed) == len(self.planned["samples"]):
            problems = self.problems + list(self.damaged.values())
            if len(problems) > SHOWN_PROBLEMS:
                problems[SHOWN_PROBLEMS:] = [f"And {len(problems) - SHOWN_PROBLEMS:,} more problems."]
            raise InputError(*problems)
        for problem in self.damaged.values():
            log.warning("%s Its sample will fail.", problem)


def not_a_file(path: str) -> str:
    if "://" in path:
        return f"{path} was not found. Check the address; only Nextflow can fetch one."
    if Path(path).is_dir():
        return f"{path} is a folder. Give each of its files a row, or give it as --input."
    return f"{path} does not exist. Correct the path; in a sheet it starts at the sheet's folder."
