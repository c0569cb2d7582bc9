"""Imports point down the list in docs/architecture.md."""

import ast
from pathlib import Path

import parzen

LAYERS = [
    "compiled",
    "data",
    "kernels",
    "engine",
    "streams",
    "selection",
    "densities",
    "abstract",
    "plot",
    "report",
    "sklearn",
    "scipy",
    "cli",
    "__main__",
]


def test_no_module_imports_a_higher_layer():
    package = Path(parzen.__file__).parent
    for file in set(package.rglob("*.py")) - {package / "__init__.py"}:
        own = LAYERS.index(file.relative_to(package).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("parzen."):
                assert LAYERS.index(node.module.split(".")[1]) <= own, (file, node.module)
