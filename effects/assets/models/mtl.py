"""Reads the materials of an OBJ file, and the statements that both formats consist of."""

import math
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct, field

from fxreel.effects import limits
from fxreel.effects.assets.models.model import CLAMP
from fxreel.effects.assets.models.sources import Missing, Sources
from fxreel.effects.files.text import decode_text

_NAMING = "newmtl", "usemtl", "mtllib", "map_kd"
_NORMAL_MAPS = "norm", "map_kn", "map_bump", "bump"
_LONE_HASH = re.compile(r"\s#(\s|$)")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NUMBERS_OF_OPTION = {"-o": 3, "-s": 3, "-t": 3, "-mm": 2, "-bm": 1, "-boost": 1, "-texres": 1}
_WORD_OPTIONS = "-blendu", "-blendv", "-cc", "-clamp", "-imfchan", "-type", "-colorspace"


class Material(Struct):
    folder: PurePosixPath = field(default_factory=PurePosixPath)  # of its .mtl, from the model
    settings: dict[str, Any] = field(default_factory=dict)  # of a Part
    image: str = ""
    normal_image: str = ""
    scale: tuple[float, ...] = (1.0, 1.0)  # of uv
    offset: tuple[float, ...] = (0.0, 0.0)

    def read_image(self, name: str, sources: Sources) -> bytes:
        try:
            return sources.read(name, self.folder)
        except Missing:
            return sources.read(name)


def point(words: list[str]) -> list[float]:
    if any("," in word for word in words):
        raise ValueError("has a comma where decimal points belong")
    try:
        numbers = [float(word) for word in words[:3]]
    except ValueError:
        numbers = []
    if len(numbers) < 3 or not all(math.isfinite(x) and abs(x) <= limits.NUMBER for x in numbers):
        raise ValueError("needs three finite numbers")
    return numbers


def statements(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each line's number, its keyword in lower case, and its other words."""
    pending = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = pending + line
        if "#" in line:  # names may hold one, as 3ds Max's "Material #25" does
            is_name = line.lstrip()[:6].lower() in _NAMING
            line = _LONE_HASH.split(line)[0] if is_name else line.partition("#")[0]
        line = line.rstrip()
        pending = line[:-1] + " " if line.endswith("\\") else ""
        if not pending and (words := line.split()):
            yield number, words[0].lower(), words[1:]


def file_name(words: list[str]) -> str:
    """A # after the extension begins a comment."""
    return re.sub(r"(\.\w{3,4}) ?#[^.]*$", r"\1", " ".join(words))


def _map(words: list[str]) -> tuple[str, dict[str, list[str]]]:
    """Return the file's name, and the options before it."""
    options: dict[str, list[str]] = {}
    while len(words) > 2 and (option := words[0].lower()) in (*_NUMBERS_OF_OPTION, *_WORD_OPTIONS):
        count, most = 1, min(_NUMBERS_OF_OPTION.get(option, 1), len(words) - 2)
        while count < most and _NUMBER.fullmatch(words[count + 1]):
            count += 1
        options[option], words = words[1 : count + 1], words[count + 1 :]
    return file_name(words), options


def _read_map(material: Material, words: list[str]) -> None:
    material.image, options = _map(words)
    material.scale = tuple(point([*options.get("-s", []), *"111"])[:2])
    material.offset = tuple(point([*options.get("-o", []), *"000"])[:2])
    if options.get("-clamp") == ["on"]:
        material.settings["wrap"] = CLAMP, CLAMP


def read_materials(name: str, sources: Sources) -> dict[str, Material]:
    try:
        text = decode_text(sources.read(name), name)
    except Missing:
        sources.warnings.append(f'names "{name}", which is missing, so its materials are plain')
        return {}
    if not text.strip():
        raise ValueError(f"names {name}, which is empty")
    materials: dict[str, Material] = {}
    current, folder = Material(), PurePosixPath(name.replace("\\", "/")).parent
    for _, keyword, words in statements(text):
        settings = current.settings
        if keyword == "newmtl":
            current = materials[title := " ".join(words)] = Material(folder)
            materials.setdefault(title.partition("#")[0].strip(), current)  # if that is a comment
        elif keyword in ("kd", "ke"):
            color = point(words * 3)
            settings |= {"color": (*color, 1.0)} if keyword == "kd" else {"emissive": tuple(color)}
        elif keyword in ("pr", "pm", "ns"):
            value = point(words * 3)[0]
            if keyword == "ns":  # Blender's mapping, which it also undoes on import
                settings.setdefault("roughness", 1 - math.sqrt(min(max(value, 0), 1000) / 1000))
            else:
                settings["roughness" if keyword == "pr" else "metallic"] = value
        elif keyword == "map_kd" and words:
            _read_map(current, words)
        elif keyword in _NORMAL_MAPS and words:
            current.normal_image, options = _map(words)
            strength = options.get("-bm", ["1"])[0]
            settings["normal_scale"] = (
                point([strength] * 3)[0] if _NUMBER.fullmatch(strength) else 1.0
            )
    return materials
