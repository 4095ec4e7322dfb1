"""Time `karyoflow export` and `karyoflow report` on a result, as whole processes.

python benchmarks/report.py OUTDIR/SAMPLE/SAMPLE.h5ad
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory


def cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def time_step(step: str, *arguments: str | Path) -> None:
    began, used = time.perf_counter(), cpu_seconds()
    subprocess.run([sys.executable, "-m", "karyoflow", step, *arguments], check=True)
    print(f"{step}: {time.perf_counter() - began:.1f} s, {cpu_seconds() - used:.1f} CPU s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        time_step("export", sys.argv[1], "--out", folder)
        time_step("report", sys.argv[1], "--out", folder)
        print(f"peak memory: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6:.1f} GB")
        for path in sorted(filter(Path.is_file, Path(folder).iterdir())):
            print(f"{path.name}: {path.stat().st_size / 1e6:.1f} MB")
