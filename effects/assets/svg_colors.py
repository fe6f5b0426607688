"""Rewrites an SVG's colours in the forms that resvg reads. It would draw any other as black."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from fxreel.errors import InputError

_PAINTS = "fill", "stroke", "color", "stop-color", "flood-color", "lighting-color"
_DECLARATION = re.compile(r"(?<![\w-])([\w-]+)\s*:((?:\([^(){}]*\)|[^;{}])*+)(?=[;}]|\Z)")
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_COMMENT = re.compile(r"/\*.*?(\*/|\Z)", re.DOTALL)
_AS_IT_IS = re.compile(
    r"|none|inherit|currentcolor|context-(fill|stroke)|url\(.*|#([0-9a-f]{3,4}|([0-9a-f]{2}){3,4})"
    r"|rgba?\([\d.%\s]+(,[\d.%\s]+){2}(,[\d.\s]+)?\)",
    re.IGNORECASE | re.DOTALL,
)
_MOST_VARIABLES = 16  # that lead to one another
_MOST_LETTERS = 10_000  # that they may give


def _is_sheet(element: Element) -> bool:
    return element.tag.rpartition("}")[2] == "style"


class _Styles:
    def __init__(self, root: Element, name: object) -> None:
        self._name, self._variables = name, defaultdict[str, set[str]](set)
        for element in root.iter():
            css = f"{element.get('style', '')};{element.text if _is_sheet(element) else ''}"
            for key, value in _DECLARATION.findall(_COMMENT.sub("", css)):
                self._variables[key].add(value.strip())

    def _unreadable(self, what: str) -> InputError:
        return InputError(f"{self._name} has {what}; write it as a plain colour, such as #ff0000")

    def _variable(self, found: re.Match[str]) -> str:
        values = self._variables[found[1]] or {found[2]} - {None}
        if len(values) != 1:
            raise self._unreadable(f"{found[0]:.60}, with {len(values)} values for {found[1]:.40}")
        return next(iter(values)).strip()

    def _color(self, text: str) -> str:
        text = re.sub(r"\s+icc-color\(.*", "", text)  # the sRGB colour before it stands in
        if _AS_IT_IS.fullmatch(text):
            return text
        from coloraide import Color

        try:
            color = Color(text).convert("srgb").clip()
        except ValueError:
            raise self._unreadable(f'the colour "{text:.60}", which cannot be read') from None
        return color.to_string(hex=True)

    def value(self, key: str, text: str) -> str:
        for _ in range(_MOST_VARIABLES):
            if "var(" not in text or len(text) > _MOST_LETTERS:
                break
            text = _VARIABLE.sub(self._variable, text)
        if key.lower() not in _PAINTS:
            return text
        color, *important = re.split(r"\s*(!important)", text.strip())
        return self._color(color) + "".join(important)

    def sheet(self, css: str) -> str:
        def declaration(found: re.Match[str]) -> str:
            is_variable = found[1].startswith("--")
            return "" if is_variable else f"{found[1]}:{self.value(found[1], found[2])}"

        plain = _DECLARATION.sub(declaration, _COMMENT.sub("", css))
        return re.sub(r"(?<![^{;]);+", "", re.sub(r"\s*;\s*", ";", plain)).replace(":root", "svg")


def make_plain(root: Element, name: object) -> None:
    """Resolve CSS variables, and convert every colour to sRGB."""
    styles = _Styles(root, name)
    namespace = root.tag.removesuffix("svg")
    for element in (each for each in root.iter() if each.tag.startswith(namespace)):
        if _is_sheet(element):
            element.text = styles.sheet("".join(element.itertext()))
        if element.tag.rpartition("}")[2].startswith(("animate", "set")):  # their fill is no paint
            continue
        for key, text in element.attrib.items():
            element.set(key, styles.sheet(text) if key == "style" else styles.value(key, text))
