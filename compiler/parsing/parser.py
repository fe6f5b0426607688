"""Parses preprocessed GLSL, with lark."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from fxreel.compiler.errors import Mistake
from fxreel.compiler.parsing import tree
from fxreel.compiler.parsing.preprocessor import preprocessed
from fxreel.compiler.parsing.tree import Expression, Statement

_LEVELS = "||", "^^", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"
_PRECEDENCE = {operator: n for n, level in enumerate(_LEVELS) for operator in level.split()}
_ONE, _TRUE, _NOTHING = tree.Literal("int", 1), tree.Literal("bool", True), tree.Block(())
_PLAIN = frozenset[str]()

Declared = tuple[Token, list[Expression | None], Expression | None]  # name, sizes, initializer


def _declarator(qualifiers: frozenset[str], type: Expression, own: Declared) -> tree.Declarator:
    name, sizes, initializer = own
    for size in reversed(sizes):
        type = tree.Index(type, size)
    return tree.Declarator(qualifiers, type, name.value, initializer, name.line or 0)


def _as_tuple(_: object, *items: Any) -> tuple[Any, ...]:
    return items


@v_args(inline=True)
class _TreeBuilder(Transformer[Token, Any]):
    """A method for each rule of the grammar."""

    arguments = _as_tuple
    conditional = staticmethod(tree.Conditional)
    index = staticmethod(tree.Index)
    call = staticmethod(tree.Call)

    def start(self, *items: Any) -> tree.Unit:
        return tuple(filter(None, items))

    def function(
        self, returns: Expression, name: Token, parameters: Any, body: tree.Block | None = None
    ) -> tree.Function | None:
        return body and tree.Function(returns, name.value, parameters, body, name.line or 0)

    def qualified_function(self, _: frozenset[str], *rest: Any) -> tree.Function | None:
        return self.function(*rest)

    def parameters(self, *parameters: tree.Declarator | None) -> tuple[tree.Declarator, ...]:
        return tuple(filter(None, parameters))

    def parameter(self, qualifiers: Any, type: Any, own: Declared | None) -> tree.Declarator | None:
        if own is None and type[0] == "void":
            return None
        return _declarator(qualifiers or _PLAIN, type, own or (Token("NAME", ""), [], None))

    def struct(self, name: Token, members: Any, own: Declared | None) -> tree.Struct:
        return self.interface(_PLAIN, name, members, own)

    def interface(
        self, qualifiers: frozenset[str], name: Token, members: Any, own: Declared | None
    ) -> tree.Struct:
        return tree.Struct(
            name.value, members, own and _declarator(qualifiers, self.name(name), own)
        )

    def members(self, *declarations: tree.Declaration) -> tuple[tree.Declarator, ...]:
        return tuple(each for declaration in declarations for each in declaration.declarators)

    def declaration(self, *rest: Any) -> tree.Declaration:
        return self.qualified_declaration(_PLAIN, *rest)

    def qualified_declaration(
        self, qualifiers: frozenset[str], type: Expression, *declared: Declared
    ) -> tree.Declaration:
        return tree.Declaration(tuple(_declarator(qualifiers, type, own) for own in declared))

    def qualifiers(self, *words: str) -> frozenset[str]:
        return frozenset(map(str, words))

    def layout(self, _: object) -> str:
        return "layout"

    def declarator(self, name: Token, *rest: Any) -> Declared:
        return name, [*rest[:-1]], rest[-1]

    def size(self, length: Expression | None) -> Expression | None:
        return length

    def initializer_list(self, *items: Expression) -> tree.InitializerList:
        return tree.InitializerList(items)

    def block(self, *statements: Statement) -> tree.Block:
        return tree.Block(statements)

    def if_(self, condition: Expression, then: Statement, otherwise: Statement | None) -> tree.If:
        return tree.If(condition, then, otherwise or _NOTHING)

    def for_(self, first: Statement, condition: Any, step: Any, body: Statement) -> tree.Block:
        return tree.Block((first, tree.Loop(condition or _TRUE, body, step or _NOTHING, True)))

    def while_(self, condition: Expression, body: Statement) -> tree.Loop:
        return tree.Loop(condition, body, _NOTHING, True)

    def do(self, body: Statement, condition: Expression) -> tree.Loop:
        return tree.Loop(condition, body, _NOTHING, False)

    def switch(self, subject: Expression, *cases: tree.Case) -> tree.Switch:
        return tree.Switch(subject, cases)

    def case(self, label: Expression, *statements: Statement) -> tree.Case:
        return tree.Case(label, statements)

    def default(self, *statements: Statement) -> tree.Case:
        return tree.Case(None, statements)

    def jump(self, keyword: Token, value: Expression | None) -> tree.Jump:
        return tree.Jump(keyword.value, value, keyword.line or 0)

    def sequence(self, first: Expression, second: Expression) -> tree.Binary:
        return tree.Binary(",", first, second)

    def assign(self, target: Expression, value: Expression) -> tree.Assignment:
        return tree.Assignment(target, None, value)

    def update(self, target: Expression, operator: Token, value: Expression) -> tree.Assignment:
        return tree.Assignment(target, operator[:-1], value)

    def step_before(self, operator: Token, target: Expression) -> tree.Assignment:
        return tree.Assignment(target, operator[0], _ONE)

    def step_after(self, target: Expression, operator: Token) -> tree.Assignment:
        return tree.Assignment(target, operator[0], _ONE, True)

    def chain(self, first: Expression, *rest: Any) -> Expression:
        """Dijkstra's shunting yard."""
        operands, operators = [first], list[str]()

        def reduce_to(level: int) -> None:
            while operators and _PRECEDENCE[operators[-1]] >= level:
                operands[-2:] = [tree.Binary(operators.pop(), operands[-2], operands[-1])]

        for operator, operand in zip(rest[::2], rest[1::2], strict=True):
            reduce_to(_PRECEDENCE[operator.value])
            operators.append(operator.value)
            operands.append(operand)
        reduce_to(0)
        return operands[0]

    def prefixed(self, operator: Token, operand: Expression) -> tree.Unary:
        return tree.Unary(operator.value, operand)

    def member(self, base: Expression, name: Token) -> tree.Member:
        return tree.Member(base, name.value, name.line or 0)

    def name(self, name: Token) -> tree.Name | tree.Literal:
        if name.value in ("true", "false"):
            return tree.Literal("bool", name.value == "true", name.line or 0)
        return tree.Name(name.value, name.line or 0)

    def number(self, token: Token) -> tree.Literal:
        text = token.lower()
        try:
            if not text.startswith("0x") and not text.rstrip("u").isdecimal():
                kind = "double" if text.endswith("lf") else "float"
                return tree.Literal(kind, float(text.rstrip("lf")), token.line or 0)
            value = int(text.rstrip("u"), 16 if "x" in text else 8 if text[0] == "0" else 10)
        except ValueError:
            raise Mistake(f"{token} is no number", token.line) from None
        if value >> 32:
            raise Mistake(f"{token} is too large for an integer; add .0 for a float", token.line)
        return tree.Literal("uint" if text.endswith("u") else "int", value, token.line or 0)


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    starts = ["start", "expression"]
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_TreeBuilder(), start=starts)


