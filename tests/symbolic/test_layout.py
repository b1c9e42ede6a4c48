"""The checker's parts import in one direction, and only the kernel makes a theorem."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import prml_nb.symbolic
from prml_nb.symbolic.kernel import Theorem
from prml_nb.symbolic.language.records import Grounds

ROOT = Path(prml_nb.symbolic.__file__).parent
MAY_IMPORT = {
    "language": set(),
    **{part: {"language"} for part in ("exact", "instances", "display", "reading")},
    "kernel": {"language", "exact"},
    "decide": {"language", "exact", "instances", "kernel"},
}


def imports():
    """Return, for each module of the checker, the others that it imports, as paths such as exact.terms."""
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.rglob("*.py")}
    graph = {}
    for module, path in modules.items():
        package = ".".join(["prml_nb", "symbolic", *module.split(".")[:-1]])
        graph[module] = set()
        code = ast.parse(path.read_text("utf-8"))
        code.body = [line for line in code.body if not ast.unparse(line).startswith("if TYPE_CHECKING")]
        for node in ast.walk(code):
            if isinstance(node, ast.ImportFrom):
                source = resolve_name("." * node.level + (node.module or ""), package)
                for alias in node.names:
                    options = [f"{source}.{alias.name}", source, f"{source}.__init__"]
                    names = [option.removeprefix("prml_nb.symbolic.") for option in options]
                    graph[module].update([name for name in names if name in modules][:1])
    return graph


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_what_lies_below_it(part):
    ours = [found for module, found in imports().items() if module.split(".")[0] == part]
    assert {name.split(".")[0] for found in ours for name in found} - {part} == MAY_IMPORT[part]


def test_there_is_no_circle_of_imports():
    order = list(TopologicalSorter(imports()).static_order())
    assert order.index("language.claims") < order.index("kernel") < order.index("steps")


def test_only_the_kernel_makes_a_theorem_or_lets_it_be_cited():
    with pytest.raises(TypeError, match="only the kernel"):
        Theorem(object(), 0, "==", 1, Grounds())
    makers = {
        path.name
        for path in ROOT.parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Theorem", "Lemma")
    }
    assert makers == {"kernel.py"}


def test_the_checker_runs_without_numpy():
    code = "import sys, prml_nb; sys.modules['numpy'] = None; print(prml_nb.mark('2x = x + x').statuses)"
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "['proved']\n"
    )
