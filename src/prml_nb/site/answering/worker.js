// The checker's own thread: Python, in Pyodide. checker.js sends it the list of files, and then requests.

// Fetches and unpacks every file, and reports the share that has arrived.
async function download(files) {
  const total = Object.values(files).reduce((sum, file) => sum + file.size, 0);
  let arrived = 0;
  const count = (chunk, output) => {
    arrived += chunk.length;
    postMessage({ progress: arrived / total });
    output.enqueue(chunk);
  };
  const fetchOne = async ([name, { url }]) => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${name}: HTTP ${response.status}`);
    const counted = response.body.pipeThrough(new TransformStream({ transform: count }));
    const unpacked = counted.pipeThrough(new DecompressionStream("gzip"));
    return [name, await new Response(unpacked).arrayBuffer()];
  };
  return Object.fromEntries(await Promise.all(Object.entries(files).map(fetchOne)));
}

// Pyodide gets its files from memory. Left to fetch them, it shows no progress, and hangs if one fails.
async function start(files) {
  const contents = await download(files);
  const address = (name, type) => URL.createObjectURL(new Blob([contents[name]], { type }));
  const { loadPyodide } = await import(address("pyodide.mjs", "text/javascript"));
  const python = await loadPyodide({
    createPyodideModule: (await import(address("pyodide.asm.mjs", "text/javascript"))).default,
    indexURL: `${address("pyodide.asm.wasm", "application/wasm")}#`, // Pyodide appends the file's name
    lockFileContents: new TextDecoder().decode(contents["pyodide-lock.json"]),
    stdLibURL: address("python.zip"),
  });
  python.unpackArchive(contents["library.zip"], "zip");
  return python.runPython(`
    import gc, sys
    sys.dont_write_bytecode = True
    gc.disable()  # importing sympy makes many objects, and no garbage
    from prml_nb.boxes.replies import reply_in_json
    gc.freeze()
    gc.enable()
    reply_in_json
  `);
}

let reply;
addEventListener("message", async ({ data }) => {
  try {
    if (data.files) {
      reply = await start(data.files);
      postMessage({ result: null });
    } else {
      postMessage({ result: JSON.parse(reply(JSON.stringify(data))) });
    }
  } catch (error) {
    const lines = String(error).split("\n"); // a Python error comes with its traceback
    postMessage({ error: lines.findLast((line) => /^\S*Error/.test(line)) ?? lines[0] });
  }
});