def _parsed(text: str, start: str) -> Any:
    try:
        return _parser().parse(text, start)
    except UnexpectedCharacters as error:
        raise Mistake(f"{error.char!r} has no meaning here", error.line) from None
    except UnexpectedToken as error:
        found = f"'{error.token}'" if error.token else "the end"
        lacks_end = start == "start" and "SEMICOLON" in error.expected
        hint = "; a ; may be missing before it" if lacks_end else ""
        raise Mistake(f"{found} is not expected here{hint}", error.line) from None


def parse_expression(text: str) -> Expression:
    expression: Expression = _parsed(text, "expression")
    return expression


@lru_cache(2048)
def _declarations(first_line: int, text: str) -> tree.Unit:
    return tuple(_parsed("\n" * first_line + text, "start"))


def parse_plain(text: str) -> tree.Unit:
    """The text has no directives. It is parsed a function at a time, since kernels share most."""
    unit: list[Any] = []
    lines, first, depth = text.split("\n"), 0, 0
    for index, line in enumerate(lines):
        depth += line.count("{") - line.count("}")
        following = lines[index + 1].strip() if index + 1 < len(lines) else ""
        if not depth and line.strip() == "}" and not re.fullmatch(r"[\w\s,]*;", following):
            unit += _declarations(first, "\n".join(lines[first : index + 1]))
            first = index + 1
    return (*unit, *_declarations(first, "\n".join(lines[first:])))


@lru_cache(8)  # a file may hold several kernels
def parse(text: str, defines: tuple[str, ...]) -> tree.Unit:
    return parse_plain(preprocessed(text, defines))
