"""Fetch Pyodide with npm, and pack it with the checker for a browser. See docs/answer-boxes.md."""

import gzip
import hashlib
import shutil
import subprocess
from collections.abc import Callable, Iterable
from functools import partial
from importlib.metadata import distribution, version
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, ZipInfo

from platformdirs import user_cache_path

LIBRARY = Path(__file__).parents[1]
RECIPE = Path(__file__).with_name("pyodide")
PACKAGES = ["sympy", "mpmath", "lark", "lazy_loader"]
UNUSED = {"tests", "benchmarks", "__pycache__", "node_modules"}  # folders
FROM_PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"]
SUFFIX = ".gzip"  # the worker unpacks these itself, and some servers would unpack a .gz on the way


class Unavailable(Exception):
    """Pyodide cannot be had on this machine."""


def publish(folder: Path) -> dict[str, dict[str, str | int]]:
    """Write the files that the worker loads into ``folder``. Return the address and the size of each."""
    recipe = [path.read_bytes() for path in [Path(__file__), *contents_of(RECIPE)]]
    versions = [version(name).encode() for name in PACKAGES]
    pyodide = cached(user_cache_path("prml-nb") / digest([*recipe, *versions]), pack_pyodide)
    source = library_zip()
    library = cached(pyodide / digest([source]), partial(pack_library, source, pyodide))
    for part in (pyodide, library):
        shutil.copytree(part / "packed", folder, dirs_exist_ok=True)
    contents = {path: path.read_bytes() for path in sorted(folder.glob(f"*{SUFFIX}"))}
    return {
        path.stem: {"url": f"{path.name}?v={digest([content])}", "size": len(content)}
        for path, content in contents.items()
    }


def cached(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Fill a folder unless it exists. It appears whole or not at all, since builds run side by side."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as temporary:
            draft = Path(temporary, "draft")
            (draft / "packed").mkdir(parents=True)
            fill(draft)
            if not folder.exists():  # another build may have been quicker
                draft.rename(folder)
    return folder


def pack_pyodide(folder: Path) -> None:
    """Fetch Pyodide, and pack all that does not depend on ``prml_nb``."""
    shutil.copytree(RECIPE, folder, dirs_exist_ok=True)
    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0", folder=folder)
    fetched = folder / "node_modules" / "pyodide"
    roots = [Path(str(files(name))) for name in PACKAGES]
    packages = zipped({path.relative_to(root.parent): path for root in roots for path in contents_of(root)})
    write_packed(
        folder, "python.zip", compiled([(fetched / "python_stdlib.zip").read_bytes(), packages], folder)
    )
    for name in FROM_PYODIDE:
        write_packed(folder, name, (fetched / name).read_bytes())
    (folder / "packed" / "LICENSES.txt").write_text(licences(), "utf-8")


def pack_library(source: bytes, pyodide: Path, folder: Path) -> None:
    write_packed(folder, "library.zip", compiled([source], pyodide))


def library_zip() -> bytes:
    """Return the source of the part of ``prml_nb`` that marks answers."""
    paths = [*LIBRARY.glob("*.py*"), *contents_of(LIBRARY / "symbolic"), LIBRARY / "boxes" / "replies.py"]
    return zipped({path.relative_to(LIBRARY.parent): path for path in paths})


def compiled(sources: list[bytes], pyodide: Path) -> bytes:
    """Return one zip of Pyodide's bytecode for several zips of source."""
    with TemporaryDirectory() as folder:
        for number, source in enumerate(sources):
            Path(folder, f"source-{number}.zip").write_bytes(source)
        run("node", str(pyodide / "pack.mjs"), folder=Path(folder))
        return Path(folder, "compiled.zip").read_bytes()


def write_packed(folder: Path, name: str, content: bytes) -> None:
    (folder / "packed" / f"{name}{SUFFIX}").write_bytes(gzip.compress(content, mtime=0))


def run(program: str, *arguments: str, folder: Path) -> None:
    path = shutil.which(program)
    if path is None:
        raise Unavailable(f"{program} is not installed")
    result = subprocess.run([path, *arguments], cwd=folder, capture_output=True, text=True)
    if result.returncode:
        errors = [line for line in result.stderr.splitlines() if "error" in line.lower()]
        raise Unavailable(f"{program} failed ({' '.join(errors[:2])[:200]})")


def licences() -> str:
    texts = [(RECIPE / "NOTICE.txt").read_text("utf-8")]
    for name in PACKAGES:
        found = [path for path in distribution(name).files or [] if path.name.startswith("LICENSE")]
        texts += [f"{name} {version(name)}\n\n{path.read_text('utf-8')}" for path in found]
    return f"\n{'-' * 80}\n".join(texts)


def contents_of(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if not UNUSED & set(path.relative_to(folder).parts)]


def zipped(paths: dict[Path, Path]) -> bytes:
    """Return an uncompressed zip without dates, so that the same files always give the same bytes."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, path in sorted(paths.items()):
            archive.writestr(ZipInfo(name.as_posix()), path.read_bytes())
    return buffer.getvalue()


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
