// Sorts a table of events by a click on a heading, and shows the rows that report.css holds back.

const natural = new Intl.Collator("en", { numeric: true });

/**
 * Numbers are in `data` elements. Empty cells come last in either direction.
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @param {number} direction
 */
function compare(a, b, direction) {
  const [first, second] = [a, b].map((cell) => cell.querySelector("data")?.value);
  if (first && second) return direction * (Number(first) - Number(second));
  if (!a.textContent || !b.textContent) return Number(!a.textContent) - Number(!b.textContent);
  return direction * natural.compare(a.textContent, b.textContent);
}

for (const listing of document.querySelectorAll(".kf-listing")) {
  const [body] = listing.getElementsByTagName("tbody");
  const headings = [...listing.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    const isNumeric = body.rows[0].cells[column].querySelector("data") !== null;
    heading.classList.toggle("kf-number", isNumeric);
    heading.onclick = () => {
      const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !isNumeric;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = ascending ? "ascending" : "descending";
      body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], ascending ? 1 : -1)));
    };
  });

  const more = /** @type {HTMLElement} */ (listing.querySelector(".kf-more"));
  more.textContent = "Show all";
  more.onclick = () => {
    more.textContent = listing.classList.toggle("kf-all") ? "Show fewer" : "Show all";
  };
}
