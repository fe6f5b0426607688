"""Rasterises an SVG file, which may read no other."""

import re
from xml.etree import ElementTree

from fxreel.effects.text import decode_text
from fxreel.errors import InputError

SIDE = 1024  # pixels, along the longer side


def _check_contents(root: ElementTree.Element, name: object) -> None:
    for element in root.iter():
        tag = element.tag.rpartition("}")[2]
        if tag == "text" and "".join(element.itertext()).strip():
            raise InputError(f"{name} has live text, which needs a font; convert it to outlines")
        for key, link in element.attrib.items() if tag in ("image", "feImage") else ():
            is_inside = link.startswith("data:image/") or (tag == "feImage" and link[:1] == "#")
            if key.endswith("href") and not (is_inside and ".." not in link):
                raise InputError(f'{name} links to the image "{link[:60]}"; embed it')


def rasterized(data: bytes, name: object) -> bytes:
    """Return it as a PNG."""
    import resvg_py

    # The declaration may name an encoding that the file no longer has.
    text = re.sub(r"^\s*<\?xml[^>]*>", "", decode_text(data, name))
    try:
        _check_contents(ElementTree.fromstring(text), name)
        return bytes(
            resvg_py.svg_to_bytes(text, skip_system_fonts=True, width=SIDE, height=SIDE, dpi=96)
        )
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # of Rust; it cannot be imported
        if not (is_panic or isinstance(error, ElementTree.ParseError | ValueError)):
            raise
        raise InputError(f"{name} is damaged or no SVG ({error}); export it again") from error
