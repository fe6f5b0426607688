"""Godot's textures: files, gradients, noise, parts of atlases, and images stored in a scene."""

from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.assets import svg, textures
from fxreel.effects.files.document import Dropped
from fxreel.effects.files.paths import Embedded
from fxreel.effects.files.text import read_bytes
from fxreel.effects.importers import image_io
from fxreel.effects.importers.godot.files.project import Project, Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.files.text_format import Packed
from fxreel.effects.importers.godot.resources import noise
from fxreel.effects.importers.godot.resources.curves import curve_of, gradient_of
from fxreel.effects.importers.image_io import Assets, Image
from fxreel.effects.importers.translation import expected
from fxreel.errors import InputError

_LAYOUTS = {"RGFloat": ("<f4", 2), "RGBFloat": ("<f4", 3), "RGBAFloat": ("<f4", 4)}
_LAYOUTS |= {"Lum8": ("u1", 1), "LumAlpha8": ("u1", 2), "RGB8": ("u1", 3), "RGBA8": ("u1", 4)}
_LARGEST_GRADIENT = 256  # texels a side; more would show nothing more
_CLEAR, _BLEED = 20, 4  # an alpha, and texels


class Picture(Struct, frozen=True, eq=False, dict=True):
    name: str
    image: Image
    size: tuple[float, float]  # in Godot's pixels
    is_nearest: bool = False
    repeats: bool = False  # as Godot 3 has it, in the import's settings
    is_imported: bool = False

    @cached_property
    def _bled(self) -> Image:
        """Godot's import gives clear texels their neighbours' colour, or edges would be dark."""
        is_known = self.image[..., 3] >= _CLEAR
        if not self.is_imported or is_known.all():
            return self.image
        image = self.image.copy()
        texels = image.view("<u4")[..., 0]
        for axis, step in [(1, 1), (1, -1), (0, 1), (0, -1)] * _BLEED:
            ahead, behind = ((slice(None),) * axis + (s,) for s in (np.s_[1:], np.s_[:-1])[::step])
            takes = is_known[behind] & ~is_known[ahead]
            texels[ahead][takes] = texels[behind][takes]
            is_known[ahead] |= takes
        image[..., 3] = self.image[..., 3]
        return image

    def for_shader(self, assets: Assets) -> Embedded:
        return assets.image(self.name, self._bled)


def _of_floats(name: str, pixels: Floats) -> Picture:
    return Picture(name, image_io.from_floats(pixels), (pixels.shape[1], pixels.shape[0]))


def stored_texels(texture: Resource | None) -> Floats | None:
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
        project.notes.add("", Dropped(f"{error}; a default stands in"))
        return None
    return Picture(
        path.name,
        image,
        (width, height),
        settings.get("flags/filter") is False,
        bool(settings.get("flags/repeat")),
        settings.get("process/fix_alpha_border") is not False,
    )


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


def _whole(texture: Resource, subject: Subject) -> Picture | None:
    if texture.path is not None:
        return _from_file(texture.path, subject.project)
    if texture.type in noise.TYPES:
        pixels = noise.noise_pixels(texture, subject)
        return None if pixels is None else _of_floats("noise", pixels)
    if texture.type.startswith("Curve") and (curve := curve_of(texture)):
        row = curve.at(np.linspace(0, 1, _LARGEST_GRADIENT)) * np.ones(3)
        return _of_floats("curve", np.dstack([row[None], np.ones((1, len(row)))]))
    if (texels := stored_texels(texture)) is not None and max(texels.shape) <= textures.MAX_SIDE:
        order = {1: [0, 0, 0, 1], 2: [0, 0, 0, 1], 3: [0, 1, 2, 3], 4: [0, 1, 2, 3]}
        filled = np.dstack([texels, np.ones(texels.shape[:2])])[..., order[texels.shape[2]]]
        return _of_floats("image", filled)
    if (picture := _gradient(texture)) is None and texture.type != "Missing":
        subject.drop(f"a {texture.type} is not read; a default stands in")
    return picture


def picture_of(texture: Resource, subject: Subject) -> Picture | None:
    """Return None, with a warning, for a texture that cannot be read."""
    regions = []
    for _ in range(8):
        inner = texture.resource("atlas", "diffuse_texture", "frame_0/texture")
        regions += [texture] if texture.type == "AtlasTexture" else []
        if texture.type == "AnimatedTexture":
            subject.approximate("an animated texture shows its first frame")
        texture = inner or texture
    made, key = subject.project.made, ("picture", texture.path or texture)
    if key not in made:
        made[key] = _whole(texture, subject)
    picture: Picture | None = made[key]
    for region in reversed(dict.fromkeys(regions)) if picture else ():
        assert picture is not None
        picture = _region(picture, region)
    return picture


def is_nearest(picture: Picture | None, subject: Subject) -> bool:
    """Tell whether a canvas item shows its texture's texels as squares."""
    modes = (node.number("texture_filter") for node in subject.node.lineage())
    default = subject.project.settings.get("textures/canvas_textures/default_texture_filter", 1)
    mode = next(filter(None, modes), 2 if default in (1, 2) else 1)
    return picture is not None and (picture.is_nearest or mode in (1, 3, 5))
