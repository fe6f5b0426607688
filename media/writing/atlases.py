"""The files that tell an engine where a sheet's frames are."""

import json
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from msgspec import Struct

from fxreel.media.writing.writer import Clip


class Atlas(Struct, frozen=True):
    clip: Clip
    image: str
    pixel_format: str
    is_premultiplied: bool
    size: tuple[int, int]
    grid: tuple[int, int]
    kept: tuple[int, int, int, int]  # of each frame: left, top, width and height
    animations: dict[str, list[tuple[int, int]]]  # by name, the corner of each frame
    passes: dict[str, dict[str, Any]]  # each one's image and scales


def _texturepacker(atlas: Atlas) -> dict[str, Any]:
    """Its hash layout, with the `animations` that PixiJS reads."""
    clip, (left, top, w, h) = atlas.clip, atlas.kept
    animations = {
        side: [f"{side}_{number:04d}" for number in clip.numbers] for side in atlas.animations
    }
    frames = {
        name: {
            "frame": {"x": x, "y": y, "w": w, "h": h},
            "rotated": False,
            "trimmed": (w, h) != clip.size,
            "spriteSourceSize": {"x": left, "y": top, "w": w, "h": h},
            "sourceSize": {"w": clip.size[0], "h": clip.size[1]},
        }
        for side, corners in atlas.animations.items()
        for name, (x, y) in zip(animations[side], corners, strict=True)
    }
    meta = {
        "app": "fxreel",
        "comment": clip.provenance,
        "image": atlas.image,
        "format": atlas.pixel_format,
        "premultipliedAlpha": atlas.is_premultiplied,
        "size": {"w": atlas.size[0], "h": atlas.size[1]},
        "scale": "1",
        "flipbook": {"grid": atlas.grid, "frames": len(frames), "fps": float(clip.rate)},
    } | ({"passes": atlas.passes} if atlas.passes else {})
    return {"meta": meta, "frames": frames, "animations": animations}


def _aseprite(atlas: Atlas) -> dict[str, Any]:
    """The same, with durations in whole milliseconds that add up, and a tag for each animation."""
    document, clip, length = _texturepacker(atlas), atlas.clip, len(atlas.clip.numbers)
    for index, frame in enumerate(document["frames"].values()):
        begin, end = (round(1000 * (index % length + n) / clip.rate) for n in (0, 1))
        frame["duration"] = max(end - begin, 1)
    tags = [
        {
            "name": name,
            "from": n * length,
            "to": (n + 1) * length - 1,
            "direction": "forward",
            "color": "#000000ff",
        }
        | ({} if clip.loops else {"repeat": "1"})
        for n, name in enumerate(document.pop("animations"))
    ]
    document["meta"] |= {"version": "1.3", "frameTags": tags, "layers": [], "slices": []}
    return document


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _godot(atlas: Atlas) -> str:
    """A SpriteFrames resource in Godot 3's syntax, which Godot 4 reads too."""
    clip, (left, top, w, h), ids = atlas.clip, atlas.kept, count(1)
    textures, animations = list[str](), list[str]()
    for name, corners in atlas.animations.items():
        own = [next(ids) for _ in corners]
        textures += (
            f'[sub_resource type="AtlasTexture" id={number}]\natlas = ExtResource( 1 )\n'
            f"region = Rect2( {x}, {y}, {w}, {h} )\n"
            f"margin = Rect2( {left}, {top}, {clip.size[0] - w}, {clip.size[1] - h} )\n"
            for number, (x, y) in zip(own, corners, strict=True)
        )
        frames = ", ".join(f"SubResource( {number} )" for number in own)
        animations.append(
            f'{{\n"frames": [ {frames} ],\n"loop": {json.dumps(clip.loops)},\n'
            f'"name": {_quoted(name)},\n"speed": {float(clip.rate)}\n}}'
        )
    notes = [
        clip.provenance,
        *(f"{name}: {json.dumps(each)}" for name, each in atlas.passes.items()),
    ]
    parts = (
        f'[gd_resource type="SpriteFrames" load_steps={len(textures) + 2} format=2]\n',
        "".join(f"; {note}\n" for note in notes),
        f'[ext_resource path={_quoted(atlas.image)} type="Texture" id=1]\n',
        *textures,
        f"[resource]\nanimations = [ {', '.join(animations)} ]\n",
    )
    return "\n".join(parts)


ATLASES: dict[str, Callable[[Atlas], str]] = {
    "texturepacker": lambda atlas: json.dumps(_texturepacker(atlas), indent=1) + "\n",
    "aseprite": lambda atlas: json.dumps(_aseprite(atlas), indent=1) + "\n",
    "godot": _godot,
}


def suffixes(formats: Sequence[str]) -> dict[str, str]:
    """Return how the file of each chosen format ends."""
    second = ".aseprite.json" if "texturepacker" in formats else ".json"
    known = {"texturepacker": ".json", "aseprite": second, "godot": ".tres"}
    return {name: known[name] for name in formats or ["texturepacker"]}
