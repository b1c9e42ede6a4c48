// The checks of visit.py that run inside the page.
window.audit = {
  all: (selector, root = document) => [...root.querySelectorAll(selector)],
  painted: () => new Promise((done) => requestAnimationFrame(() => setTimeout(done))),

  async until(test) {
    const deadline = performance.now() + 10000;
    while (!test() && performance.now() < deadline) await this.painted();
    return test();
  },

  // Wait for MathJax, fonts, fades and figures.
  async settle() {
    await MathJax.startup.promise;
    await this.painted();
    await document.fonts.ready;
    await this.painted(); // the page fits its formulas in the frame after a change
    await this.painted();
    for (const animation of document.getAnimations()) animation.finish();
    // The theme takes a moment to let the keyboard reach a box that scrolls.
    await this.until(() => this.all(':is(pre, .pst-scrollable-table-container)[tabindex="-1"]').every((e) => e.scrollWidth <= e.clientWidth));
    const live = await this.until(() => !document.querySelector(".prml-figure:not([data-ready]) input"));
    return live ? [] : ["a figure's controls never came to life"];
  },

  async unfold(selector) {
    for (const details of this.all(`article ${selector}`)) details.open = true;
    await this.until(() => !document.querySelector("details[open] > template"));
    await this.settle();
  },

  visible(selector) {
    return this.all(selector).filter((e) => e.checkVisibility()).length;
  },

  // The TeX behind an element, as a name for it.
  tex: (element) => MathJax.startup.document.getMathItemsWithin(element).map((m) => m.math).join(" ").slice(0, 160),

  faults() {
    const faults = this.all("mjx-merror").map((e) => `MathJax error: ${e.dataset.mjxError}: ${this.tex(e.closest(".math"))}`);
    for (const e of this.all('mjx-assistive-mml mtext[mathcolor="red"]')) faults.push(`unknown TeX command: ${e.textContent}`);
    const article = document.querySelector("article").cloneNode(true);
    for (const e of this.all("pre, code, textarea, script, style, mjx-container, .sig", article)) e.remove();
    for (const [raw] of article.textContent.matchAll(/.{0,30}(\$|\\[a-zA-Z([]).{0,40}/g)) faults.push(`raw TeX: ${raw}`);
    faults.push(...this.cutOff());
    const { scrollWidth, clientWidth } = document.documentElement;
    if (scrollWidth > clientWidth) faults.push(`sideways scroll: ${scrollWidth} px of content in ${clientWidth} px`);
    return faults;
  },

  // Formulas that reach past a box around them, and other boxes that scroll with no sign. A formula in a
  // table that scrolls has to be whole in its own cell.
  cutOff() {
    const faults = [];
    for (const math of this.all("article mjx-math").filter((math) => math.checkVisibility())) {
      const edges = [math, ...this.all(".prml-run", math)].map((part) => part.getBoundingClientRect());
      const [left, right] = [Math.min(...edges.map((edge) => edge.left)), Math.max(...edges.map((edge) => edge.right))];
      const outermost = math.closest("td, th, article");
      for (let box = math.closest("mjx-container").parentElement; outermost.contains(box); box = box.parentElement) {
        const room = box.getBoundingClientRect();
        const lost = Math.round(Math.max(right - room.right, room.left - left));
        if (box.clientWidth && lost > 2) {
          faults.push(`cut off by ${lost} px in a window of ${innerWidth} px: ${this.tex(math.closest("mjx-container").parentElement)}`);
          break;
        }
      }
    }
    for (const box of this.scrolling().filter((box) => !box.matches(".prml-scrolls, textarea, input")))
      faults.push(`scrolls with no sign in a window of ${innerWidth} px: ${box.textContent.slice(0, 80)}`);
    return faults;
  },

  scrolling() {
    return this.all("article :not(mjx-container *, svg *)").filter(
      (e) => e.scrollWidth > e.clientWidth + 2 && /auto|scroll/.test(getComputedStyle(e).overflowX),
    );
  },

  // Tables and printed output that scroll in their own box.
  overflowing() {
    return this.scrolling().map((e) => `${e.scrollWidth - e.clientWidth} px too wide: ${e.textContent.slice(0, 80)}`);
  },

  // Leave each formula's box, but empty. Its glyphs are hidden from screen readers, yet take most of axe's time.
  dropGlyphs() {
    for (const [math, box] of this.all("mjx-math").map((math) => [math, math.getBoundingClientRect()])) {
      math.replaceChildren();
      Object.assign(math.style, { width: `${box.width}px`, height: `${box.height}px` });
    }
  },

  async move(slider, value) {
    slider.value = value;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await this.painted();
  },

  // Try each control, with the others at their defaults. Return those that never change the picture.
  async deadControls() {
    const dead = [];
    for (const [index, figure] of this.all(".prml-figure").entries()) {
      const picture = () => this.all(".prml-panels, .prml-readout", figure).map((part) => part.innerHTML).join();
      for (const input of this.all("input[type=range], input[type=radio]:not(:checked)", figure)) {
        const before = picture();
        const { value, min, max } = input;
        const chosen = figure.querySelector(`input[name="${input.name}"]:checked`);
        if (chosen) input.click();
        else await this.move(input, value - min > max - value ? min : max);
        if (!(await this.until(() => picture() !== before))) dead.push(`figure ${index + 1}: no effect: ${input.outerHTML}`);
        if (chosen) chosen.click();
        else await this.move(input, value);
        await this.painted();
      }
    }
    return dead;
  },
};
