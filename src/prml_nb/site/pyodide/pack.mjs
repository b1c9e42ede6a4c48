// Runs pack.py inside Pyodide, whose bytecode no other Python can write. The working folder is shared as /build.
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const python = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } }); // no columns in tracebacks
python.mountNodeFS("/build", process.cwd());
python.runPython(readFileSync(new URL("pack.py", import.meta.url), "utf8"));
