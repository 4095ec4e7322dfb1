"""Time how long Plotly and GenomeSpy take to redraw one screen of the explorer's heatmap, in Chromium.

pip install genome-spy-python
python benchmarks/drawing_libraries.py

Each gets its best case: values that are already reduced to one a pixel, and no other track.
"""

import shutil
from importlib.util import find_spec
from pathlib import Path

from playwright.sync_api import sync_playwright

from explorer import PAINTED, time_redraws

ROWS, COLUMNS = 300, 800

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
LOAD = """async ([source, rows, columns]) => {
  const library = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  SETUP
  window.redraw = redraw;
}"""
REDRAW = f"""async () => {{
  const began = performance.now();
  await redraw();
  await {PAINTED};
  return performance.now() - began;
}}"""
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
            page.evaluate(LOAD.replace("SETUP", setup), [source, ROWS, COLUMNS])
            page.evaluate(REDRAW)
            print(f"{package}, {len(source) / 1e6:.1f} MB: {time_redraws(page, REDRAW)}")
            page.close()
