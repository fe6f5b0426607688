"""Godot's textures: files, gradients, parts of atlases, and images stored in a scene."""

import io
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.assets import svg, textures
from fxreel.effects.files.text import read_bytes
from fxreel.effects.importers import image_io
from fxreel.effects.importers.godot.parameters import Particles, gradient_of
from fxreel.effects.importers.godot.project import Project, Resource
from fxreel.effects.importers.godot.text_format import Packed
from fxreel.effects.importers.image_io import Assets, Image
from fxreel.effects.importers.translation import expected
from fxreel.errors import InputError

_LAYOUTS = {"RGFloat": ("<f4", 2), "RGBFloat": ("<f4", 3), "RGBAFloat": ("<f4", 4)}
_LAYOUTS |= {"Lum8": ("u1", 1), "LumAlpha8": ("u1", 2), "RGB8": ("u1", 3), "RGBA8": ("u1", 4)}
_LARGEST_GRADIENT = 256  # texels a side; more would show nothing more


@dataclass(frozen=True)
class Picture:
    name: str
    image: Image
    size: tuple[float, float]  # in Godot's pixels
    is_nearest: bool = False


def _stored(texture: Resource | None) -> Floats | None:
    """Return the texels of an ImageTexture, as (rows, columns, channels)."""
    data = texture and (texture.resource("image") or texture).raw("data")
    if not data or str(expected(data, dict, "data")["format"]) not in _LAYOUTS:
        return None
    dtype, channels = _LAYOUTS[data["format"]]
    shape = *(int(expected(data[key], float, key)) for key in ("height", "width")), channels
    stored = expected(data["data"], Packed, "data").as_bytes()
    texels = np.frombuffer(stored, dtype, shape[0] * shape[1] * channels)
    return np.asarray(texels.reshape(shape) / (255 if dtype == "u1" else 1), float)


def _from_file(path: Path, project: Project) -> Picture | None:
    settings = project.settings_in(path.with_name(f"{path.name}.import"))
    try:
        if path.suffix.lower() == ".svg":
            data = read_bytes(path, limits.FILE_BYTES)
            zoom = expected(settings.get("svg/scale", 1.0), float, "svg/scale")
            width, height = (side * zoom for side in svg.own_size(data, path))
            side = int(min(max(width, height, 64), svg.SIDE))
            image = image_io.decode(svg.rasterized(data, path, side), path)
            project.document.files.append(path)
        else:
            image = image_io.read_image(project.document, path)
            height, width = image.shape[:2]
    except InputError as error:
        project.notes.add("", f"{error}; a soft disc stands in")
        return None
    return Picture(path.name, image, (width, height), settings.get("flags/filter") is False)


def _gradient(texture: Resource) -> Picture | None:
    if (gradient := gradient_of(texture)) is None:
        return None
    is_2d = texture.type.endswith("2D")
    width = texture.number("width", 64 if is_2d else 256 if texture.version > 3 else 2048)
    height = texture.number("height", 64) if is_2d else 1
    sides = (np.linspace(0, 1, int(min(max(n, 1), _LARGEST_GRADIENT))) for n in (width, height))
    start, end = texture.vector("fill_from", (0, 0)), texture.vector("fill_to", (1, 0))
    points, way = np.dstack(np.meshgrid(*sides)) - start, end - start
    along = {
        0: points @ way / max(float(way @ way), 1e-12),
        1: np.linalg.norm(points, axis=2) / max(float(np.linalg.norm(way)), 1e-6),
        2: abs(points).max(axis=2) / max(float(abs(way).max()), 1e-6),
    }.get(int(texture.number("fill")), np.arctan2(points[..., 1], points[..., 0]) / (2 * np.pi) % 1)
    along = {1: along % 1, 2: 1 - abs(along % 2 - 1)}.get(int(texture.number("repeat")), along)
    pixels = gradient.at(along.ravel()).reshape(*along.shape, 4)
    return Picture("gradient", image_io.from_floats(pixels), (width, height))


def _region(whole: Picture, texture: Resource) -> Picture:
    x, y, width, height = texture.vector("region", (0, 0, 0, 0))
    zoom = whole.image.shape[1] / whole.size[0]
    left, top, right, bottom = (max(round(v * zoom), 0) for v in (x, y, x + width, y + height))
    part = whole.image[top:bottom, left:right]
    return replace(whole, image=part, size=(width, height)) if part.size else whole


def picture_of(texture: Resource, particles: Particles, project: Project) -> Picture | None:
    """Return None, with a warning, for a texture that cannot be read."""
    regions = []
    for _ in range(8):
        inner = texture.resource("atlas", "diffuse_texture", "frame_0/texture")
        regions += [texture] if texture.type == "AtlasTexture" else []
        if texture.type == "AnimatedTexture":
            particles.warn("an animated texture shows its first frame")
        texture = inner or texture
    if texture.path is not None:
        picture = _from_file(texture.path, project)
    elif (texels := _stored(texture)) is not None and max(texels.shape) <= textures.MAX_SIDE:
        order = {1: [0, 0, 0, 1], 2: [0, 0, 0, 1], 3: [0, 1, 2, 3], 4: [0, 1, 2, 3]}
        filled = np.dstack([texels, np.ones(texels.shape[:2])])[..., order[texels.shape[2]]]
        picture = Picture("image", image_io.from_floats(filled), filled.shape[1::-1])
    elif (picture := _gradient(texture)) is None and texture.type != "Missing":
        particles.warn(f"a {texture.type} is not read; a soft disc stands in")
    for region in reversed(dict.fromkeys(regions)) if picture else ():
        assert picture is not None
        picture = _region(picture, region)
    return picture


def emission_points(particles: Particles, is_directed: bool, assets: Assets) -> str | None:
    """Return a point cloud of the emission points, with their colours and directions."""
    process, width = particles.process, 2 if particles.node.is_2d else 3

    def table(kind: str, columns: int) -> Floats | None:
        if particles.is_cpu:
            return process.rows(f"emission_{kind}s", columns)
        texels = _stored(process.resource(f"emission_{kind}_texture"))
        count = int(process.number("emission_point_count", 1))
        return None if texels is None else texels.reshape(-1, texels.shape[2])[:count]

    def in_our_axes(rows: Floats) -> Floats:
        return np.pad(rows[:, :3], ((0, 0), (0, max(3 - rows.shape[1], 0)))) * (1, particles.up, 1)

    points, normals, colors = table("point", width), table("normal", width), table("color", 4)
    if points is None or not len(points):
        particles.warn("its emission points cannot be read, so it emits from one point")
        return None
    columns = dict(zip("xyz", in_our_axes(points).T, strict=True))
    if colors is not None and len(colors) == len(points):
        columns |= dict(zip("rgba", colors.clip(0, 1).T, strict=False))
    if is_directed and normals is not None and len(normals) == len(points):
        x, y, z = in_our_axes(normals).T
        if particles.is_flat:  # there, `direction` is relative to the normal
            along, across, _ = particles.vector("direction", (1, 0, 0))
            x, y = x * along - y * across, y * along + x * across
        columns |= {"nx": x, "ny": y, "nz": z}
    records = np.rec.fromarrays([*columns.values()], [(name, "<f4") for name in columns])
    if not all(np.isfinite(records[name]).all() for name in columns):
        raise ValueError("an emission point is not finite")
    np.save(stream := io.BytesIO(), records)
    return assets.file("points", ".npy", stream.getvalue())
