"""Time this checkout and an earlier revision by turns, on the demo and on other inputs.

    python benchmarks/releases.py REVISION FOLDER demo INPUT... [--repeats 3]

An INPUT is anything that `karyoflow run --input` takes alone, such as a matrix. Each revision first runs the
demo once, untimed, which compiles its kernels. The last results stay in FOLDER, to be scored.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from timing import Cost, timed

CHECKOUT = Path(__file__).resolve().parent.parent


def run(checkout: Path, input: str, folder: Path) -> Cost:
    shutil.rmtree(folder, ignore_errors=True)
    arguments = ["demo"] if input == "demo" else ["run", "--input", Path(input).resolve()]
    command = [sys.executable, "-m", "karyoflow", *arguments, "--outdir", "results"]
    return timed(command, folder, PYTHONPATH=str(checkout / "bin"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("revision")
    parser.add_argument("folder", type=Path)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    earlier = folder / arguments.revision
    if not earlier.exists():
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, earlier], check=True)
        subprocess.run(["git", "-C", earlier, "checkout", "--quiet", arguments.revision], check=True)
        run(earlier, "demo", folder / "warm-up")
    run(CHECKOUT, "demo", folder / "warm-up")

    print(f"| Input | {arguments.revision} | This checkout | Ratio of each pair |\n|---|---|---|---|")
    for number, input in enumerate(arguments.inputs):
        checkouts = {f"{number}-earlier": earlier, f"{number}-current": CHECKOUT}
        costs = np.array(
            [
                [run(checkouts[name], input, folder / name) for name in checkouts]
                for _ in range(arguments.repeats)
            ]
        )
        before, now = (Cost(*medians) for medians in np.median(costs, axis=0))
        ratios = ", ".join(f"{ratio:.2f}" for ratio in costs[:, 1, 0] / costs[:, 0, 0])
        print(f"| {input} | {before} | {now} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
