"""Imports Wavefront OBJ, keeping the file's vertex order."""

import re
from functools import partial

from msgspec.structs import replace

from fxreel.effects.assets.models.builder import Builder, Piece
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.models.mtl import Material, file_name, point, read_materials, statements
from fxreel.effects.assets.models.polygons import triangulate
from fxreel.effects.assets.models.sources import Sources
from fxreel.effects.files.text import decode_text


def _index(word: str, count: int, what: str) -> int:
    if not re.fullmatch(r"-?\d{1,18}", word) or not 0 < abs(int(word)) <= count:
        raise ValueError(f'names {what} "{word[:20]}" of {count} so far')
    return int(word) - 1 if int(word) > 0 else count + int(word)


def _added(material: Material, builder: Builder, sources: Sources) -> int:
    read, normal_map = partial(material.read_image, sources=sources), b""
    if material.normal_image:
        normal_map = sources.normal_map(partial(read, material.normal_image))
    return builder.material(
        **material.settings,
        image=builder.image(read(material.image)) if material.image else -1,
        normal_image=builder.normal_map(normal_map),
    )


def read_obj(sources: Sources) -> Model:
    builder, library = Builder(), dict[str, Material]()
    points: dict[str, list[list[float]]] = {"v": [], "vt": [], "vn": []}
    vertices, corners, uvs, normals, materials = points["v"], [], [], [], []
    material, current, used = builder.material(), Material(), {}
    for number, keyword, words in statements(decode_text(sources.main, sources.path.name)):
        try:
            if keyword in points:
                points[keyword].append(point(words + ["0", "0"] * (keyword == "vt")))
            elif keyword == "mtllib":
                for name in re.split(r"(?i)(?<=\.mtl) ", file_name(words)):  # names may hold spaces
                    library |= read_materials(name, sources)
            elif keyword == "usemtl":
                name = " ".join(words)
                known = library.get(name) or library.get(name.partition("#")[0].strip())
                current = known or Material()
                if name not in used:
                    used[name] = _added(current, builder, sources)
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
                        u, v, _ = _named(face[at][1], points["vt"], "texture coordinate")
                        (across, up), (right, lift) = current.scale, current.offset
                        uvs.append((u * across + right, v * up + lift))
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
