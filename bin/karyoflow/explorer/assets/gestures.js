// The pointer and the keys on the figure.

import { drift, go } from "explorer/address.js";
import { element, fill, part } from "explorer/dom.js";
import { showing, sizeOf, wholeGenome } from "explorer/genome.js";
import { nextCell, panned, pannedRows, zoomed, zoomedRows } from "explorer/moves.js";
import { clamp } from "explorer/numbers.js";
import { Rows } from "explorer/rows.js";
import { currentView } from "explorer/view.js";

/** @typedef {import("explorer/figure.js").Figure} Figure */

const CLICK_SLACK = 4; // A pointer that moves further is dragging.
const WHEEL_PER_DOUBLING = 150;

/** @type {[string, (figure: Figure) => Changes][]} */
const BINDINGS = [
  ["ArrowLeft", ({ view }) => panned(view.span, -0.2)],
  ["ArrowRight", ({ view }) => panned(view.span, 0.2)],
  ["+", ({ view }) => zoomed(view.span, 0.5)],
  ["=", ({ view }) => zoomed(view.span, 0.5)],
  ["-", ({ view }) => zoomed(view.span, 2)],
  ["]", (figure) => zoomedRows(figure, 0.5)],
  ["[", (figure) => zoomedRows(figure, 2)],
  ["0", () => ({ ...showing(wholeGenome), rows: null })],
  ["ArrowUp", (figure) => nextCell(figure, -1)],
  ["ArrowDown", (figure) => nextCell(figure, 1)],
  ["Escape", ({ view }) => ({ cell: null, event: null, gene: null, ...showing(view.span) })],
];
const KEYS = new Map(BINDINGS);

const [surface, tooltip] = [part("figure"), part("tooltip")];

export function hideTooltip() {
  tooltip.hidden = true;
}

/** @type {(target: Target | null, event: MouseEvent) => void} */
function showTooltip(target, { clientX, clientY }) {
  surface.style.cursor = target?.click ? "pointer" : "";
  tooltip.hidden = !target;
  if (!target) return;
  fill(
    tooltip,
    target.lines.map((line) => line && element("div", {}, line)),
  );
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = clientX + width + 34 < innerWidth ? clientX + 14 : Math.max(clientX - width - 14, 0);
  const top = clientY + height + 14 < innerHeight ? clientY + 14 : clientY - height - 14;
  Object.assign(tooltip.style, { left: `${left}px`, top: `${top}px` });
}

/** The point within the figure. @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  const { left, top } = surface.getBoundingClientRect();
  return { x: clientX - left, y: clientY - top };
}

/**
 * A drag moves the view. Above the heatmap, with Shift, or when all is in view, it chooses a stretch instead.
 * @type {(figure: Figure, start: PointerEvent) => {move: (event: PointerEvent) => void, end: (event: PointerEvent) => void}}
 */
function beginDrag({ drawing, heatmap, rows, view }, start) {
  const origin = pointOf(start);
  const isAllInView = sizeOf(view.span) === sizeOf(wholeGenome) && rows.count === rows.cells.length;
  const chooses = start.shiftKey || origin.y < heatmap.y || isAllInView;
  const movesRows = origin.y < heatmap.y + heatmap.height;
  const brush = element("div", { id: "brush" });
  const edges = (/** @type {PointerEvent} */ event) =>
    [origin.x, pointOf(event).x]
      .map((x) => clamp(x, drawing.left, drawing.right))
      .sort((one, other) => one - other);
  let hasMoved = false;
  return {
    move(event) {
      const { x, y } = pointOf(event);
      hasMoved ||= Math.hypot(x - origin.x, y - origin.y) > CLICK_SLACK;
      if (!hasMoved) return;
      hideTooltip();
      if (chooses) {
        const [left, right] = edges(event);
        Object.assign(brush.style, { left: `${left}px`, width: `${right - left}px` });
        surface.append(brush);
      } else {
        const cells = movesRows ? ((origin.y - y) / heatmap.height) * rows.count : 0;
        drift({ ...panned(view.span, (origin.x - x) / drawing.plotWidth), ...pannedRows(rows, cells) });
      }
    },
    end(event) {
      brush.remove();
      if (event.type === "pointercancel") return;
      const [left, right] = edges(event);
      const click = hasMoved ? undefined : drawing.targetAt(origin.x, origin.y)?.click;
      if (click) go(click);
      if (chooses && right - left > CLICK_SLACK)
        go(showing({ from: drawing.position(left), to: drawing.position(right) }));
    },
  };
}

/** @param {() => Figure} drawn The figure on the screen. */
export function listen(drawn) {
  /** Several events can arrive between two redraws, and each must build on the one before. */
  function latest() {
    const view = currentView();
    return { ...drawn(), view, rows: new Rows(view) };
  }

  /** @type {ReturnType<typeof beginDrag> | null} */
  let drag = null;
  surface.onpointerdown = (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    drag = beginDrag(drawn(), event);
  };
  surface.onpointermove = (event) => {
    const { x, y } = pointOf(event);
    if (drag) drag.move(event);
    else showTooltip(drawn().drawing.targetAt(x, y), event);
  };
  surface.onpointerup = surface.onpointercancel = (event) => {
    drag?.end(event);
    drag = null;
  };
  surface.onpointerleave = hideTooltip;
  addEventListener("scroll", hideTooltip);

  // A pinch on a touchpad arrives as the wheel with Ctrl. The plain wheel is left to scroll the page.
  surface.onwheel = (event) => {
    const isZoom = event.ctrlKey || event.metaKey;
    if (!isZoom && Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
    event.preventDefault();
    const { drawing, view } = latest();
    const share = clamp((pointOf(event).x - drawing.left) / drawing.plotWidth, 0, 1);
    const anchor = view.span.from + share * sizeOf(view.span);
    const factor = 2 ** (event.deltaY / WHEEL_PER_DOUBLING);
    drift(isZoom ? zoomed(view.span, factor, anchor) : panned(view.span, event.deltaX / drawing.plotWidth));
  };
  surface.onkeydown = (event) => {
    const move = KEYS.get(event.key);
    if (!move || event.metaKey || event.ctrlKey !== event.altKey) return; // Windows reports AltGr as both.
    event.preventDefault();
    drift(move(latest()));
  };
}
