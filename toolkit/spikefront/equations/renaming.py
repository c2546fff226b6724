"""Checked text with other names."""

import ast
import copy
from collections.abc import Mapping
from dataclasses import replace

from spikefront.equations.syntax import Definition


def rename(statements: str, names: Mapping[str, str]) -> str:
    """Return checked statements with other text in the place of some names."""
    return "\n".join(ast.unparse(_renamed(line, names)) for line in ast.parse(statements).body)


def rename_definition(definition: Definition, names: Mapping[str, str]) -> Definition:
    """Return one line of equations with other names."""
    expression = definition.expression and _renamed(definition.expression, names)
    return replace(definition, name=names[definition.name], expression=expression)


def _renamed[Tree: ast.AST](tree: Tree, names: Mapping[str, str]) -> Tree:
    tree = copy.deepcopy(tree)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return tree
