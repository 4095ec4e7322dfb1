"""Time how long Plotly and GenomeSpy take to redraw one screen of the explorer's heatmap, in Chromium.

pip install genome-spy-python
python benchmarks/drawing_libraries.py

Each gets its best case: values that are already reduced to one a pixel, and no other track.
"""

import shutil
from importlib.util import find_spec
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

ROWS, COLUMNS, REDRAWS = 300, 800, 9

# Each script defines `redraw`, which shows new values.
PLOTLY = """
await import(library);
const row = () => new Float32Array(columns).map(Math.random);
const redraw = () => Plotly.react(
  document.body,
  [{ type: "heatmap", zsmooth: "fast", z: Array.from({ length: rows }, row) }],
  { width: columns + 200, height: rows + 200 },
);
"""
GENOME_SPY = """
const quantity = (field) => ({ field, type: "quantitative" });
const index = (field, count) => ({ field, type: "index", scale: { domain: [0, count] } });
const view = await (await import(library)).embed(document.body, {
  width: columns, height: rows, datasets: { counts: [] }, data: { name: "counts" }, mark: "rect",
  encoding: { x: index("column", columns), y: index("row", rows), color: quantity("value") },
});
const pixel = (_, at) => ({ column: at % columns, row: Math.floor(at / columns), value: Math.random() });
const redraw = () => view.datasets.set("counts", Array.from({ length: rows * columns }, pixel));
"""
TIMING = """async ([source, rows, columns, redraws]) => {
  const library = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  SETUP
  const times = [];
  while (times.length < redraws) {
    const began = performance.now();
    await redraw();
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    times.push(performance.now() - began);
  }
  return times;
}"""
LIBRARIES = {
    "plotly": ("package_data/plotly.min.js", PLOTLY),
    "genome_spy": ("static/genome-spy.js", GENOME_SPY),
}

if __name__ == "__main__":
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for package, (bundle, setup) in LIBRARIES.items():
            source = (Path(find_spec(package).origin).parent / bundle).read_text()
            page = browser.new_page(offline=True)
            times = page.evaluate(TIMING.replace("SETUP", setup), [source, ROWS, COLUMNS, REDRAWS])
            print(f"{package}: {len(source) / 1e6:.1f} MB, a redraw in {median(times):.0f} ms")
            page.close()
