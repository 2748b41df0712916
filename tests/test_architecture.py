"""Packages meet only at their front doors. import-linter checks the direction."""

import ast
from pathlib import Path

import asdsubtype

SOURCE = Path(asdsubtype.__file__).parent


def test_no_package_imports_the_private_modules_of_another():
    reached = []
    for path in SOURCE.glob("*/**/*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("asdsubtype."):
                _, package, *inside = node.module.split(".")
                names = [*inside, *(alias.name for alias in node.names)]
                if package != path.relative_to(SOURCE).parts[0]:
                    reached += [(path.name, name) for name in names]
    assert len(reached) > 100
    assert [pair for pair in reached if pair[1].startswith("_")] == []
