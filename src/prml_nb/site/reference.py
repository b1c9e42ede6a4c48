"""The ``public-names`` directive: the docstrings of one part of the library, and of its results."""

import ast
import inspect
import typing
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.ext import napoleon
from sphinx.util.docutils import SphinxDirective

import prml_nb


def public_names(part: str) -> list[str]:
    """Return the names that ``prml_nb`` takes from the subpackage ``part``."""
    stub = ast.parse(Path(prml_nb.__file__).with_suffix(".pyi").read_text("utf-8"))
    imports = [line for line in stub.body if isinstance(line, ast.ImportFrom)]
    return [name.name for line in imports if str(line.module).split(".")[0] == part for name in line.names]


def is_documented(cls: type) -> bool:
    return cls.__module__.startswith("prml_nb.") and not cls.__name__.startswith("_")


def result_classes(function: typing.Callable) -> list[type]:
    """Return the library's own classes among what ``function`` is annotated to return, and their bases."""
    hint = typing.get_type_hints(function).get("return")
    classes = filter(inspect.isclass, [hint, *typing.get_args(hint)])
    return [base for cls in classes for base in cls.__mro__ if is_documented(base)]


def class_entry(cls: type, path: str) -> str:
    """Return the entry for a class: its members, those of its private bases, and links to its other bases."""
    public_bases = ", ".join(base.__name__ for base in cls.__mro__[1:] if not base.__name__.startswith("_"))
    links = ", ".join(f":class:`.{base.__name__}`" for base in cls.__mro__[1:] if is_documented(base))
    entry = f".. autoclass:: {path}\n   :members:\n   :inherited-members: {public_bases}"
    return f"{entry}\n\n   Also has the attributes and methods of {links}." if links else entry


class PublicNames(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        public = {name: getattr(prml_nb, name) for name in public_names(self.arguments[0])}
        functions = {name: value for name, value in public.items() if inspect.isfunction(value)}
        classes = {value: f"prml_nb.{name}" for name, value in public.items() if inspect.isclass(value)}
        for function in functions.values():
            for cls in result_classes(function):
                classes.setdefault(cls, f"{cls.__module__}.{cls.__name__}")
        entries = [f".. autofunction:: prml_nb.{name}" for name in functions]
        entries += [class_entry(cls, path) for cls, path in classes.items()]
        entries += [
            f".. autodata:: prml_nb.{name}\n   :no-value:" for name in public if not callable(public[name])
        ]
        return self.parse_text_to_nodes("\n\n".join(entries))


def read_numpy_style(
    app: Sphinx, what: str, name: str, obj: object, options: object, lines: list[str]
) -> None:
    # Loaded as an extension, napoleon would take all before a colon in a property's docstring for its type.
    # Only as plain lists do parameters and attributes that share a line keep their names.
    style = napoleon.Config(
        napoleon_custom_sections=[("Attributes", "params_style")],
        napoleon_use_param=False,
        napoleon_use_rtype=False,
    )
    lines[:] = napoleon.NumpyDocstring(lines, style).lines()  # type: ignore[arg-type]


def hide_constructor(app: Sphinx, what: str, name: str, obj: type, *_: object) -> tuple[str, None] | None:
    """Readers get a result from a function, so the fields that build one, some private, are not for them."""
    if what != "class":
        return None
    functions = filter(inspect.isfunction, (getattr(prml_nb, name) for name in dir(prml_nb)))
    is_result = any(obj in result_classes(function) for function in functions)
    has_private_field = any(name.startswith("_") for name in getattr(obj, "__dataclass_fields__", ()))
    return ("", None) if is_result or has_private_field else None


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", read_numpy_style)
    app.connect("autodoc-process-signature", hide_constructor)
    app.add_directive("public-names", PublicNames)
