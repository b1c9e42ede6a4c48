// Brings the forms of prml_nb.boxes.forms to life. The marking itself is Python's: see worker.js.
(() => {
  const script = document.currentScript;
  const settings = JSON.parse(script.dataset.settings);
  const PAUSE = 250; // ms without a key press, before the preview follows
  const PATIENCE = 1000; // ms before Stop appears, so that a double click on Check does not hit it
  let current = null; // the box that the reader is in

  function whyNoMarking() {
    const jupyter = "This page's notebook marks answers in Jupyter.";
    if (!settings.files) return `This copy of the site was built without npm, so it has no checker. ${jupyter}`;
    if (location.protocol !== "file:") return null;
    return (
      "Browsers do not let a page opened from a folder run the checker. Serve the site instead: run “make serve”, " +
      `or “python -m http.server” in the site's folder, and open the address that it prints. ${jupyter}`
    );
  }

  const beside = (name) => new URL(name, script.src).href;
  const files = Object.entries(settings.files ?? {}).map(([name, file]) => [name, { ...file, url: beside(file.url) }]);
  const checker = new PrmlChecker({
    workerUrl: beside(settings.worker),
    files: Object.fromEntries(files),
    seconds: settings.seconds,
    onProgress: (share) => current?.showProgress(share),
  });

  // Python has escaped the HTML. Only its formulas go to MathJax, so that quoted text stays text.
  async function showHtml(target, html) {
    await MathJax.startup.promise;
    MathJax.typesetClear([target]);
    target.innerHTML = html;
    MathJax.typeset([...target.querySelectorAll(".math")]);
  }

  class Box {
    #request = null; // the check that the reader is waiting for
    #typing = null;

    constructor(form) {
      this.form = form;
      this.field = form.querySelector(".prml-field");
      this.reply = this.part("reply");
      this.preview = form.querySelector(".prml-preview");
      this.question = form.dataset.question ?? null;
      this.saved = new PrmlSaved(settings.page, form.dataset.key);
      this.field.value = this.saved.get("text") ?? this.field.value;
      if (this.question) this.part("solved").hidden = !this.saved.get("solved");
      if (this.question) addEventListener("load", () => this.describe());

      this.field.addEventListener("focus", () => this.enter());
      this.field.addEventListener("input", () => this.edited());
      this.field.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        form.requestSubmit();
      });
      form.addEventListener("submit", (event) => {
        event.preventDefault();
        this.check();
      });
      this.part("stop").addEventListener("click", () => this.stop());
      for (const button of form.querySelectorAll("button")) button.disabled = false;
    }

    part(name) {
      return this.form.querySelector(`.prml-${name}`);
    }

    async describe() {
      await MathJax.startup.promise;
      const unknown = this.part("unknown");
      if (unknown) this.field.setAttribute("aria-label", `Your answer: ${prmlInWords(unknown)}`);
      this.part("description").textContent = `${prmlInWords(this.part("statement"))} ${prmlInWords(this.part("help"))}`;
    }

    say(text) {
      const line = Object.assign(document.createElement("p"), { className: "prml-notice", textContent: text });
      MathJax.typesetClear?.([this.reply]);
      this.reply.replaceChildren(line);
      this.part("spoken").textContent = text;
      delete this.form.dataset.verdict;
      this.reply.classList.remove("prml-stale");
    }

    showProgress(share) {
      const loading = this.part("loading");
      loading.hidden = share === null;
      if (share === 1) loading.querySelector("progress").removeAttribute("value"); // Python is starting
      else if (share !== null) loading.querySelector("progress").value = share;
    }

    // Starts the checker while the reader is still typing. Returns whether this page can run it.
    enter() {
      if (current !== this) current?.showProgress(null);
      current = this;
      const obstacle = whyNoMarking();
      if (obstacle) this.say(obstacle);
      else if (!checker.running) checker.start().catch((error) => this.#request ?? this.say(error.message));
      return !obstacle;
    }

    edited() {
      this.saved.set({ text: this.field.value });
      if (this.form.dataset.verdict) {
        this.reply.classList.add("prml-stale");
        this.part("spoken").replaceChildren();
      }
      clearTimeout(this.#typing);
      if (this.preview) this.#typing = setTimeout(() => this.showPreview(), PAUSE);
    }

    async showPreview() {
      const text = this.field.value;
      const wanted = () => checker.running && text === this.field.value;
      const reply = await checker.ask({ job: "read", question: this.question, text }, wanted).catch(() => null);
      if (reply && wanted()) await showHtml(this.preview, reply.html);
    }

    async check() {
      if (!this.enter()) return;
      const request = { job: "mark", question: this.question, text: this.field.value };
      const wanted = () => this.#request === request;
      this.#request = request;
      clearTimeout(this.#typing);
      this.say("Checking…");
      setTimeout(() => wanted() && this.part("stop").removeAttribute("hidden"), PATIENCE);
      try {
        const reply = await checker.ask(request, wanted);
        if (wanted()) await this.showVerdict(reply, request.text);
      } catch (error) {
        if (wanted()) this.say(error.message);
      }
      if (wanted()) this.finish();
    }

    async showVerdict({ status, html }, text) {
      await showHtml(this.reply, html);
      this.part("spoken").textContent = prmlInWords(this.reply);
      if (this.preview) await showHtml(this.preview, ""); // the verdict shows what was read
      this.form.dataset.verdict = status;
      if (text !== this.field.value) this.reply.classList.add("prml-stale");
      if (this.question && status === "right") {
        this.saved.set({ text: this.field.value, solved: true });
        this.part("solved").hidden = false;
      }
    }

    finish() {
      this.#request = null;
      if (document.activeElement === this.part("stop")) this.part("check").focus();
      this.part("stop").hidden = true;
    }

    stop() {
      const message = "Stopped, with no verdict.";
      checker.stop(message);
      this.finish();
      this.say(message);
    }
  }

  class Scratchpad extends Box {
    #notOwn; // texts that came with the page

    constructor(form) {
      super(form);
      this.#notOwn = new Set([this.field.defaultValue]);
      this.part("restore").hidden = this.aside.length === 0;
      for (const button of form.querySelectorAll("[data-example]")) {
        this.#notOwn.add(button.dataset.example);
        button.addEventListener("click", () => {
          this.load(button.dataset.example);
          if (this.enter()) this.say("Look it over, then press Check.");
        });
      }
      this.part("restore").addEventListener("click", () => {
        this.load(this.aside[0] ?? this.field.value);
        this.field.focus();
      });
      this.part("share").addEventListener("click", () => this.share());
    }

    get aside() {
      return this.saved.get("aside") ?? [];
    }

    // Replaces the text. What the reader wrote joins the texts that are put aside, and is not lost.
    load(text) {
      const before = this.field.value;
      const own = before.trim() && !this.#notOwn.has(before) ? [before] : [];
      this.saved.set({ aside: [...new Set([...this.aside, ...own])].filter((other) => other !== text) });
      this.field.value = text;
      this.part("restore").hidden = this.aside.length === 0;
      this.edited();
    }

    async share() {
      const link = new URL(`#${new URLSearchParams({ scratchpad: this.field.value })}`, location.href);
      try {
        await navigator.clipboard.writeText(link.href);
        this.part("shared").textContent = "Link copied.";
      } catch {
        this.part("shared").textContent = `Copy this link: ${link.href}`;
      }
      this.field.addEventListener("input", () => this.part("shared").replaceChildren(), { once: true });
    }

    followLink() {
      const text = new URLSearchParams(location.hash.slice(1)).get("scratchpad");
      if (text === null) return;
      this.load(text);
      history.replaceState(null, "", location.pathname + location.search); // or a reload would undo later edits
      this.say("This text came from a link. Press Check to have it marked.");
      this.form.scrollIntoView({ block: "center" });
    }
  }

  for (const form of document.querySelectorAll("form.prml-box[data-question]")) new Box(form);
  const pads = [...document.querySelectorAll("form.prml-box:not([data-question])")].map((form) => new Scratchpad(form));
  pads[0]?.followLink();
  addEventListener("hashchange", () => pads[0]?.followLink());
})();
