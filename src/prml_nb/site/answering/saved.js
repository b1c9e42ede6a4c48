// What a reader typed in one box, kept in localStorage. docs/answer-boxes.md gives the format.
window.PrmlSaved = class {
  #key;
  #record = {}; // all there is, where the browser allows no storage

  constructor(page, key) {
    this.#key = `prml-nb:answer:${page}#${key}`;
    try {
      const stored = JSON.parse(localStorage.getItem(this.#key));
      if (typeof stored?.text === "string") this.#record = stored;
    } catch {
      // Storage is blocked, or the entry is not ours: start empty.
    }
  }

  get(field) {
    return this.#record[field];
  }

  set(fields) {
    this.#record = { version: 1, ...this.#record, ...fields };
    try {
      localStorage.setItem(this.#key, JSON.stringify(this.#record));
    } catch {
      // Storage is blocked or full: the box still works.
    }
  }
};
