// A click on a figure shows it at its full size. Another click, or Escape, closes it.
for (const figure of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".kf-figure"))) {
  figure.onclick = () => {
    const { src, alt } = figure.getElementsByTagName("img")[0];
    const dialog = Object.assign(document.createElement("dialog"), { className: "kf-enlarged" });
    const close = Object.assign(document.createElement("button"), { textContent: "Close" });
    dialog.append(close, Object.assign(new Image(), { src, alt }));
    dialog.onclick = () => dialog.close();
    dialog.onclose = () => dialog.remove();
    document.body.append(dialog);
    dialog.showModal();
  };
}
