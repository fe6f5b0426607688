"""Rewrites an SVG's colours in the forms that resvg reads. It would draw any other as black."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

STAND_INS = "#000", "#fff"
_PAINTS = "fill", "stroke", "color", "stop-color", "flood-color", "lighting-color"
_DECLARATION = re.compile(r"(?<![\w-])([\w-]+)\s*:((?:\([^(){}]*\)|[^;{}])*+)(?=[;}]|\Z)")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)
_AS_IT_IS = re.compile(
    r"|none|inherit|currentcolor|context-(fill|stroke)|url\(.*|#([0-9a-f]{3,4}|([0-9a-f]{2}){3,4})"
    r"|rgba?\([\d.%\s]+(,[\d.%\s]+){2}(,[\d.\s]+)?\)",
    re.IGNORECASE | re.DOTALL,
)
# Some editors write JavaScript's words, which browsers ignore.
_KEYWORDS = dict.fromkeys(("unset", "revert", "null", "undefined"), "inherit")
_KEYWORDS |= dict.fromkeys(("windowtext", "canvastext"), "#000")
_MOST_VARIABLES = 16  # that lead to one another
_MOST_LETTERS = 10_000  # that they may give


def _is_sheet(element: Element) -> bool:
    return element.tag.rpartition("}")[2] == "style"


class _Styles:
    def __init__(self, root: Element, stand_in: str) -> None:
        self._stand_in, self._variables = stand_in, defaultdict[str, set[str]](set)
        self.unreadable: list[str] = []
        for element in root.iter():
            css = f"{element.get('style', '')};{element.text if _is_sheet(element) else ''}"
            for key, value in _DECLARATION.findall(_COMMENT.sub("", css)):
                self._variables[key].add(value.strip())

    def _variable(self, found: re.Match[str]) -> str:
        values = self._variables[found[1]] or {found[2]} - {None}
        if len(values) != 1:
            raise LookupError(f"{found[0]:.60}, with {len(values)} values for {found[1]:.40}")
        return next(iter(values)).strip()

    def _color(self, key: str, text: str) -> str:
        text = re.sub(r"\s+icc-color\(.*", "", text)  # the sRGB colour before it stands in
        if found := re.fullmatch(r"(url\([^)]*\))\s*(.+)", text, re.DOTALL):  # with a fallback
            return f"{found[1]} {self._color(key, found[2].partition('url(')[0].strip())}"
        if text.lower() == "initial":
            return "none" if key == "stroke" else "black"
        if _AS_IT_IS.fullmatch(text := _KEYWORDS.get(text.lower(), text)):
            return text
        from coloraide import Color

        try:
            return Color(text).convert("srgb").clip().to_string(hex=True)
        except ValueError:
            raise LookupError(f'the colour "{text:.60}", which cannot be read') from None

    def _resolved(self, key: str, text: str) -> str:
        for _ in range(_MOST_VARIABLES):
            if "var(" not in text or len(text) > _MOST_LETTERS:
                break
            text = _VARIABLE.sub(self._variable, text)
        if key not in _PAINTS:
            return text
        color, *important = re.split(r"\s*(!important)", text.strip())
        return self._color(key, color) + "".join(important)

    def value(self, key: str, text: str) -> str:
        try:
            return self._resolved(key.lower(), text)
        except LookupError as error:
            self.unreadable.append(str(error))
            is_color = key.lower() in _PAINTS
            return self._stand_in if is_color else str(STAND_INS.index(self._stand_in))

    def sheet(self, css: str) -> str:
        def declaration(found: re.Match[str]) -> str:
            is_variable = found[1].startswith("--")
            return "" if is_variable else f"{found[1]}:{self.value(found[1], found[2])}"

        plain = _DECLARATION.sub(declaration, _COMMENT.sub("", css))
        return re.sub(r"(?<![^{;]);+", "", re.sub(r"\s*;\s*", ";", plain)).replace(":root", "svg")


def make_plain(root: Element, stand_in: str) -> list[str]:
    """Resolve CSS variables, and convert every colour to sRGB. Return what could not be read,
    in whose place stands one of the `STAND_INS`."""
    styles = _Styles(root, stand_in)
    namespace = root.tag.removesuffix("svg")
    for element in (each for each in root.iter() if each.tag.startswith(namespace)):
        if _is_sheet(element):
            element.text = styles.sheet("".join(element.itertext()))
        if element.tag.rpartition("}")[2].startswith(("animate", "set")):  # their fill is no paint
            continue
        for key, text in element.attrib.items():
            element.set(key, styles.sheet(text) if key == "style" else styles.value(key, text))
    return styles.unreadable
