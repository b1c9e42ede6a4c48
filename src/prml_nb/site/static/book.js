// Browsers break lines on either side of a formula. Move its punctuation inside, where book.css forbids breaks.
function attachPunctuation(root) {
  const wrapped = (text) => {
    const span = Object.assign(document.createElement("span"), { className: "prml-punctuation" });
    span.append(text);
    return span;
  };
  for (const math of root.querySelectorAll("span.math")) {
    const { previousSibling: before, nextSibling: after } = math;
    if (before instanceof Text && /[([“‘]$/.test(before.data)) math.prepend(wrapped(before.splitText(before.length - 1)));
    const tail = after instanceof Text && after.data.match(/^[-,.;:?!)\]’”]\S*/);
    if (tail) {
      after.splitText(tail[0].length);
      math.append(wrapped(after));
    }
  }
}
attachPunctuation(document);

// "What is proved" holds hundreds of equations, so each list is typeset only when it is first opened.
for (const template of document.querySelectorAll(".prml-proved details > template")) {
  const details = template.parentElement;
  const typeset = async () => {
    template.replaceWith(template.content);
    attachPunctuation(details);
    await MathJax.startup.promise;
    await MathJax.typesetPromise([details]);
  };
  details.addEventListener("toggle", typeset, { once: true });
}

// Paper is white, whatever the theme on screen.
addEventListener("beforeprint", () => {
  const settings = document.documentElement.dataset;
  const theme = settings.theme;
  settings.theme = "light";
  addEventListener("afterprint", () => (settings.theme = theme), { once: true });
});

// The buttons of the problem sheet.
document.querySelector(".prml-sheet-tools")?.addEventListener("click", ({ target: { dataset } }) => {
  if ("print" in dataset) print();
  if (!dataset.tick) return;
  for (const box of document.querySelectorAll(".prml-sheet h2 input")) box.checked = dataset.tick === "all";
});
