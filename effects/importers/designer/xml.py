"""Parses untrusted XML, refusing entity expansion (the billion laughs attack)."""

import re
from xml.parsers import expat

from msgspec import Struct, field

from fxreel.effects import limits
from fxreel.effects.files.document import Document
from fxreel.effects.files.text import decode_text


class Element(Struct):
    name: str  # in lower case
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    children: list["Element"] = field(default_factory=list)


def parse_xml(data: bytes, document: Document) -> Element:
    # The declaration may name an encoding that the file no longer has, or stand after a blank.
    text = re.sub(r"^(\s*)<\?xml[^>\n]*>", r"\1", decode_text(data, document.origin))
    parser, stack, count = expat.ParserCreate(), [Element("", {}, 0)], 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count, line = count + 1, parser.CurrentLineNumber
        if count > limits.NODES or len(stack) > limits.NESTING:
            raise document.fatal(
                line,
                f"passes the limit of {limits.NODES:,} elements, {limits.NESTING} deep; use fewer",
            )
        element = Element(name.lower(), {key.lower(): v for key, v in attributes.items()}, line)
        stack[-1].children.append(element)
        stack.append(element)

    def refuse(*_: object) -> None:
        raise document.fatal(
            parser.CurrentLineNumber,
            "declares XML entities or defaults, which can grow without bound; remove them",
        )

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: stack.pop()
    parser.CharacterDataHandler = lambda part: stack[-1].text.append(part)
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.buffer_text = True
    try:
        parser.Parse(text.encode(errors="replace"), True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise document.fatal(
            error.lineno, f"is not valid XML: {reason}; correct it, or export it again"
        ) from error
    return stack[0].children[0]
