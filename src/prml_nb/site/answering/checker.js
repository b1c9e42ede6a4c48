// The page's side of worker.js: starts it on demand, sends one request at a time, and ends it if it runs away.
// These are plain scripts, since a page opened from a folder may not load modules.
window.PrmlChecker = class {
  #worker = null;
  #started = null; // a promise that the worker can take requests
  #queue = Promise.resolve();
  #waiting = null; // how to settle the promise for the worker's next reply

  constructor({ workerUrl, files, seconds, onProgress }) {
    Object.assign(this, { workerUrl, files, seconds, onProgress });
  }

  get running() {
    return this.#started !== null;
  }

  start() {
    this.#started ??= this.#launch();
    return this.#started;
  }

  // Resolves to Python's reply. A request that is no longer `wanted` when its turn comes resolves to null.
  ask(request, wanted) {
    const turn = this.#queue.then(async () => {
      if (!wanted()) return null;
      await this.start();
      if (!wanted()) return null;
      const tooLong = `Stopped after ${this.seconds} seconds, with no verdict. Try a smaller step.`;
      const timer = setTimeout(() => this.stop(tooLong), this.seconds * 1000);
      return this.#send(request).finally(() => clearTimeout(timer));
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  // Ends the worker, and fails what it was doing with `reason`. The next request starts another.
  stop(reason) {
    this.#worker?.terminate();
    this.#waiting?.reject(new Error(reason));
    this.#worker = this.#started = this.#waiting = null;
    this.onProgress(null);
  }

  async #launch() {
    let advice = "The checker could not be loaded. Check your connection, then press Check to try again.";
    const fail = (cause) => this.stop(`${advice} (${cause})`);
    this.#worker = new Worker(this.workerUrl, { type: "module" });
    this.#worker.onerror = (event) => fail(event.message ?? "its script did not arrive");
    this.#worker.onmessage = ({ data }) => {
      if ("progress" in data) this.onProgress(data.progress);
      else if ("error" in data) fail(data.error);
      else this.#waiting.resolve(data.result);
    };
    this.onProgress(0);
    await this.#send({ files: this.files });
    this.onProgress(null);
    advice = "The checker broke down on this text, so there is no verdict. Try writing it another way.";
  }

  #send(message) {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.#worker.postMessage(message);
    });
  }
};
