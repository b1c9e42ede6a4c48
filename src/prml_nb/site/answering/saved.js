// What a reader typed in one box, kept in localStorage. docs/answer-boxes.md gives the format.
window.PrmlSaved = class {
  #key;
  #unsaved = null; // the record, while storage is blocked or full

  constructor(page, key) {
    this.#key = `prml-nb:answer:${page}#${key}`;
  }

  // Read afresh each time, since another tab may have written.
  #record() {
    try {
      return this.#unsaved ?? JSON.parse(localStorage.getItem(this.#key)) ?? {};
    } catch {
      return {};
    }
  }

  get(field) {
    return this.#record()[field];
  }

  set(fields) {
    const record = { version: 1, ...this.#record(), ...fields };
    try {
      localStorage.setItem(this.#key, JSON.stringify(record));
      this.#unsaved = null;
    } catch {
      this.#unsaved = record;
    }
  }
};
