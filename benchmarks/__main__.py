"""Run the benchmarks on one thread. The exit status is 1 if a result differs or a floor is missed."""

import argparse
import importlib
import os
import pkgutil
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

from .harness import report


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "filter", nargs="?", default="", help="regular expression, sought in 'module: row name'"
    )
    pattern = re.compile(parser.parse_args().filter, re.IGNORECASE)
    for library in ("OMP", "OPENBLAS", "MKL"):  # before numpy is imported; child processes inherit it
        os.environ[f"{library}_NUM_THREADS"] = "1"

    selected = {}
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith("_"):
            rows = getattr(importlib.import_module(f"benchmarks.{module.name}"), "rows", list)()
            if matching := [row for row in rows if pattern.search(f"{module.name}: {row.name}")]:
                selected[module.name] = matching
    if not selected:
        parser.error(f"no row matches {pattern.pattern!r}")

    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scikit-learn", "statsmodels"))
    print(f"Python {platform.python_version()} on {platform.machine()}, one thread; {versions}.")
    failures = 0
    for name, rows in selected.items():
        print(f"\n## {name.capitalize()}")
        failures += report(rows)
    print(f"\n{failures} of {sum(map(len, selected.values()))} rows failed.")
    return min(failures, 1)


sys.exit(main())
