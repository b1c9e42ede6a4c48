// Browsers break lines on either side of a formula. Move its punctuation inside, where book.css forbids breaks.
function attachPunctuation(root) {
  for (const math of root.querySelectorAll("span.math")) {
    const { previousSibling: before, nextSibling: after } = math;
    if (before instanceof Text && /[([“‘]$/.test(before.data)) math.prepend(before.splitText(before.length - 1));
    const tail = after instanceof Text && after.data.match(/^[-,.;:?!)\]’”]\S*/);
    if (tail) {
      after.splitText(tail[0].length);
      math.append(after);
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

// The theme leaves the arrows of its menu without a name for screen readers.
for (const arrow of document.querySelectorAll(".bd-sidenav summary")) {
  arrow.ariaLabel = `Pages of ${arrow.closest("li").querySelector("a").textContent}`;
}
