"""All that one frame of a file holds, for comparing it: colour, further layers, and traits."""

from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

import numpy as np
from msgspec import Struct, field

from fxreel.core.color import SRGB
from fxreel.core.images import Frame
from fxreel.media.pixels import color_profiles
from fxreel.media.pixels.alpha import full_scale
from fxreel.media.pixels.color_profiles import Profile

COLOR = ""  # the name of the picture's own layer
Notes = dict[str, str] | None  # what the comment of fxreel's own files says

_VECTORS = "motion", "forward", "backward", "vector", "velocity", "normal"
_DATA = *_VECTORS, "depth", "position", "crypto", "overdraw"
_PASS_BY_SCALE = {"near": "depth", "pixels": "motion", "emission_scale": "emission"}


class Layer(Struct, frozen=True):
    """RGBA, of which floats are linear light; or up to four channels of data."""

    values: Frame
    kind: Literal["straight", "premultiplied", "data"] = "straight"
    least_range: float = 0.0  # of data: what its differences are small against, at the least
    weight: Frame | None = None  # how much each pixel counts
    empty: Frame | None = None  # where nothing was drawn
    is_guessed: bool = False  # its kind: fxreel 0.2.0 did not say it in the comment


class Picture(Struct, frozen=True):
    layers: dict[str, Layer]
    traits: dict[str, object] = field(default_factory=dict)  # by their names in the plural

    @property
    def size(self) -> str:
        height, width = next(iter(self.layers.values())).values.shape[:2]
        return f"{width}x{height}"


def profile_trait(profile: Profile | None) -> dict[str, object]:
    return {"colour profiles": profile or "sRGB"}


def _integer_pass(pixels: Frame, name: str, notes: dict[str, str]) -> Layer:
    """Undo the scale that the file's comment states."""
    values = pixels / np.float32(full_scale(pixels))
    color, weight = values[..., :3], values[..., 3]
    if name == "depth":
        near, far = float(notes["near"]), float(notes["far"])
        depth = near + color[..., :1] * (far - near)
        return Layer(depth, "data", far - near, weight, color[..., 0] == 1)
    if name in ("motion", "normal"):
        reach = float(notes.get("pixels", 1))
        vectors = (2 * color[..., : 2 if name == "motion" else 3] - 1) * reach
        empty: Any = (abs(vectors[..., :2]) < reach / 200).all(axis=2)
        return Layer(vectors, "data", max(2 * reach, 1), weight, empty)
    if name == "overdraw":
        return Layer(np.rint(color[..., :1] * float(notes["fragments"])), "data", 1)
    scale = float(notes.get("emission_scale", 1))
    values[..., slice(3) if name == "emission" else 3] *= scale
    return Layer(values, "data", scale if name == "emission" else 1)


def layer_of(pixels: Frame, notes: Notes, is_premultiplied: bool, is_filled: bool) -> Layer:
    """Return the layer of an image or a video. A lossy format `is_filled` under clear pixels."""
    if notes is not None:
        scaled = (name for key, name in _PASS_BY_SCALE.items() if key in notes)
        if name := notes.get("pass") or next(scaled, None):
            return _integer_pass(pixels, name, notes)
        is_premultiplied = notes.get("alpha") in ("premultiplied", "coverage")
        if "alpha" not in notes and not is_filled:
            has_light = not pixels[..., 3].all() and pixels[pixels[..., 3] == 0].any()
            return Layer(pixels, "premultiplied" if has_light else "straight", is_guessed=True)
    return Layer(pixels, "premultiplied" if is_premultiplied else "straight")


def _exr_layers(name: str, planes: dict[str, Frame], notes: Notes) -> dict[str, Layer]:
    """Split channels that share a prefix into light, and one layer of data for the rest."""
    meaning = (notes or {}).get("pass", "") if name == COLOR else name.lower()
    is_data = any(word in meaning for word in _DATA) or meaning in ("n", "p", "z")
    least = 1.0 if any(word in meaning for word in _VECTORS) or meaning == "n" else 0.0
    colors = "RGB" if planes.keys() & {*"RGB"} else "YYY" if planes.keys() <= {*"YA"} else ""
    rest, layers = dict(sorted(planes.items())), {}
    if colors and all(each.dtype.kind == "f" for each in planes.values()):
        zeros = np.zeros_like(next(iter(planes.values())), np.float32)
        color, alpha = [planes.get(each, zeros) for each in colors], planes.get("A", zeros + 1)
        rest = {key: plane for key, plane in rest.items() if key not in (*colors, "A")}
        if not is_data:
            layers[name] = Layer(np.dstack([*color, alpha]).astype(np.float32), "premultiplied")
        else:
            layers[name] = _data(color, least, notes, alpha)
    is_vector = not layers and 1 < len(rest) <= 4
    for keys in [list(rest)] if is_vector else [[key] for key in rest]:
        whole = ".".join(filter(None, [name, "".join(keys)]))
        layers[whole] = _data([rest[key] for key in keys], least, notes)
    return layers


def _data(planes: list[Frame], least: float, notes: Notes, weight: Frame | None = None) -> Layer:
    values = np.dstack(planes)
    values = values.astype(np.float32) if values.dtype.kind == "f" else values
    empty: Any = None if notes is None else ~values[..., :2].any(axis=2)
    return Layer(values, "data", least, weight, empty)


def _exr_traits(header: dict[str, Any]) -> dict[str, object]:
    primaries = tuple(header.get("chromaticities", SRGB))
    data, display = (np.ravel(header[key]).tolist() for key in ("dataWindow", "displayWindow"))
    return profile_trait(color_profiles.from_primaries(primaries)) | {
        "windows": "the whole frame" if data == display else f"{data} of {display}",
        "pixel aspects": "1:1" if (aspect := header["pixelAspectRatio"]) == 1 else f"{aspect:g}",
    }


def exr_picture(path: Path, notes: Notes) -> Picture:
    """Raises what OpenEXR does for a damaged file."""
    import OpenEXR

    layers: dict[str, Layer] = {}
    with path.open("rb") as file, OpenEXR.File(file, separate_channels=True) as image:
        traits = _exr_traits(image.header())
        for index, part in enumerate(image.parts):
            groups = defaultdict[str, dict[str, Frame]](dict)
            for name, channel in part.channels.items():
                if channel.pixels.dtype == object or channel.xSampling * channel.ySampling > 1:
                    raise ValueError("deep and subsampled channels are not read")
                prefix, _, own = name.rpartition(".")
                group = ".".join(filter(None, [part.name() if index else "", prefix]))
                groups[group][own.upper() if own in [*"rgba"] else own] = channel.pixels
            for group, planes in sorted(groups.items()):
                layers |= _exr_layers(group, planes, notes)
    return Picture(layers, traits)
