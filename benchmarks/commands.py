"""Time every subcommand and every Python function, on a small and a large sample.

    python benchmarks/commands.py FOLDER [--cells 2000] [--seed 43]

The small sample is the demo's reads with another seed, and the large one a simulated tumour's matrix on the
whole genome. `counting.py` times the commands that take reads on large inputs. A command is timed as a whole
process, and a function with its libraries loaded. An untimed demo compiles the kernels first.
"""

import argparse
import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import anndata
from timing import timed

import karyoflow
from karyoflow.steps import PART_STEPS

REGION = "chr1:2M-8M"
Command = tuple[str, str]  # a name, and the arguments


def steps(folder: Path, sheet: str, genome: str = "") -> Iterator[Command]:
    """Each command runs before the next is asked for."""
    yield "plan", f"plan {sheet} {genome} -o plan.json"
    plan, counted = json.loads((folder / "plan.json").read_text()), ""
    if plan["batches"]:
        yield "bins", f"bins input/cells/cell_A02.bam {genome} -o bins.npz"
        yield "snps", "snps input/snps.vcf.gz bins.npz -o sites.npz"
        yield "count", f"count plan.json {plan['batches'][0]['id']} bins.npz --sites sites.npz -o counts.npz"
        counted = "bins.npz counts.npz --sites sites.npz"
    yield "assemble", f"assemble plan.json {plan['samples'][0]['id']} {counted} -o assemble.h5"
    parts = [f"{step}.h5" for step in PART_STEPS]
    for number, step in enumerate(PART_STEPS[1:], 1):
        yield step, f"{step} {' '.join(parts[:number])} -o {parts[number]}"
    yield "export", f"export {' '.join(parts)} -o out" + " --genes input/genes.bed" * bool(genome)

    (result,) = (path.relative_to(folder) for path in folder.glob("out/*.h5ad"))
    shutil.copy(folder / result, folder / "twin.h5ad")
    yield "report", f"report {result} -o report"
    yield "report of two samples", f"report {result} twin.h5ad -o cohort"
    yield "explore", f"explore {result} -o page.html"
    yield "plot", f"plot {result} -o heatmap.png"
    yield "plot --region", f"plot {result} --region {REGION} -o region.png"
    yield "plot --clone", f"plot {result} --clone A -o clone.png"
    yield "plot of two samples", f"plot {result} twin.h5ad -o cohort.png"
    (folder / "curated.csv").write_text(
        f"cell_id,exclude\n{karyoflow.arm_table(folder / result).index[0]},yes\n"
    )
    yield "call --curated", f"call {' '.join(parts[:-1])} --curated curated.csv -o curated.h5"


def small(folder: Path, seed: int) -> Iterator[Command]:
    yield "versions", "versions"
    yield "demo --input-only", f"demo --input-only --outdir . --seed {seed}"
    yield from steps(folder, "input/samplesheet.csv", "--fasta input/genome.fa")
    yield "split", "split out/demo.h5ad --input input/samplesheet.csv -o clones"
    yield "simulate", f"simulate -o matrix --scenario tumour --cells 72 --chromosomes 17 --seed {seed}"
    yield "run (a matrix)", "run --input matrix/samplesheet.csv --outdir matrix/out"
    yield "evaluate", f"evaluate {next(folder.glob('matrix/out/*/*.h5ad'))} matrix/truth.npz"


def large(folder: Path, seed: int, cells: int) -> Iterator[Command]:
    yield "simulate", f"simulate -o matrix --scenario tumour --cells {cells} --seed {seed}"
    yield from steps(folder, "matrix/samplesheet.csv")
    yield "evaluate", "evaluate twin.h5ad matrix/truth.npz"


def functions(result: Path, twin: Path) -> dict[str, Callable[[], object]]:
    loaded = karyoflow.read_result(result, layers=[])
    counts = anndata.AnnData(loaded.X, loaded.obs[[]], loaded.var[["chr", "start", "end", "gc"]])
    of_one = (
        "read_result",
        "segment_table",
        "event_table",
        "gene_table",
        "arm_table",
        "error_rates",
        "clone_shares",
    )
    return {
        **{name: partial(getattr(karyoflow, name), result) for name in of_one},
        "read_result(region=)": partial(karyoflow.read_result, result, region=REGION),
        "frequency_table": partial(karyoflow.frequency_table, [result, twin]),
        "driver_table": partial(karyoflow.driver_table, [result, twin]),
        "plot(), saved": lambda: karyoflow.plot(result).savefig(twin.with_suffix(".png")),
        "analyse": partial(karyoflow.analyse, counts),
    }


def seconds(function: Callable[[], object]) -> str:
    start, cpu = time.perf_counter(), time.process_time()
    function()
    return f"{time.perf_counter() - start:.2f} s ({time.process_time() - cpu:.2f} CPU)"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cells", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=43)
    arguments = parser.parse_args()
    timed([sys.executable, "-m", "karyoflow", "demo", "--outdir", "out"], arguments.folder / "warm-up")
    for size, commands in {"small": small, "large": partial(large, cells=arguments.cells)}.items():
        folder = arguments.folder.resolve() / size
        shutil.rmtree(folder, ignore_errors=True)
        for name, words in commands(folder, arguments.seed):
            cost = timed([sys.executable, "-m", "karyoflow", *words.split()], folder)
            print(f"{size} | karyoflow {name} | {cost}", flush=True)
        for name, function in functions(next(folder.glob("out/*.h5ad")), folder / "twin.h5ad").items():
            print(f"{size} | {name} | {seconds(function)}", flush=True)


if __name__ == "__main__":
    main()
