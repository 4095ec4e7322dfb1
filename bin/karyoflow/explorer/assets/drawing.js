// A figure in the making: SVG over canvases, with the areas that answer the pointer.

import { sizeOf } from "explorer/genome.js";
import { clamp } from "explorer/numbers.js";

/** @typedef {Record<string, string | number>} Attributes */

const FONT = "Helvetica, Arial, sans-serif";
const FONT_SIZE = 11;
const NARROW = 700; // Under this width the margin gives way to the data.

/** @type {(canvas: HTMLCanvasElement) => CanvasRenderingContext2D} */
export const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

const ruler = contextOf(document.createElement("canvas"));
ruler.font = `${FONT_SIZE}px ${FONT}`;

/** @param {string} text */
export const textWidth = (text) => ruler.measureText(text).width;

/** With an ellipsis in the middle if need be, since names often differ only at their end. @type {(text: string, width: number) => string} */
export function fitted(text, width) {
  const share = width / textWidth(text);
  if (share >= 1) return text;
  const letters = [...text];
  const half = Math.max(Math.floor((letters.length * share - 2) / 2), 1);
  return [...letters.slice(0, half), "…", ...letters.slice(-half)].join("");
}

/** @type {(tag: string, attributes: Attributes) => SVGElement} */
export function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(typeof value === "number" ? Math.round(value * 100) / 100 : value));
  }
  return made;
}

/** Tracks are drawn from the top down. Each starts at `y`, and moves it on. */
export class Drawing {
  /**
   * @param {Span} span
   * @param {number} width
   * @param {typeof import("explorer/colours.js").THEMES.light} theme
   * @param {number} density Pixels of the heatmap to a unit of the figure.
   */
  constructor(span, width, theme, density) {
    this.span = span;
    this.width = width;
    this.theme = theme;
    this.density = density;
    this.left = width < NARROW ? 124 : 180;
    this.right = width - 8;
    this.plotWidth = this.right - this.left;
    this.y = 0;
    this.svg = svgElement("svg", { width, "font-family": FONT, "font-size": FONT_SIZE, fill: theme.ink });
    /** @type {(Box & {canvas: HTMLCanvasElement})[]} */
    this.rasters = [];
    /** @type {(Box & {find: (x: number, y: number) => Target | null})[]} */
    this.zones = [];
  }

  /** Where a position of the genome is drawn, or else the nearer edge. @param {number} position */
  x(position) {
    return this.left + clamp((position - this.span.from) / sizeOf(this.span), 0, 1) * this.plotWidth;
  }

  /** @param {number} x */
  position(x) {
    return this.span.from + ((x - this.left) / this.plotWidth) * sizeOf(this.span);
  }

  /** The box of a span, at least `least` wide. @type {(span: Span, y: number, height: number, least?: number) => Box} */
  box(span, y, height, least = 0) {
    const [left, right] = [this.x(span.from), this.x(span.to)];
    const width = Math.max(right - left, least);
    return { x: (left + right - width) / 2, y, width, height };
  }

  /** @type {(tag: string, attributes: Attributes) => SVGElement} */
  add(tag, attributes) {
    return this.svg.appendChild(svgElement(tag, attributes));
  }

  /** @type {(box: Box, fill: string, attributes?: Attributes) => void} */
  rect({ x, y, width, height }, fill, attributes = {}) {
    this.add("rect", { x, y, width, height, fill, ...attributes });
  }

  /** @type {(outline: string, stroke: string, attributes?: Attributes) => void} */
  path(outline, stroke, attributes = {}) {
    if (outline) this.add("path", { d: outline, stroke, fill: "none", ...attributes });
  }

  /** `y` is the middle of the line. @type {(text: string, x: number, y: number, anchor?: string, attributes?: Attributes) => void} */
  text(text, x, y, anchor = "start", attributes = {}) {
    this.add("text", { x, y: y + 0.35 * FONT_SIZE, "text-anchor": anchor, ...attributes }).textContent = text;
  }

  /** A quiet word in the margin. @type {(text: string, y: number) => void} */
  caption(text, y) {
    this.text(fitted(text, this.left - 10), this.left - 8, y, "end", { fill: this.theme.muted });
  }

  /** @type {(box: Box, width: number, height: number, paint: (pixels: Int32Array, row: number) => void) => void} */
  raster(box, width, height, paint) {
    const image = new ImageData(width, height);
    const pixels = new Int32Array(image.data.buffer);
    for (let row = 0; row < height; row++) paint(pixels.subarray(row * width, (row + 1) * width), row);
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    contextOf(canvas).putImageData(image, 0, 0);
    this.rasters.push({ ...box, canvas });
  }

  /** A later zone lies over an earlier one. @type {(box: Box, find: (x: number, y: number) => Target | null) => void} */
  zone(box, find) {
    this.zones.push({ ...box, find });
  }

  /** @type {(x: number, y: number) => Target | null} */
  targetAt(x, y) {
    const zone = this.zones.findLast(
      (box) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height,
    );
    return zone?.find(x, y) ?? null;
  }
}

/** Room on a few lines, for labels that must not overlap. */
export class Lanes {
  /** @param {number} count */
  constructor(count) {
    this.taken = Array.from({ length: count }, () => /** @type {number[][]} */ ([]));
  }

  /** The first lane that was free there, or -1. @type {(left: number, right: number) => number} */
  claim(left, right) {
    const lane = this.taken.findIndex((taken) => taken.every(([from, to]) => to <= left || right <= from));
    this.taken[lane]?.push([left, right]);
    return lane;
  }
}
