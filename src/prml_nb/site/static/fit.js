// Fits each formula to its box, first by breaking it and then by shrinking it, and each table by shrinking.
// What would become too small to read scrolls instead, and says so.
window.fitFormulas = (() => {
  const SMALLEST = 10.5; // pixels of font size
  const BARELY_SMALLER = 0.9; // down to this, shrinking looks better than breaking inside a fraction
  const BLOCKS = ".pst-scrollable-table-container, .prml-table, pre";
  const article = document.querySelector("article");
  const undo = []; // what takes each fitting back, when the width changes
  const widthOf = (element) => element.getBoundingClientRect().width;
  const fontSizeOf = (element) => parseFloat(getComputedStyle(element).fontSize);
  const isShown = (element) => element.checkVisibility?.() ?? element.offsetParent; // older phones lack the first
  const visible = (selector) => [...article.querySelectorAll(selector)].filter(isShown);

  // The width of the narrowest box around an element. `known` holds the answers so far.
  function roomIn(element, known) {
    if (element === article.parentElement) return Infinity;
    if (!known.has(element)) {
      const { paddingLeft, paddingRight } = getComputedStyle(element);
      const own = element.clientWidth ? element.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) : Infinity;
      known.set(element, Math.min(own, roomIn(element.parentElement, known)));
    }
    return known.get(element);
  }

  // Return the formulas that are too wide, each with the room that it has and its font size.
  function tooWide() {
    const known = new Map();
    return visible("mjx-container:not(.prml-fitted) > mjx-math").flatMap((math) => {
      const holder = math.parentElement.parentElement;
      const room = roomIn(holder, known);
      const width = Math.max(widthOf(math), holder.matches("span.math") ? widthOf(holder) : 0);
      return width > room + 1 ? [{ math, room: room - 4, size: fontSizeOf(math) }] : [];
    });
  }

  function letScroll(box) {
    box.classList.add("prml-scrolls");
    box.tabIndex = 0;
    undo.push(() => {
      box.classList.remove("prml-scrolls");
      box.removeAttribute("tabindex");
    });
  }

  // Put a copy that wraps in the place of a formula.
  function breakFormula({ math, room, size }) {
    const container = math.parentElement;
    const copy = math.cloneNode(true);
    math.replaceWith(copy);
    container.classList.add("prml-fitted");
    undo.push(() => {
      container.classList.remove("prml-fitted");
      copy.replaceWith(math);
    });
    const wrapping = window.breakable(copy, room / size);
    const runs = [...wrapping.querySelectorAll(".prml-run")];
    const { previousElementSibling: before, nextElementSibling: after } = container;
    if (before?.matches(".prml-punctuation")) runs[0].prepend(before.cloneNode(true));
    if (after?.matches(".prml-punctuation")) runs.at(-1).append(after.cloneNode(true));
    return { copy, wrapping, room, size };
  }

  const isStillTooWide = ({ wrapping, room }) => wrapping.scrollWidth > room + 1;

  function squeezeFormula({ copy, wrapping, room, size }) {
    if (room / wrapping.scrollWidth < BARELY_SMALLER) {
      const longHalves = [...wrapping.querySelectorAll("mjx-num, mjx-den")].filter(
        (half) => !half.closest("mjx-mtable, mjx-msqrt, mjx-script, mjx-frac mjx-frac") && widthOf(half) > 0.8 * room,
      );
      for (const half of longHalves) window.breakable(half, (0.8 * room) / fontSizeOf(half));
    }
    if (!isStillTooWide({ wrapping, room })) return;
    const width = wrapping.scrollWidth;
    const scale = Math.max(SMALLEST / size, room / width);
    wrapping.style.maxWidth = `${width / size}em`;
    copy.style.fontSize = `${100 * scale}%`;
    if (scale * width > room + 4) letScroll(copy.closest("div, p, li, figcaption"));
  }

  const overflows = (box) => box.scrollWidth > box.clientWidth + 2;

  function fitBlock(box) {
    const content = box.querySelector("table") ?? box;
    const scale = ((box.clientWidth - 4) / box.scrollWidth) * (content.style.zoom || 1);
    if (scale * fontSizeOf(content) >= SMALLEST) {
      content.style.zoom = scale;
      undo.push(() => content.style.removeProperty("zoom"));
    }
    if (overflows(box)) letScroll(box);
  }

  let fittedWidth;
  function fitAll() {
    if (article.clientWidth !== fittedWidth) while (undo.length) undo.pop()();
    fittedWidth = article.clientWidth;
    // Measuring after a change lays the page out anew, so each stage is done for all formulas at once.
    tooWide().map(breakFormula).filter(isStillTooWide).forEach(squeezeFormula);
    visible(`:is(${BLOCKS}):not(.prml-scrolls)`).filter(overflows).forEach(fitBlock);
  }

  // Measuring waits for MathJax. The article then changes size with the window, and whenever more is shown.
  document.addEventListener("DOMContentLoaded", async () => {
    await MathJax.startup.promise;
    new ResizeObserver(() => requestAnimationFrame(fitAll)).observe(article);
    document.fonts.addEventListener("loadingdone", fitAll);
    matchMedia("print").addEventListener("change", fitAll);
  });
  return fitAll;
})();
