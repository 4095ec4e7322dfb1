// The search box.

import { afresh, go } from "explorer/address.js";
import { element, fill, part, remark } from "explorer/dom.js";
import { suggest } from "explorer/suggestions.js";

export function buildSearch() {
  const input = element("input", {
    type: "search",
    role: "combobox",
    ariaLabel: "Search",
    ariaExpanded: "false",
    placeholder: "Gene, band, coordinates, event, clone or cell  ( / )",
    autocomplete: "off",
    spellcheck: false,
  });
  const list = element("div", { id: "suggestions", role: "listbox", ariaLabel: "Suggestions", hidden: true });
  input.setAttribute("aria-controls", list.id);
  /** @type {import("explorer/suggestions.js").Suggestion[]} */
  let found = [];
  let active = 0;

  /** @param {boolean} isOpen */
  function open(isOpen) {
    list.hidden = !isOpen;
    input.ariaExpanded = `${isOpen}`;
  }

  /** @param {number} place */
  function highlight(place) {
    active = (place + found.length) % found.length;
    for (const [other, option] of [...list.children].entries()) option.ariaSelected = `${other === active}`;
    input.setAttribute("aria-activedescendant", `suggestion-${active}`);
  }

  /** @param {number} place */
  function choose(place) {
    input.value = "";
    input.blur();
    go(afresh(found[place].target));
  }

  function update() {
    const text = input.value.trim();
    const answer = text ? suggest(text) : [];
    found = typeof answer === "string" ? [] : answer;
    const options = found.map(({ label, detail }, place) =>
      element(
        "div",
        { id: `suggestion-${place}`, role: "option", onclick: () => choose(place) },
        element("span", {}, label),
        element("span", { className: "muted" }, detail),
      ),
    );
    fill(list, typeof answer === "string" ? [remark(answer)] : options);
    if (found.length) highlight(0);
    open(Boolean(text));
  }

  input.oninput = input.onfocus = update;
  input.onblur = () => open(false);
  list.onmousedown = (event) => event.preventDefault(); // The box would lose its focus before the click.
  input.onkeydown = (event) => {
    if (!found.length || !["ArrowDown", "ArrowUp", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") choose(active);
    else highlight(active + (event.key === "ArrowDown" ? 1 : -1));
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    input.focus();
  });
  fill(part("search"), [input, list]);
}
