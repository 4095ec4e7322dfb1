// While the page is printed, it is light, nothing is folded, and MultiQC's plots of our data fit the paper.

const PAPER_PIXELS = 640; // This leaves margins on A4 and on Letter.

/** @param {() => void} undo */
const afterwards = (undo) => window.addEventListener("afterprint", undo, { once: true });

window.addEventListener("beforeprint", () => {
  const settings = document.documentElement.dataset;
  if (settings.bsTheme === "dark") {
    settings.bsTheme = "light";
    afterwards(() => Object.assign(settings, { bsTheme: "dark" }));
  }
  for (const fold of document.querySelectorAll("[data-karyoflow-run] details:not([open])")) {
    fold.toggleAttribute("open", true);
    afterwards(() => fold.toggleAttribute("open", false));
  }
  const plotly = Reflect.get(window, "Plotly");
  for (const plot of document.querySelectorAll("[id^=mqc-section-wrapper-karyoflow] .js-plotly-plot")) {
    plotly.relayout(plot, { width: PAPER_PIXELS });
    afterwards(() => plotly.relayout(plot, { width: null }));
  }
});
