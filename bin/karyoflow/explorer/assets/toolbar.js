// The controls above the figure. They are built once, so that they keep the keyboard's focus.

import { go, setting } from "explorer/address.js";
import { button, element, fill, labelled, menu, part } from "explorer/dom.js";
import { showing, wholeGenome } from "explorer/genome.js";
import { colouring } from "explorer/grouping.js";
import { layers } from "explorer/layers.js";
import { zoomed, zoomedRows } from "explorer/moves.js";
import { savePng, saveSvg } from "explorer/saving.js";
import { cells, clones } from "explorer/tables.js";

const NO_COLUMN = "(none)";

/**
 * @param {() => import("explorer/figure.js").Figure} drawn
 * @returns {(view: import("explorer/view.js").View) => void} Makes the controls agree with a view.
 */
export function buildToolbar(drawn) {
  const columns = [...cells.columns.keys()].map((name) => [name, name]);
  const cloneNames = clones.names.map((name) => [name, name]);
  const byClone = [
    ["", clones.rows.length ? "clone" : "QC"],
    ...columns.filter(([name]) => name !== "clone"),
  ];
  const menus = {
    clone: menu(cloneNames, (clone) => go({ clone, rows: null })),
    versus: menu(cloneNames, (versus) => go({ versus, rows: null })),
    show: menu(
      [...layers].map(([name, { title }]) => [name, title]),
      (show) => go({ show }),
    ),
    group: menu(byClone, (group) => go({ group, rows: null })),
    colour: menu([[NO_COLUMN, "nothing"], ...columns], (colour) => go({ colour })),
    order: menu([["", "similarity"], ...columns], (order) => go({ order })),
    profiles: menu(Object.entries({ "": "all", two: "first two", none: "none" }), (profiles) =>
      go({ profiles }),
    ),
  };
  menus.show.style.maxWidth = "150px";
  const pair = element("fieldset", {}, labelled("Clone", menus.clone), labelled("against", menus.versus));
  const grouping = labelled("Group by", menus.group);

  fill(part("toolbar"), [
    pair,
    labelled("Show", menus.show),
    grouping,
    labelled("Colour by", menus.colour),
    labelled("Order by", menus.order),
    clones.rows.length > 0 && labelled("Profiles", menus.profiles),
    element(
      "fieldset",
      {},
      element("span", { className: "muted" }, "Zoom"),
      button("−", () => go(zoomed(drawn().view.span, 2)), "Zoom out"),
      button("+", () => go(zoomed(drawn().view.span, 0.5)), "Zoom in"),
      element("span", { className: "muted" }, "\u00a0Rows"),
      button("−", () => go(zoomedRows(drawn(), 2)), "Show more cells"),
      button("+", () => go(zoomedRows(drawn(), 0.5)), "Enlarge the rows"),
      button("All", () => go({ ...showing(wholeGenome), rows: null }), "All cells and the whole genome"),
    ),
    element(
      "fieldset",
      { className: "last" },
      element("span", { className: "muted" }, "Save"),
      button("SVG", () => saveSvg(drawn().view), "Save SVG"),
      button("PNG", () => savePng(drawn().view), "Save PNG"),
    ),
  ]);

  return (view) => {
    pair.hidden = !view.pair;
    grouping.hidden = Boolean(view.pair);
    if (view.pair) [menus.clone.value, menus.versus.value] = view.pair.map((clone) => clones.names[clone]);
    menus.show.value = view.show;
    menus.colour.value = colouring(setting("colour")) ?? NO_COLUMN;
    for (const key of /** @type {const} */ (["group", "order", "profiles"])) {
      menus[key].value = setting(key) ?? "";
      if (menus[key].selectedIndex < 0) menus[key].value = "";
    }
  };
}
