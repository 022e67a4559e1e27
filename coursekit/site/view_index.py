"""The API page's list of the ready views, read from their source."""

import ast
from pathlib import Path

from docutils import nodes
from sphinx.util.docutils import SphinxDirective

import coursekit

VIEWS = Path(coursekit.__file__).parent / "viz" / "views"


class ViewIndex(SphinxDirective):
    """Each public function that returns a `View`, with the first paragraph of its docstring."""

    def run(self) -> list[nodes.Node]:
        entries = nodes.definition_list()
        for file in sorted(VIEWS.glob("*.py")):
            for function in ast.parse(file.read_bytes()).body:
                match function:
                    case ast.FunctionDef(name, returns=ast.Name("View")) if name[0] != "_":
                        entries += _entry(file.stem, function)
        return [entries]


def _entry(module: str, function: ast.FunctionDef) -> nodes.Node:
    parameters = ", ".join(parameter.arg for parameter in function.args.args)
    call = nodes.literal(text=f"{module}.{function.name}({parameters})")
    summary = nodes.paragraph()
    parts = (ast.get_docstring(function) or "").partition("\n\n")[0].split("`")
    summary += [nodes.literal(text=p) if at % 2 else nodes.Text(p) for at, p in enumerate(parts)]
    return nodes.definition_list_item("", nodes.term("", "", call), nodes.definition("", summary))
