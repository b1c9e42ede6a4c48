"""Execute the notebooks, several at a time, into a cache that lasts while all that they read is unchanged.

MyST-NB then finds every notebook in that cache. Left to itself it would run one at a time, and would go on
serving old outputs after a change in ``prml_nb`` or in a data file.
"""

import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from pathlib import Path

import nbformat
import traitlets.config
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from jupyter_cache.executors.utils import ExecutionResult, single_nb_execution
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.util import logging

from .dependencies import digest

KERNEL_CONFIG = traitlets.config.Config(KernelManager={"transport_encryption": "auto"})  # or each one warns
logger = logging.getLogger(__name__)


def choose_cache(app: Sphinx, config: Config) -> None:
    builds = app.outdir.parent
    cache = builds / ".jupyter_cache" / digest(app.srcdir, config.exclude_patterns, builds)
    if not cache.exists():
        shutil.rmtree(cache.parent, ignore_errors=True)
        cache.mkdir(parents=True)
    config.nb_execution_cache_path = str(cache)  # a new path also makes Sphinx read every page again


def empty_cache_on_request(app: Sphinx) -> None:
    """Make ``jupyter-book build --all``, which only sets aside the saved pages, run the notebooks too."""
    if app.fresh_env_used and (app.doctreedir / "environment.pickle").exists():
        get_cache(app.config.nb_execution_cache_path).clear_cache()


def complaint(result: ExecutionResult) -> str:
    """Return a run's exception, or else its warnings, as plain text. A clean run gives ""."""
    outputs = [output for cell in result.nb.cells for output in cell.get("outputs", [])]
    warnings = "".join(output.text for output in outputs if output.get("name") == "stderr")
    return re.sub(r"\x1b\[[\d;]*m", "", str(result.err or warnings))  # less IPython's colours


def execute_notebooks(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    cache = get_cache(app.config.nb_execution_cache_path)
    paths = [Path(env.doc2path(name)) for name in docnames]
    notebooks = {path: nbformat.read(path, as_version=4) for path in paths if path.suffix == ".ipynb"}

    def is_stale(path: Path) -> bool:
        try:
            cache.match_cache_notebook(notebooks[path])
        except KeyError:
            return True
        return False

    def execute(path: Path) -> ExecutionResult:
        return single_nb_execution(
            notebooks[path],
            cwd=str(path.parent),
            timeout=app.config.nb_execution_timeout,
            allow_errors=False,
            config=KERNEL_CONFIG,
        )

    os.environ["PRML_NB_STATIC"] = "1"  # explore() draws every frame, for sliders that need no kernel
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the kernels already fill the cores
    stale = list(filter(is_stale, notebooks))
    failures = []
    # Binder and JupyterHub show every core of their machine, and set CPU_LIMIT to a user's share.
    kernels = ceil(float(os.environ.get("CPU_LIMIT") or os.cpu_count() or 1))
    with ThreadPoolExecutor(kernels) as pool:
        for path, result in zip(stale, pool.map(execute, stale), strict=True):
            name = path.relative_to(app.srcdir)
            problem = complaint(result)
            logger.info(f"{name}: {'FAILED' if problem else 'executed'} in {result.time:.1f} s")
            if problem:
                failures.append(f"{name}: {problem}")
            else:
                bundle = CacheBundleIn(result.nb, str(path), data={"execution_seconds": result.time})
                cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)
    if failures:
        raise SystemExit("\n".join(failures))  # any other exception ends under Jupyter Book's own traceback


def keep_warnings_alive(app: Sphinx, error: Exception | None) -> None:
    """After a warning, read every page again next time. Sphinx warns only about the pages that it reads."""
    if app._warncount:
        (app.doctreedir / "environment.pickle").unlink(missing_ok=True)


def setup(app: Sphinx) -> None:
    app.connect("config-inited", choose_cache, priority=950)  # once files outside _toc.yml are excluded
    app.connect("builder-inited", empty_cache_on_request, priority=100)  # before MyST-NB opens it
    app.connect("env-before-read-docs", execute_notebooks)
    app.connect("build-finished", keep_warnings_alive)
    # Write every page each time: a page's links and menus depend on other pages.
    app.connect("env-updated", lambda app, env: env.found_docs)
