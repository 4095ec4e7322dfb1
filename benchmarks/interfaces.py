"""Time the same runs through the command line, Python and Nextflow, each as a whole process.

    python benchmarks/interfaces.py FOLDER [--matrix TABLE]

FOLDER gets two inputs: the demo's reads with another seed, and a simulated matrix unless one is given. Each
interface stops after QC, carries on to the report, and then repeats the finished run.
`nextflow` has to be on PATH.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from timing import timed

PIPELINE = Path(__file__).resolve().parent.parent
KARYOFLOW = [sys.executable, "-m", "karyoflow"]
SEED = "41"
PYTHON = """
import sys, pathlib, karyoflow
input, until, *fasta = sys.argv[1:]
options = karyoflow.Options(until=until, fasta=pathlib.Path(*fasta) if fasta else None)
assert not karyoflow.run(input, "results", options).failures
"""
PHASES = {"to QC": "assemble", "on to the report": "report", "repeated": "report"}


def commands(input: Path, fasta: list[Path], until: str) -> dict[str, list]:
    given = [
        "--input",
        input,
        "--outdir",
        "results",
        "--until",
        until,
        *(f"--fasta={path}" for path in fasta),
    ]
    return {
        "command line": [*KARYOFLOW, "run", *given],
        "Python": [sys.executable, "-c", PYTHON, input, until, *fasta],
        "Nextflow": ["nextflow", "run", PIPELINE, "-resume", *given],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--matrix", type=Path)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()

    subprocess.run([*KARYOFLOW, "demo", "--input-only", "--outdir", folder, "--seed", SEED], check=True)
    if not arguments.matrix:
        subprocess.run([*KARYOFLOW, "simulate", "--outdir", folder / "matrix", "--seed", SEED], check=True)
    inputs = {
        "reads": (folder / "input" / "samplesheet.csv", [folder / "input" / "genome.fa"]),
        "matrix": ((arguments.matrix or folder / "matrix" / "counts.tsv.gz").resolve(), []),
    }
    print("| Input | Run | Command line | Python | Nextflow |\n|---|---|---|---|---|")
    for name, (input, fasta) in inputs.items():
        runs = folder / "runs" / name
        shutil.rmtree(runs, ignore_errors=True)
        for phase, until in PHASES.items():
            times = [
                str(timed(command, runs / way)) for way, command in commands(input, fasta, until).items()
            ]
            print("|", " | ".join([name, phase, *times]), "|", flush=True)


if __name__ == "__main__":
    main()
