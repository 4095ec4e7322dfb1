// Builds HTML. A string always becomes a text node, so no name is ever read as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Content} content
 */
export function element(tag, properties = {}, ...content) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  fill(made, content);
  return made;
}

/** Replaces the children, and skips what is empty or false. @type {(parent: Element, content: Content[]) => void} */
export function fill(parent, content) {
  const children = new DocumentFragment();
  for (const child of content) if (child) children.append(child);
  parent.replaceChildren(children);
}

/** A part of page.html. @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {...Content} content */
export const paragraph = (...content) => element("p", {}, ...content);

/** @param {...Content} content */
export const remark = (...content) => element("p", { className: "muted" }, ...content);

/** @type {(text: string, onclick: () => void, meaning?: string) => HTMLButtonElement} */
export const button = (text, onclick, meaning = text) =>
  element("button", { type: "button", onclick, title: meaning, ariaLabel: meaning }, text);

/** @type {(text: string, control: HTMLElement) => HTMLLabelElement} */
export function labelled(text, control) {
  control.ariaLabel = text;
  return element("label", {}, element("span", {}, text), control);
}

/**
 * @param {string[][]} options Each has a value and its text.
 * @param {(value: string) => void} choose
 */
export function menu(options, choose) {
  const select = element("select", {}, ...options.map(([value, text]) => new Option(text, value)));
  select.onchange = () => choose(select.value);
  return select;
}

/** @param {string} colour */
export function swatch(colour) {
  const square = element("span", { className: "swatch" });
  square.style.background = colour;
  return square;
}

/** With commas between them. @param {Content[]} items */
export const listed = (items) =>
  element("span", {}, ...items.flatMap((item, place) => [place > 0 && ", ", item]));
