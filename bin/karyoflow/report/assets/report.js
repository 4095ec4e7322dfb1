// The sample picker and the long tables of karyoflow's sections. Data enters the page as textContent only.
document.addEventListener("DOMContentLoaded", () => {
  if (window.karyoflowReady) return; // a facility's report may hold several runs
  window.karyoflowReady = true;

  const PAGE_ROWS = 15;
  const LISTED_GENES = 3; // a longer list is folded
  const natural = new Intl.Collator("en", { numeric: true });
  const FORMATS = {
    text: String,
    genes: String,
    copies: String,
    count: (value) => value.toLocaleString("en"),
    fraction: (value) => value.toFixed(2),
    signed: (value) => (value > 0 ? `+${value}` : `${value}`),
    length: (value) =>
      value >= 999500 ? `${+(value / 1e6).toPrecision(3)} Mb` : `${+(value / 1e3).toPrecision(3)} kb`,
  };

  const isText = (column) => column.kind === "text" || column.kind === "genes";

  function add(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  function unpack(digest) {
    const packed = atob(document.querySelector(`script[data-column="${digest}"]`).textContent);
    const bytes = Uint8Array.from(packed, (character) => character.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }

  // Commas separate alternatives, and all words of one must occur. A word that is a whole value somewhere
  // matches only whole values, so "chr1" does not find chr12, while "CDKN" finds CDKN2A.
  function search(query, rows, words) {
    const test = (word) => {
      const whole = rows.some((row) => words[row].includes(` ${word} `));
      return (row) => words[row].includes(whole ? ` ${word} ` : word);
    };
    const alternatives = query
      .toLowerCase()
      .split(",")
      .map((part) => part.split(/\s+/).filter(Boolean).map(test))
      .filter((tests) => tests.length);
    if (!alternatives.length) return rows;
    return rows.filter((row) => alternatives.some((tests) => tests.every((passes) => passes(row))));
  }

  function sorted(rows, column, direction) {
    const compare = isText(column) ? natural.compare : (a, b) => a - b;
    const missing = (row) => column.values[row] === null || column.values[row] === "";
    const present = rows.filter((row) => !missing(row));
    present.sort((a, b) => direction * compare(column.values[a], column.values[b]));
    return present.concat(rows.filter(missing));
  }

  function addCell(line, column, value, colours) {
    const textContent = value === null ? "\u2013" : FORMATS[column.kind](value);
    const cell = add(line, "td", { textContent, className: column.className });
    const items = textContent.split(", ");
    if (column.kind === "genes" && items.length > LISTED_GENES) {
      cell.replaceChildren();
      const folded = add(cell, "details");
      add(folded, "summary", { textContent: `${items.length} genes` });
      folded.append(textContent);
    }
    if (column.kind === "copies" && value !== null) {
      cell.style.background = colours[Math.min(value, colours.length - 1)];
      cell.style.color = value === 0 || value >= 5 ? "#fff" : "#222";
    }
  }

  async function buildListing(root) {
    const { columns, rank, hint, colours } = JSON.parse(root.dataset.layout);
    delete root.dataset.layout;
    for (const column of columns) column.values = await unpack(column.data);
    const ranks = await unpack(rank);
    const texts = columns.filter(isText);
    const words = ranks.map((_, row) =>
      ` ${texts.map((column) => column.values[row]).join(" ")} `.replaceAll(",", " ").toLowerCase(),
    );
    let rows = [...ranks.keys()].sort((a, b) => ranks[a] - ranks[b]);
    let found = rows;

    const controls = add(root, "div", { className: "kf-controls" });
    const query = add(controls, "input", { type: "search", placeholder: `Search, e.g. ${hint}`, ariaLabel: "Search" });
    const back = add(controls, "button", { textContent: "\u2039", ariaLabel: "Previous page" });
    const forward = add(controls, "button", { textContent: "\u203a", ariaLabel: "Next page" });
    const position = add(controls, "span");
    const table = add(add(root, "div", { className: "kf-scroll" }), "table", { className: "kf-table" });
    const head = add(add(table, "thead"), "tr");
    const body = add(table, "tbody");

    function showFrom(first) {
      const page = found.slice(first, first + PAGE_ROWS);
      body.replaceChildren();
      for (const row of page) {
        const line = add(body, "tr");
        for (const column of columns) addCell(line, column, column.values[row], colours);
      }
      const range = `${first + 1}\u2013${first + page.length} of ${FORMATS.count(found.length)}`;
      position.textContent = page.length ? range : "No match";
      back.disabled = first === 0;
      forward.disabled = first + PAGE_ROWS >= found.length;
      back.onclick = () => showFrom(first - PAGE_ROWS);
      forward.onclick = () => showFrom(first + PAGE_ROWS);
    }

    query.oninput = () => {
      found = search(query.value, rows, words);
      showFrom(0);
    };
    for (const column of columns) {
      column.className = { text: "", genes: "", copies: "kf-copies" }[column.kind] ?? "kf-number";
      const heading = add(head, "th", { className: column.className });
      add(heading, "button", { textContent: column.name }).onclick = () => {
        const ascending = heading.ariaSort ? heading.ariaSort === "descending" : isText(column);
        for (const other of head.children) other.ariaSort = null;
        heading.ariaSort = ascending ? "ascending" : "descending";
        rows = sorted(rows, column, ascending ? 1 : -1);
        query.oninput();
      };
    }
    showFrom(0);
  }

  function buildVisibleListings() {
    document.querySelectorAll(".kf-pane:not([hidden]) .kf-listing[data-layout]").forEach(buildListing);
  }

  // Every section follows the choice, and the control that made it stays where it is on the screen.
  function pick(name, control) {
    const top = control.getBoundingClientRect().top;
    for (const group of document.querySelectorAll(".kf-samples")) {
      const panes = [...group.querySelectorAll(".kf-pane")];
      if (panes.length < 2 || !panes.some((pane) => pane.dataset.sample === name)) continue;
      for (const pane of panes) pane.hidden = pane.dataset.sample !== name;
      group.querySelector("select").value = name;
    }
    for (const link of document.querySelectorAll(".kf-pick")) link.ariaCurrent = link.dataset.sample === name;
    window.scrollBy({ top: control.getBoundingClientRect().top - top, behavior: "instant" });
    buildVisibleListings();
  }

  for (const picker of document.querySelectorAll(".kf-picker")) {
    const menu = picker.querySelector("select");
    menu.autocomplete = "off"; // a reload must not show one sample under another's name
    menu.onchange = () => pick(menu.value, menu);
    for (const button of picker.querySelectorAll("button")) {
      const next = () => (menu.selectedIndex + Number(button.dataset.step) + menu.length) % menu.length;
      button.onclick = () => pick(menu.options[next()].value, menu);
    }
  }
  for (const link of document.querySelectorAll(".kf-pick")) {
    link.onclick = () => {
      pick(link.dataset.sample, link);
      document.querySelector(".kf-samples").closest(".mqc-section").scrollIntoView();
    };
  }
  buildVisibleListings();
});
