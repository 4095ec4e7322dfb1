"""Time counting against samtools, featureCounts and bcftools, as whole processes with equal threads.

    python benchmarks/counting.py FOLDER [cells] [single] [barcoded] [small] [unmarked] [alleles]
        [cram] [barcoded_cram] [fasta]

The inputs are made in FOLDER on first use, up to 8 GB for each case. Per-cell files are
copies of a few distinct ones. Files are read once before they are timed, so none waits for the disk.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from synthetic_genome import write_bgzip, write_gzip
from synthetic_reads import CHROMOSOMES, CONTIGS, concatenate, write_bam, write_genome, write_vcf

BIN_SIZE = 20_000
DISTINCT_FILES = 2
PILEUP_FILES = 10
CASES = ["cells", "single", "barcoded", "small", "unmarked", "alleles", "cram", "barcoded_cram", "fasta"]
RULE = ["-q", "20", "-F", "0xF84"]
FLAG_AND_MAPQ, TAGS = 0x12, 0x800


def decoding(fields: int) -> list[str]:
    """Without these options, samtools 1.16 loads a CRAM's genome and restores every base just to count."""
    return ["--input-fmt-option", f"required_fields={fields}", "--input-fmt-option", "decode_md=0"]


class Bench:
    def __init__(self, folder: Path, n_records: int, threads: int, repeats: int) -> None:
        self.folder, self.n_records, self.threads, self.repeats = folder, n_records, threads, repeats
        self.out, self.gc, self.regions = folder / "out", folder / "gc.wig", folder / "bins.saf"
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(0)
        with self.gc.open("w") as gc, self.regions.open("w") as regions:
            for name, length in CHROMOSOMES.items():
                gc.write(f"fixedStep chrom={name} start=1 step={BIN_SIZE} span={BIN_SIZE}\n")
                gc.writelines(f"{value:.4f}\n" for value in rng.normal(0.41, 0.04, length // BIN_SIZE))
                starts = range(0, length, BIN_SIZE)
                regions.writelines(f"{name}_{at}\t{name}\t{at + 1}\t{at + BIN_SIZE}\t+\n" for at in starts)

    def time(self, label: str, command: list[object], files: list[Path]) -> float:
        """Return the least wall time of the repeats, and print it with its CPU time and peak memory."""
        if not self.repeats:
            return np.nan
        subprocess.run(["cat", *files], stdout=subprocess.DEVNULL, check=True)
        runs = []
        for _ in range(self.repeats):
            shutil.rmtree(self.out, ignore_errors=True)
            self.out.mkdir()
            with (self.folder / "log").open("w") as log:
                began = time.perf_counter()
                process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=self.out)
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(f"{label} failed: see {log.name}")
            runs.append(
                (time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024)
            )
        wall, cpu, peak = min(runs)
        print(f"  {label:44}{wall:7.1f} s{cpu:7.1f} CPU s{peak:7} MB", flush=True)
        return wall

    def karyoflow(self, source: Path, until: str, files: list[Path], snps: Path | None = None) -> float:
        command = [sys.executable, "-m", "karyoflow", "run", "--input", source, "--outdir", self.out]
        options = ["--gc", self.gc, "--until", until, "--threads", self.threads]
        options += ["--snps", snps] if snps else []
        return self.time(
            f"{source.name} --until {until}{' --snps' * bool(snps)}", [*command, *options], files
        )

    def each(self, files: list[Path]) -> list[object]:
        """The start of a command that runs once for each file."""
        listing = self.folder / "files.txt"
        listing.write_text("\0".join(map(str, files)))
        return ["xargs", "-0", "-a", listing, "-n", 1, "-P", self.threads]

    def cell_files(self, name: str, n_cells: int, **kind: bool) -> list[Path]:
        suffix, write = ("cram", self.write_cram) if name == "cram" else ("bam", write_bam)
        files = [self.folder / name / f"cell{number}.{suffix}" for number in range(n_cells)]
        files[0].parent.mkdir(exist_ok=True)
        for number, path in enumerate(files):
            if not path.exists() and number < DISTINCT_FILES:
                write(path, self.n_records // n_cells, seed=number, **kind)
            elif not path.exists():
                shutil.copyfile(files[number % DISTINCT_FILES], path)
        return files

    def joined(self, name: str, files: list[Path]) -> Path:
        path = self.folder / name / "cell.bam"
        if not path.exists():
            path.parent.mkdir()
            concatenate(files, path)
        return path

    def cells(self, paired: bool = True) -> None:
        """100 per-cell files of read pairs."""
        files = self.cell_files("cells" if paired else "single", 100, paired=paired)
        samtools = self.time("samtools view -c", [*self.each(files), "samtools", "view", "-c", *RULE], files)
        command = ["featureCounts", "-F", "SAF", "-a", self.regions, "-o", "counts", "-T", self.threads]
        command += ["-Q", 20, "--primary", "--ignoreDup", *["-p"] * paired]
        peer = self.time("featureCounts", [*command, *files], files)
        counting = self.karyoflow(files[0].parent, "count", files)
        assembling = self.karyoflow(files[0].parent, "assemble", files)
        print(
            f"  count / samtools {counting / samtools:.2f}; featureCounts / assemble {peer / assembling:.2f}"
        )

    def single(self) -> None:
        """100 per-cell files of single reads."""
        self.cells(paired=False)

    def barcoded_file(self) -> Path:
        path = self.folder / "barcoded.bam"
        if not path.with_suffix(".bam.bai").exists():
            write_bam(path, self.n_records, seed=0, cells=1000, empty=10**6)
            subprocess.run(["samtools", "index", path], check=True)
        return path

    def barcoded(self) -> None:
        """One file of 1,000 cells and a million empty barcodes."""
        path = self.barcoded_file()
        command = ["samtools", "view", "-c", *RULE, "-@", self.threads if self.threads > 1 else 0, path]
        samtools = self.time("samtools view -c", command, [path])
        counting = self.karyoflow(path, "count", [path])
        print(f"  count / samtools {counting / samtools:.2f}")

    def genome(self, compression: str) -> Path:
        path = self.folder / f"{compression}.fa.gz"
        if not path.exists():
            {"gzip": write_gzip, "bgzip": write_bgzip}[compression](path, CONTIGS)
        return path

    def write_cram(self, path: Path, n_records: int, **kind: int) -> None:
        reads = self.folder / "unconverted.bam"
        write_bam(reads, n_records, of_genome=True, **kind)
        command = ["samtools", "view", "-C", "-T", self.genome("bgzip"), "--write-index", "-o", path, reads]
        subprocess.run(command, check=True)
        reads.unlink()

    def cram(self) -> None:
        """100 per-cell CRAM files of read pairs."""
        files = self.cell_files("cram", 100)
        peer = [*self.each(files), "samtools", "view", "-c", *RULE, *decoding(FLAG_AND_MAPQ)]
        samtools = self.time("samtools view -c, of FLAG and MAPQ", peer, files)
        print(f"  count / samtools {self.karyoflow(files[0].parent, 'count', files) / samtools:.2f}")

    def barcoded_cram(self) -> None:
        """One CRAM file of 1,000 cells and a million empty barcodes."""
        path = self.folder / "barcoded.cram"
        if not path.exists():
            self.write_cram(path, self.n_records, seed=0, cells=1000, empty=10**6)
        command = ["samtools", "view", "-c", *RULE, "-@", self.threads if self.threads > 1 else 0, path]
        peers = {"": [], ", of FLAG, MAPQ and tags": decoding(FLAG_AND_MAPQ | TAGS)}
        peers[", of FLAG and MAPQ"] = decoding(FLAG_AND_MAPQ)
        seconds = [self.time(f"samtools view -c{name}", [*command, *peers[name]], [path]) for name in peers]
        counting = self.karyoflow(path, "count", [path])
        print("  count / samtools", ", ".join(f"{counting / samtools:.2f}" for samtools in seconds))

    def fasta(self) -> None:
        """A genome of 3 billion bases, under gzip and under bgzip."""
        header = self.folder / "header.bam"
        write_bam(header, 100, seed=0)
        for genome in map(self.genome, ("gzip", "bgzip")):
            unpack = ["sh", "-c", 'gzip -dc "$0" > /dev/null', genome]
            peer = self.time(f"gzip -dc {genome.name}", unpack, [genome])
            command = [sys.executable, "-m", "karyoflow", "bins", header, "--fasta", genome]
            command += ["--out", "bins.npz", "--threads", self.threads]
            print(f"  bins / gzip {self.time('karyoflow bins', command, [genome]) / peer:.2f}")

    def small(self) -> None:
        """2,000 small files, and one file of the same reads."""
        files = self.cell_files("small", 2000)
        whole = self.joined("one", files)
        many, one = (
            self.karyoflow(files[0].parent, "count", files),
            self.karyoflow(whole.parent, "count", [whole]),
        )
        print(f"  2,000 files / one file {many / one:.2f}")

    def unmarked_file(self) -> Path:
        return self.joined("unmarked", self.cell_files("unmarked_parts", 20, marked=False))

    def unmarked(self) -> None:
        """One unsorted file that marks no duplicates: the most that counting has to remember."""
        whole = self.unmarked_file()
        self.karyoflow(whole.parent, "count", [whole])

    def alleles(self) -> None:
        """The per-cell, barcoded and unmarked files with 2 million SNPs, and without."""
        vcf, cells, barcoded = (
            self.folder / "snps.vcf.gz",
            self.cell_files("cells", 100),
            self.barcoded_file(),
        )
        if not vcf.exists():
            write_vcf(vcf.with_suffix(""))
        unmarked = self.unmarked_file()
        seconds = {}
        for source, files in (
            (cells[0].parent, cells),
            (barcoded, [barcoded]),
            (unmarked.parent, [unmarked]),
        ):
            without, seconds[source] = (self.karyoflow(source, "count", files, snps) for snps in (None, vcf))
            print(f"  with SNPs / without {seconds[source] / without:.2f}")
        genome = self.folder / "genome.fa"
        if not genome.exists():
            write_genome(genome)
        for label, reference in (("--no-reference", ["--no-reference"]), ("-f genome.fa", ["-f", genome])):
            peer = self.pileup(f"bcftools mpileup {label}", [*reference, "-T", vcf], cells)
            print(f"  count / bcftools {seconds[cells[0].parent] / peer:.2f}")

    def pileup(self, label: str, options: list[object], files: list[Path]) -> float:
        """A process for each file, without BAQ or indels. A few files are timed and stand for all."""
        timed = files[:PILEUP_FILES]
        command = [*self.each(timed), "bcftools", "mpileup", *options]
        command += ["-B", "-I", "-q", 20, "-Q", 20, "-a", "AD", "-Ou", "-o", os.devnull]
        return self.time(f"{label}, {len(timed)} files", command, timed) * len(files) / len(timed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", default=CASES)
    parser.add_argument("--records", type=int, default=10**8)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=1, help="0 only makes the inputs")
    arguments = parser.parse_args()
    os.environ["REF_PATH"] = os.devnull  # Otherwise htslib asks a server for a missing reference.
    bench = Bench(arguments.folder.resolve(), arguments.records, arguments.threads, arguments.repeats)
    for name in arguments.cases:
        case = getattr(bench, name)
        print(case.__doc__, flush=True)
        case()


if __name__ == "__main__":
    main()
