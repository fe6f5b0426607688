"""What a Shader Graph's file says of its blending and its colours. The graph is not run.

It is a row of JSON objects. In old files, those are escaped inside strings.
"""

import re

from fxreel.effects.importers.unity.fields import Fields

_BLENDS = "alpha", "alpha", "additive", "multiply"  # the graph itself premultiplies


def _setting(text: str, name: str) -> str:
    found = re.search(rf'"m_{name}\\?":\s*\\?"?(\w*)', text)
    return found[1] if found else ""


def blend_of(text: str, floats: Fields) -> str | None:
    surface, mode = _setting(text, "SurfaceType"), _setting(text, "AlphaMode")
    if _setting(text, "AllowMaterialOverride") == "true":
        surface, mode = floats.text("_Surface") or surface, floats.text("_Blend") or mode
    if surface == "0":
        return "alpha" if _setting(text, "AlphaClip") == "true" else "opaque"
    return _BLENDS[int(mode) % len(_BLENDS)] if mode.isdecimal() else None


def colors_in(text: str) -> dict[str, bool]:
    """Return the names of its colour properties, and whether each is HDR."""
    found = {}
    for part in re.split(r'(?="m_DefaultReferenceName)', text)[1:]:
        name = _setting(part, "OverrideReferenceName") or _setting(part, "DefaultReferenceName")
        if mode := _setting(part, "ColorMode"):
            found[name] = mode == "1"
    return found
