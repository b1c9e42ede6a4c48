// Shows the results on search.html, as the reader types. Text goes into the page only as text.
(() => {
  const MOST_SHOWN = 50;
  const { search, WORD } = window.bookSearch;
  const field = document.querySelector("article input[name=q]");
  const summary = document.getElementById("search-summary");
  const list = document.getElementById("search-results");

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Splitting at a group gives what lies between matches and the matches by turns.
  function marked(text, isTerm) {
    const pieces = text.split(new RegExp(`(${WORD.source})`, WORD.flags));
    return pieces.map((piece, i) => (i % 2 && isTerm(piece) ? element("mark", {}, piece) : piece));
  }

  function prose(text, isTerm) {
    const runs = text.split(/(\\\(.*?\\\))/);
    return runs.flatMap((run, i) => (i % 2 ? element("span", { className: "math" }, run) : marked(run, isTerm)));
  }

  function item({ title, url, text, formula }, isTerm) {
    const href = document.documentElement.dataset.content_root + url;
    const link = element("a", { href }, ...prose(title, () => false));
    const made = element("li", {}, link, element("p", {}, ...prose(text, isTerm)));
    if (formula) made.append(element("div", { className: "math" }, `\\[${formula}\\]`));
    return made;
  }

  function count(query, found) {
    if (!query) return "Type words, an exercise such as 14.6, or an equation such as (14.17).";
    if (found > MOST_SHOWN) return `The first ${MOST_SHOWN} of ${found} results.`;
    return found ? `${found} ${found === 1 ? "result" : "results"}.` : "Nothing in the book matches that.";
  }

  async function show() {
    await MathJax.startup.promise;
    const query = field.value.trim();
    const { results, isTerm } = search(query, window.searchIndex);
    summary.textContent = count(query, results.length);
    MathJax.typesetClear([list]);
    list.replaceChildren(...results.slice(0, MOST_SHOWN).map((result) => item(result, isTerm)));
    list.normalize();
    await MathJax.typesetPromise([list]);
  }

  let pause;
  field.addEventListener("input", () => {
    clearTimeout(pause);
    pause = setTimeout(() => {
      history.replaceState(null, "", `?${new URLSearchParams({ q: field.value })}`);
      show();
    }, 150);
  });
  field.value = new URLSearchParams(location.search).get("q") ?? "";
  if (!field.value) field.focus();
  document.addEventListener("DOMContentLoaded", show);
})();
