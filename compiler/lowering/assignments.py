"""Finds the names that a loop may assign to. Its other values stay the same in every turn."""

from collections.abc import Mapping, Sequence

from fxreel.compiler.lowering.expressions import WRITTEN
from fxreel.compiler.parsing import tree


def _root(target: tree.Expression) -> str:
    while isinstance(target, tree.Member | tree.Index):
        target = target.base
    return target.name if isinstance(target, tree.Name) else ""


class Assignments:
    def __init__(self, functions: Mapping[str, Sequence[tree.Function]]) -> None:
        self._functions = functions
        self._by_function: dict[int, set[str]] = {}

    def _of_function(self, function: tree.Function) -> set[str]:
        if id(function) not in self._by_function:
            self._by_function[id(function)] = set()  # recursion is refused when it is lowered
            self._by_function[id(function)] = set.union(*self.within(function.body))
        return self._by_function[id(function)]

    def within(self, code: tree.Statement) -> tuple[set[str], set[str]]:
        """Return the names that it assigns to itself, and those that its callees do."""
        own, callees = set[str](), set[str]()
        for node in tree.walk(code):
            if isinstance(node, tree.Assignment):
                own.add(_root(node.target))
            elif isinstance(node, tree.Call) and isinstance(node.callee, tree.Name):
                for function in self._functions.get(node.callee.name, ()):
                    callees |= self._of_function(function)
                    pairs = zip(function.parameters, node.arguments, strict=False)
                    own |= {_root(given) for each, given in pairs if each.qualifiers & WRITTEN}
        return own, callees
