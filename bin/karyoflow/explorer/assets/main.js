// Starts the page, and shows the view that the address names.

import { follow, go, link, setting } from "explorer/address.js";
import { differences } from "explorer/card-clones.js";
import { cardsOf } from "explorer/cards.js";
import { THEMES } from "explorer/colours.js";
import { fill, paragraph, part } from "explorer/dom.js";
import { drawFigure, mount } from "explorer/figure.js";
import { hideTooltip, listen } from "explorer/gestures.js";
import { sisterOf } from "explorer/lineage.js";
import { Listing } from "explorer/listing.js";
import { PAPER } from "explorer/saving.js";
import { buildSearch } from "explorer/search.js";
import { clones, tables } from "explorer/tables.js";
import { buildToolbar } from "explorer/toolbar.js";
import { currentView } from "explorer/view.js";

const MIN_FIGURE_WIDTH = 280;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {import("explorer/figure.js").Figure} */
let figure;
/** @type {Listing | null} */
let listing = null;
let comparedPair = "";
let isPrinting = false;

const themeName = () =>
  (setting("theme") ?? (prefersDark.matches ? "dark" : "")) === "dark" ? "dark" : "light";
const updateToolbar = buildToolbar(() => figure);

/** @type {(current: string, clone?: number) => void} */
function showTabs(current, clone = 0) {
  /** @type {Record<string, Changes>} */
  const targets = { genome: {} };
  const sister = sisterOf(clones.names[clone]);
  if (sister !== undefined) targets.compare = { clone: clones.names[clone], versus: clones.names[sister] };
  for (const table of tables.keys()) targets[table] = { table };
  const tabs = Object.entries(targets).map(([name, target]) =>
    Object.assign(link(target, name[0].toUpperCase() + name.slice(1)), {
      ariaCurrent: name === current ? "page" : null,
    }),
  );
  fill(part("tabs"), tabs);
}

function showGenome() {
  const view = currentView();
  fill(
    part("problems"),
    view.problems.map((problem) => paragraph(problem)),
  );
  showTabs(view.pair ? "compare" : "genome", view.clone);
  updateToolbar(view);
  const width = Math.max(part("figure").clientWidth, MIN_FIGURE_WIDTH);
  const screen = { width, height: innerHeight, theme: THEMES[themeName()], density: 1, isTitled: false };
  figure = drawFigure(view, isPrinting ? { ...PAPER, height: 600 } : screen);
  mount(figure, part("figure"));
  fill(part("cards"), cardsOf(view));
  if (comparedPair !== `${view.pair}`) fill(part("beneath"), view.pair ? differences(view.pair) : []);
  comparedPair = `${view.pair}`;
}

/** @param {import("explorer/tables.js").Table} table */
function showTable(table) {
  fill(part("problems"), []);
  showTabs(`${table.noun}s`);
  if (listing?.table !== table) {
    listing = new Listing(table);
    fill(part("table"), [listing.root]);
  }
  listing.update(isPrinting);
}

function show() {
  const table = tables.get(setting("table") ?? "");
  document.documentElement.dataset.theme = themeName();
  part("genome").hidden = Boolean(table);
  part("table").hidden = !table;
  hideTooltip();
  if (table) showTable(table);
  else {
    listing = null;
    showGenome();
  }
  // A link that was followed is gone by now, and the keyboard needs somewhere to go on from.
  if (document.activeElement === document.body && !table)
    part("figure").focus({ preventScroll: true, focusVisible: false });
}

part("opening").remove();
part("theme").onclick = () => go({ theme: themeName() === "dark" ? "light" : "dark" });
buildSearch();
listen(() => figure);
follow(show);
prefersDark.onchange = show;
addEventListener("resize", () => isPrinting || show());
addEventListener("hashchange", () => scrollTo(0, 0));
for (const moment of ["beforeprint", "afterprint"]) {
  addEventListener(moment, () => {
    isPrinting = moment === "beforeprint";
    show();
  });
}
