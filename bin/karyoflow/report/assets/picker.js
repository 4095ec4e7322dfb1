// Choosing a sample anywhere switches every section of its run.

/**
 * The elements in all sections of the run that `control` belongs to.
 * @param {Element} control
 * @param {string} selector
 */
function inSameRun(control, selector) {
  const run = control.closest("[data-karyoflow-run]")?.getAttribute("data-karyoflow-run");
  return [...document.querySelectorAll(`[data-karyoflow-run="${run}"] ${selector}`)];
}

/**
 * The control that made the choice stays where it is on the screen.
 * @param {string} name
 * @param {Element} control
 */
function pick(name, control) {
  const top = control.getBoundingClientRect().top;
  const isPicked = (/** @type {Element} */ element) => element.getAttribute("data-sample") === name;
  for (const pane of inSameRun(control, ".kf-pane")) pane.toggleAttribute("data-unpicked", !isPicked(pane));
  for (const button of inSameRun(control, ".kf-pick")) button.ariaCurrent = String(isPicked(button));
  for (const menu of inSameRun(control, "select")) Object.assign(menu, { value: name });
  window.scrollBy({ top: control.getBoundingClientRect().top - top, behavior: "instant" });
}

for (const picker of document.querySelectorAll(".kf-picker")) {
  const [menu] = picker.getElementsByTagName("select");
  menu.onchange = () => pick(menu.value, menu);
  for (const button of picker.querySelectorAll("button")) {
    const next = () => (menu.selectedIndex + Number(button.dataset.step) + menu.length) % menu.length;
    button.onclick = () => pick(menu.options[next()].value, menu);
  }
}

for (const button of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".kf-pick"))) {
  button.onclick = () => {
    pick(button.dataset.sample ?? "", button);
    inSameRun(button, ".kf-pane")[0].closest(".mqc-section")?.scrollIntoView();
  };
}
