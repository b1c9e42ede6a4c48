// "What is proved" holds hundreds of equations, so each list is typeset only when it is first opened.
for (const template of document.querySelectorAll(".prml-proved details > template")) {
  const details = template.parentElement;
  const typeset = async () => {
    template.replaceWith(template.content);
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
