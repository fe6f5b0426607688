"""Imports Wavefront OBJ and its materials, keeping the file's vertex order."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fxreel.effects import limits
from fxreel.effects.models.builder import Builder, Piece
from fxreel.effects.models.model import Model
from fxreel.effects.models.polygons import triangulate
from fxreel.effects.models.sources import Sources
from fxreel.effects.text import decode_text


def _point(words: list[str]) -> list[float]:
    if any("," in word for word in words):
        raise ValueError("has a comma where decimal points belong")
    try:
        point = [float(word) for word in words[:3]]
    except ValueError:
        point = []
    if len(point) < 3 or not all(math.isfinite(x) and abs(x) <= limits.NUMBER for x in point):
        raise ValueError("needs three finite numbers")
    return point


def _index(word: str, count: int, what: str) -> int:
    if not re.fullmatch(r"-?\d{1,18}", word) or not 0 < abs(int(word)) <= count:
        raise ValueError(f'names {what} "{word[:20]}" of {count} so far')
    return int(word) - 1 if int(word) > 0 else count + int(word)


def _statements(text: str) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each line's number, its keyword in lower case, and its other words."""
    pending = ""
    for number, line in enumerate(text.split("\n"), 1):
        line = pending + line.partition("#")[0].rstrip()
        pending = line[:-1] + " " if line.endswith("\\") else ""
        if not pending and (words := line.split()):
            yield number, words[0].lower(), words[1:]


def _materials(name: str, sources: Sources) -> dict[str, dict[str, Any]]:
    materials: dict[str, dict[str, Any]] = {}
    current: dict[str, Any] = {}
    if not (text := decode_text(sources.read(name), name)).strip():
        raise ValueError(f"names {name}, which is empty")
    for _, keyword, words in _statements(text):
        if keyword == "newmtl":
            current = materials[" ".join(words)] = {}
        elif keyword in ("kd", "ke"):
            color = _point(words * 3)
            current |= {"color": (*color, 1.0)} if keyword == "kd" else {"emissive": tuple(color)}
        elif keyword in ("pr", "pm", "ns"):
            value = _point(words * 3)[0]
            if keyword == "ns":  # Blender's mapping, which it also undoes on import
                current.setdefault("roughness", 1 - math.sqrt(min(max(value, 0), 1000) / 1000))
            else:
                current["roughness" if keyword == "pr" else "metallic"] = value
        elif keyword == "map_kd" and words:  # options, if any, come before the name
            current["image"] = re.sub(r"^(-\w+( ([-\d.]+|on|off))* )+", "", " ".join(words))
    return materials


def read_obj(sources: Sources) -> Model:
    builder, library = Builder(), dict[str, dict[str, Any]]()
    points: dict[str, list[list[float]]] = {"v": [], "vt": [], "vn": []}
    vertices, corners, uvs, normals, materials = points["v"], [], [], [], []
    material, used = builder.material(), {}
    for number, keyword, words in _statements(decode_text(sources.main, sources.path.name)):
        try:
            if keyword in points:
                points[keyword].append(_point(words + ["0", "0"] * (keyword == "vt")))
            elif keyword == "mtllib":
                for name in re.split(r"(?i)(?<=\.mtl) ", " ".join(words)):  # names may hold spaces
                    library |= _materials(name, sources)
            elif keyword == "usemtl":
                if (name := " ".join(words)) not in used:
                    settings = dict(library.get(name, {}))
                    if "image" in settings:
                        settings["image"] = builder.image(sources.read(settings["image"]))
                    used[name] = builder.material(**settings)
                material = used[name]
            elif keyword == "f":
                if len(words) < 3:
                    raise ValueError("is a face of under three corners")
                face = [[*word.split("/"), "", ""] for word in words]
                polygon = [_index(corner[0], len(vertices), "vertex") for corner in face]
                for triangle in triangulate([vertices[index] for index in polygon]):
                    materials.append(material)
                    for at in triangle:
                        corners.append(polygon[at])
                        uvs.append(_named(face[at][1], points["vt"], "texture coordinate")[:2])
                        normals.append(_named(face[at][2], points["vn"], "normal"))
        except ValueError as error:
            raise ValueError(f"line {number} {error}") from error
    builder.add(Piece(vertices, corners, materials, normals, uvs))
    model = builder.finish()
    if not corners and len(points["vn"]) == len(vertices):  # a point cloud
        return replace(model, normals=model.normals + list(zip(*points["vn"], strict=True)))
    return model


def _named(word: str, known: list[list[float]], what: str) -> list[float]:
    return known[_index(word, len(known), what)] if word else [0.0, 0.0, 0.0]
