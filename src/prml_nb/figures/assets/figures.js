// Brings the figures of prml_nb.figures.static to life. Every frame is already in the page.
(() => {
  // A frame is a list of parts for each panel, and one for the readout. A number stands for an earlier part.
  async function unpack(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    const lines = (await new Response(stream).text()).trimEnd().split("\n");
    const seen = [];
    const resolve = (part) => {
      if (typeof part === "number") return seen[part];
      seen.push(part);
      return part;
    };
    return lines.map((line) => JSON.parse(line).map((parts) => parts.map(resolve)));
  }

  // Touches only the children whose markup differs from what they show.
  function patch(parent, parts) {
    const tag = parent instanceof SVGElement ? "g" : "div";
    while (parent.children.length > parts.length) parent.lastChild.remove();
    parts.forEach((part, i) => {
      const child = parent.children[i] ?? parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
      if (child.shownPart !== part) child.innerHTML = child.shownPart = part;
    });
  }

  function readSlider(slider) {
    const name = JSON.parse(slider.dataset.names)[slider.value];
    slider.setAttribute("aria-valuetext", name);
    slider.style.setProperty("--filled", slider.value / slider.max);
    slider.closest(".prml-control").querySelector(".prml-value").textContent = name;
    return [slider.valueAsNumber, Number(slider.max) + 1];
  }

  // Returns the index of a control's value, and how many values it has.
  function readControl(control) {
    const inputs = [...control.querySelectorAll("input")];
    if (inputs[0].type === "range") return readSlider(inputs[0]);
    return [inputs.findIndex((input) => input.checked), inputs.length];
  }

  // How much of a panel's markup is new from one frame to another.
  const change = (from, to) => to.filter((part, i) => part !== from[i]).join("").length;

  // Where panels are stacked, the controls can be in view while no panel that moves much is.
  function bringIntoView(panels, first, last, controls) {
    const changes = panels.map((_, i) => change(first[i], last[i]) + change(last[i], first[i]));
    const most = Math.max(...changes);
    const bottom = Math.min(innerHeight, controls.getBoundingClientRect().top);
    const isInView = (panel) => {
      const box = panel.getBoundingClientRect();
      return box.top > 0 && box.bottom - box.height / 5 < bottom;
    };
    if (panels.some((panel, i) => changes[i] >= most / 2 && isInView(panel))) return;
    const panel = panels[changes.indexOf(most)];
    panel.style.scrollMarginBottom = `${controls.offsetHeight + 8}px`;
    panel.scrollIntoView({ block: "nearest" });
  }

  function connectPlayer(play, show) {
    const slider = play.parentElement.querySelector("input");
    let timer = null;
    const moveTo = (index) => {
      slider.value = index;
      show();
    };
    const pause = () => {
      clearInterval(timer);
      timer = null;
      play.setAttribute("aria-label", "Play");
    };
    const advance = () => {
      moveTo(slider.valueAsNumber + 1);
      if (slider.value === slider.max) pause();
    };
    play.addEventListener("click", () => {
      if (timer !== null) return pause();
      play.setAttribute("aria-label", "Pause");
      timer = setInterval(advance, play.dataset.interval);
      slider.value === slider.max ? moveTo(0) : advance();
    });
    slider.addEventListener("input", pause);
    for (const button of play.parentElement.querySelectorAll("[data-step]")) {
      button.addEventListener("click", () => {
        pause();
        moveTo(slider.valueAsNumber + Number(button.dataset.step));
      });
    }
  }

  async function connect(figure) {
    const frames = await unpack(figure.dataset.frames);
    const form = figure.querySelector(".prml-controls");
    const controls = [...figure.querySelectorAll(".prml-control")];
    const targets = figure.querySelectorAll(".prml-panels > svg, .prml-readout");
    const frameAt = (positions) => frames[positions.reduce((flat, [i, size]) => flat * size + i, 0)];
    const show = () => {
      for (const [i, parts] of frameAt(controls.map(readControl)).entries()) patch(targets[i], parts);
    };
    form.addEventListener("click", ({ target }) => {
      const isStacked = getComputedStyle(form).position === "sticky";
      if (!isStacked || !target.matches("button, [type=radio]")) return;
      const positions = controls.map(readControl);
      const moved = controls.indexOf(target.closest(".prml-control"));
      const size = positions[moved][1];
      const [first, last] = [0, size - 1].map((end) => frameAt(positions.with(moved, [end, size])));
      bringIntoView([...figure.querySelectorAll(".prml-panels > svg")], first, last, form);
    });
    form.addEventListener("input", show);
    form.addEventListener("submit", (event) => event.preventDefault());
    // The theme turns the page on an arrow key.
    form.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
    for (const play of form.querySelectorAll("[data-interval]")) connectPlayer(play, show);
    show();
    form.inert = false;
    figure.dataset.ready = "";
  }

  function start() {
    for (const figure of document.querySelectorAll("figure.prml-figure")) {
      if (figure.dataset.frames) connect(figure);
      else figure.dataset.ready = "";
    }
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();
})();
