// Figures and tables as files.

import { THEMES } from "explorer/colours.js";
import { element } from "explorer/dom.js";
import { contextOf, svgElement } from "explorer/drawing.js";
import { drawFigure, figureTitle } from "explorer/figure.js";
import { sample } from "explorer/unpacking.js";

/** @typedef {import("explorer/view.js").View} View */

/** A figure that leaves the screen is light and has a title, and is alike whatever the window. */
export const PAPER = { width: 1000, height: 900, theme: THEMES.light, density: 3, isTitled: true };
const MAX_PNG_SIDE = 16_000; // Browsers refuse a larger canvas.

// A spreadsheet evaluates a field that begins with one of these, unless it is a plain number or a lone sign.
const FORMULA = /^(?![+-]?\d*\.?\d*$)\s*[=+\-@]/;

/** @type {(content: Blob, stem: string, suffix: string) => void} */
function download(content, stem, suffix) {
  const name = stem
    .replace(/(?<=\d),(?=\d)/g, "")
    .replace(/[^\p{L}\p{N}.-]+/gu, "_")
    .replace(/^_|_$/g, "");
  element("a", { href: URL.createObjectURL(content), download: `${name.slice(0, 120)}.${suffix}` }).click();
}

/** Text and lines stay vectors, and the heatmap is an embedded image. @param {View} view */
function standalone(view) {
  const { svg, rasters, width, y: height } = drawFigure(view, PAPER).drawing;
  const images = rasters.map(({ canvas, ...box }) => {
    const image = svgElement("image", {
      ...box,
      preserveAspectRatio: "none",
      "image-rendering": "optimizeSpeed",
    });
    image.style.imageRendering = "pixelated";
    image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", canvas.toDataURL());
    return image;
  });
  svg.prepend(svgElement("rect", { width, height, fill: PAPER.theme.paper }), ...images);
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  return {
    file: new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" }),
    width,
    height,
  };
}

/** @param {View} view */
export function saveSvg(view) {
  download(standalone(view).file, figureTitle(view), "svg");
}

/** @param {View} view */
export async function savePng(view) {
  const { file, width, height } = standalone(view);
  const image = element("img", { src: URL.createObjectURL(file) });
  await image.decode();
  const scale = Math.min(PAPER.density, MAX_PNG_SIDE / height);
  const canvas = element("canvas", { width: width * scale, height: height * scale });
  contextOf(canvas).drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => png && download(png, figureTitle(view), "png"));
}

/** As in the tables that a run writes. @param {Value} value */
function field(value) {
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value !== "string") return `${value ?? ""}`;
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Some rows, with every column. @type {(table: import("explorer/tables.js").Table, rows: number[]) => void} */
export function saveTsv(table, rows) {
  const columns = [...table.columns.values()];
  const lines = [
    columns.map(({ name }) => name),
    ...rows.map((row) => columns.map(({ values }) => values[row])),
  ];
  const text = lines.map((line) => `${line.map(field).join("\t")}\n`).join("");
  const extent = rows.length < table.rows.length ? "filtered" : "all";
  download(
    new Blob([text], { type: "text/tab-separated-values" }),
    `${sample.name}.${table.noun}s.${extent}`,
    "tsv",
  );
}
