"""Compile some zips of Python source into one zip of bytecode. ``pack.mjs`` runs this in Pyodide.

From source, a browser would spend seconds compiling sympy at every visit.
"""

import ast
import marshal
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZipFile

HEADER = MAGIC_NUMBER + bytes(12)  # of a .pyc file, with no date to check
# Beginnings of the names of what algebra has no use for. Solving and simplifying do import sympy's units.
LEFT_OUT = (
    *("_pyrepl/", "email/", "http/", "multiprocessing/", "unittest/", "wsgiref/", "xml/", "xmlrpc/"),
    *("doctest.py", "imaplib.py", "mailbox.py", "pdb.py", "pydoc.py", "encodings/cp", "encodings/mac"),
    *("sympy/physics/", "sympy/stats/", "sympy/holonomic/", "sympy/testing/", "sympy/parsing/autolev/"),
    *("sympy/categories/", "sympy/crypto/", "sympy/diffgeom/", "sympy/liealgebras/"),
    "sympy/parsing/latex/",
)
KEPT = ("encodings/cp437", "sympy/physics/__init__", "sympy/physics/matrices", "sympy/physics/units/")


def blank_docstrings(scope: ast.Module | ast.ClassDef | ast.FunctionDef) -> None:
    """Docstrings are a third of the download. Python's own -OO would take the assertions with them."""
    match scope.body:
        case [ast.Expr(ast.Constant(str()) as docstring), *_]:
            docstring.value = ""
    for inner in scope.body:
        if isinstance(inner, ast.ClassDef | ast.FunctionDef):
            blank_docstrings(inner)


def bytecode(source: bytes, name: str) -> bytes:
    module = ast.parse(source)
    blank_docstrings(module)
    return HEADER + marshal.dumps(compile(module, name, "exec", dont_inherit=True))


def pack() -> None:
    with ZipFile("/build/compiled.zip", "w") as packed:
        for path in sorted(Path("/build").glob("source-*.zip")):
            with ZipFile(path) as sources:
                for name in sources.namelist():
                    if name.startswith(LEFT_OUT) and not name.startswith(KEPT):
                        continue
                    if name.endswith(".py"):
                        packed.writestr(name + "c", bytecode(sources.read(name), name))
                    else:
                        packed.writestr(name, sources.read(name))


if __name__ == "__main__":
    pack()
