"""Rasterises an SVG file, which may read no other."""

import gzip
import re
import zlib
from io import BytesIO
from xml.etree import ElementTree

from fxreel.effects import limits
from fxreel.effects.assets import svg_colors
from fxreel.effects.files.text import decode_text
from fxreel.errors import InputError

SIDE = 1024  # pixels, along the longer side
_NUMBER = re.compile(r"[-+]?(?:\d{1,9}\.?\d{0,20}|\.\d{1,20})")
_PIXELS_IN = {"in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72, "pc": 16}


def _check_contents(root: ElementTree.Element, name: object) -> None:
    for element in root.iter():
        tag = element.tag.rpartition("}")[2]
        if tag in ("text", "flowRoot") and "".join(element.itertext()).strip():
            raise InputError(f"{name} has live text, which needs a font; convert it to outlines")
        if tag == "foreignObject" and any(
            "gradient(" in e.get("style", "") for e in element.iter()
        ):
            raise InputError(f"{name} has a gradient in HTML, which is not drawn; export a PNG")
        for key, link in element.attrib.items() if tag in ("image", "feImage") else ():
            is_inside = link.startswith("data:image/") or (tag == "feImage" and link[:1] == "#")
            if key.endswith("href") and not (is_inside and ".." not in link):
                raise InputError(f'{name} links to the image "{link[:60]}"; embed it')


def own_size(data: bytes, name: object) -> tuple[float, float]:
    """Return the width and the height that it declares, in pixels."""
    root = _parsed(data, name)
    box = [*map(float, _NUMBER.findall(root.get("viewBox", ""))), 0, 0, SIDE, SIDE][2:4]

    def pixels(key: str, otherwise: float) -> float:
        found = re.fullmatch(rf"\s*({_NUMBER.pattern})\s*([a-z]*)\s*", root.get(key, ""))
        return float(found[1]) * _PIXELS_IN.get(found[2], 1) if found else otherwise

    return pixels("width", box[0] or SIDE), pixels("height", box[1] or SIDE)


def _parsed(data: bytes, name: object) -> ElementTree.Element:
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=BytesIO(data)).read(limits.FILE_BYTES)
        # The declaration may name an encoding that the file no longer has.
        return ElementTree.fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", decode_text(data, name)))
    except (ElementTree.ParseError, ValueError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is damaged or no SVG ({error}); export it again") from error


def _drawn(root: ElementTree.Element, name: object, side: int) -> bytes:
    import resvg_py

    try:
        text = ElementTree.tostring(root, "unicode")
        return bytes(
            resvg_py.svg_to_bytes(text, skip_system_fonts=True, width=side, height=side, dpi=96)
        )
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # of Rust; it cannot be imported
        if not (is_panic or isinstance(error, ValueError | RecursionError)):
            raise
        raise InputError(f"{name} is damaged or no SVG ({error}); export it again") from error


def rasterized(data: bytes, name: object, side: int = SIDE) -> bytes:
    """Return it as a PNG. A value that cannot be read is refused, unless it shows nowhere."""
    _check_contents(root := _parsed(data, name), name)
    unreadable = svg_colors.make_plain(root, svg_colors.STAND_INS[0])
    picture = _drawn(root, name, side)
    if unreadable:
        svg_colors.make_plain(other := _parsed(data, name), svg_colors.STAND_INS[1])
        if _drawn(other, name, side) != picture:
            what = ", and ".join([*dict.fromkeys(unreadable)][:3])
            raise InputError(f"{name} has {what}; write a plain value, such as #ff0000")
    return picture
