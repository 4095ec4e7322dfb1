"""Time the writing of results' explorers, and their opening and redrawing in Chromium.

python benchmarks/explorer.py OUTDIR/SAMPLE/SAMPLE.h5ad...

A redraw lasts from the change of the address until the browser has painted the next frame. CPU time is
that of all threads of the page's process.
"""

import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from karyoflow.explorer.page import write_explorer
from karyoflow.readout.sample import Sample
from karyoflow.store.parts import Parts
from karyoflow.threads import single_threaded_libraries

THREADS, REPEATS = 2, 9
WINDOW = {"width": 1440, "height": 900}
PAINTED = "new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))"
REDRAW = f"""async (view) => {{
  const began = performance.now();
  history.replaceState(null, "", `#${{view}}`);
  dispatchEvent(new Event("hashchange"));
  await {PAINTED};
  return performance.now() - began;
}}"""


def views(sample: Sample) -> list[str]:
    layers = ["calls", "counts", *(["alleles", "fractions"] if sample.has_alleles else [])]
    return [
        *(f"show={layer}" for layer in layers),
        f"show=counts&at={sample.chromosomes[0]}",
        "show=counts&event=E1",
        f"cell={sample.obs.index[0]}",
        "clone=A&versus=B",
        "table=cells&sort=fragments",
        "table=events&find=gain",
    ]


def page_cpu_seconds(page: Page) -> float:
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    metrics = session.send("Performance.getMetrics")["metrics"]
    session.detach()
    return next(metric["value"] for metric in metrics if metric["name"] == "ProcessTime")


def time_redraws(page: Page, script: str, argument: str = "") -> str:
    used = page_cpu_seconds(page)
    milliseconds = median(page.evaluate(script, argument) for _ in range(REPEATS))
    return f"{milliseconds:.0f} ms, {1000 * (page_cpu_seconds(page) - used) / REPEATS:.0f} CPU ms"


def time_page(page: Page, path: Path, addresses: list[str]) -> None:
    began = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector("#figure svg")
    page.evaluate(PAINTED)
    print(f"  opens in {time.perf_counter() - began:.1f} s, {page_cpu_seconds(page):.1f} CPU s")
    for view in addresses:
        print(f"  #{view}: {time_redraws(page, REDRAW, view)}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        path = Path(folder, "explorer.html")
        for result in sys.argv[1:]:
            with Parts(Path(result)) as stored, single_threaded_libraries():
                sample = Sample(stored)
                began, used = time.perf_counter(), time.process_time()
                write_explorer(sample, path, THREADS)
                seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - used
                print(f"{len(sample.obs):,} cells x {len(sample.var):,} bins, {len(sample.clones)} clones")
                print(f"  {path.stat().st_size / 1e6:.1f} MB in {seconds:.1f} s, {cpu_seconds:.1f} CPU s")
                with browser.new_page(viewport=WINDOW, offline=True) as page:
                    time_page(page, path, views(sample))
