"""Fetch Pyodide with npm, and pack it with the checker for a browser. See docs/answer-boxes.md."""

import gzip
import hashlib
import shutil
import subprocess
from collections.abc import Iterable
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
    folder.mkdir(parents=True, exist_ok=True)
    for path in packed_runtime().iterdir():
        shutil.copy2(path, folder)
    (folder / f"library.zip{SUFFIX}").write_bytes(compress(library_zip()))
    contents = {path: path.read_bytes() for path in sorted(folder.glob(f"*{SUFFIX}"))}
    return {
        path.stem: {"url": f"{path.name}?v={digest([content])}", "size": len(content)}
        for path, content in contents.items()
    }


def library_zip() -> bytes:
    """Return the part of ``prml_nb`` that marks answers, as source: it changes too often to be cached."""
    paths = [*LIBRARY.glob("*.py*"), *contents_of(LIBRARY / "symbolic"), *contents_of(LIBRARY / "boxes")]
    return zipped({path.relative_to(LIBRARY.parent): path for path in paths})


def packed_runtime() -> Path:
    """Return the folder of all that does not depend on ``prml_nb``, which is packed once for all builds."""
    recipe = [path.read_bytes() for path in [Path(__file__), *contents_of(RECIPE)]]
    folder = user_cache_path("prml-nb") / digest([*recipe, *(version(name).encode() for name in PACKAGES)])
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as workshop:
            packed = pack_runtime(Path(workshop))
            if not folder.exists():  # another build may have been quicker
                packed.rename(folder)
    return folder


def pack_runtime(workshop: Path) -> Path:
    shutil.copytree(RECIPE, workshop, dirs_exist_ok=True)
    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0", folder=workshop)
    roots = [Path(str(files(name))) for name in PACKAGES]
    sources = {path.relative_to(root.parent): path for root in roots for path in contents_of(root)}
    (workshop / "packages.zip").write_bytes(zipped(sources))
    run("node", "pack.mjs", folder=workshop)
    packed = workshop / "packed"
    packed.mkdir()
    pyodide = workshop / "node_modules" / "pyodide"
    for path in [workshop / "python.zip", *(pyodide / name for name in FROM_PYODIDE)]:
        (packed / f"{path.name}{SUFFIX}").write_bytes(compress(path.read_bytes()))
    (packed / "LICENSES.txt").write_text(licences(), "utf-8")
    return packed


def run(program: str, *arguments: str, folder: Path) -> None:
    path = shutil.which(program)
    if path is None:
        raise Unavailable(f"{program} is not installed")
    result = subprocess.run([path, *arguments], cwd=folder, capture_output=True, text=True)
    if result.returncode:
        errors = [line for line in result.stderr.splitlines() if "error" in line.lower()]
        raise Unavailable(f"`{program} {arguments[0]}` failed ({' '.join(errors[:2])[:200]})")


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


def compress(content: bytes) -> bytes:
    return gzip.compress(content, mtime=0)


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
