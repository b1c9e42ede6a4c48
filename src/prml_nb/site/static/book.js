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
