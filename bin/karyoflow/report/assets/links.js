// Turns on the links to a run's explorers, if a style sheet says where its output folder lies. See links.py.
for (const scope of document.querySelectorAll("[data-explorer]")) {
  const outdir = getComputedStyle(scope).getPropertyValue("--karyoflow-outdir").replace(/^["']|\/?["']$/g, "");
  if (!outdir) continue;
  const explorer = `${outdir}/${scope.getAttribute("data-explorer")}`;
  for (const link of scope.querySelectorAll("a")) {
    link.href = link.dataset.view ? `${explorer}#${link.dataset.view}` : explorer;
    link.target = "_blank";
  }
}
