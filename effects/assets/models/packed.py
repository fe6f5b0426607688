"""fxreel's own model format, .fxm. docs/reference/fxm.md describes it."""

import json
import math
import struct
import zlib
from typing import Any

import numpy as np
from msgspec.structs import asdict

from fxreel.effects import limits
from fxreel.effects.assets.models.model import CLAMP, MIRROR, REPEAT, Clip, Model, ModelLight, Part

VERSION = 3  # each has only added fields, whose defaults an older file gets
MAGIC = b"FXREELM\0"
_HEADER = struct.Struct("<8sIII4x")  # magic, version, bytes of JSON, CRC-32 of all that follows
_ARRAYS = {
    "vertices": "<f8",
    "normals": "<f8",
    "corners": "<i4",
    "corner_looks": "<f4",
    "parents": "<i4",
    "rest": "<f8",
    "bound_nodes": "<i4",
    "bindings": "<f8",
    "joints": "<i4",
    "weights": "<f8",
}


def pack(model: Model, sources: dict[str, str] | None = None) -> bytes:
    """Return the file's bytes. A cache entry lists the digests of its other `sources`."""
    data = bytearray()

    def stored(array: Any, dtype: str) -> dict[str, Any]:
        data.extend(bytes(-len(data) % 8))
        entry = {"offset": len(data), "shape": np.shape(array)}
        data.extend(np.ascontiguousarray(array, dtype).tobytes())
        return entry

    index = {name: stored(getattr(model, name), dtype) for name, dtype in _ARRAYS.items()}
    description = {
        "arrays": index,
        "parts": [asdict(part) for part in model.parts],
        "lights": [asdict(light) for light in model.lights],
        "images": [stored(np.frombuffer(image, "u1"), "u1") for image in model.images],
        "nodes": model.node_names,
        "clips": [
            {"name": c.name, "times": stored(c.times, "<f8"), "poses": stored(c.poses, "<f8")}
            for c in model.clips
        ],
        "sources": sources or {},
    }
    text = json.dumps(description).encode()
    text += b" " * (-len(text) % 8)
    return _HEADER.pack(MAGIC, VERSION, len(text), zlib.crc32(text + data)) + text + data


def unpack(file: bytes) -> tuple[Model, dict[str, str]]:
    """Return the model, whose arrays are views of `file`, and its sources' digests."""
    if not file.startswith(MAGIC) or len(file) < _HEADER.size:
        raise ValueError("it is no packed fxreel model")
    _, version, length, checksum = _HEADER.unpack_from(file)
    if version > VERSION:
        raise ValueError(
            f"it has version {version} and this fxreel reads {VERSION}; upgrade fxreel"
        )
    body = memoryview(file)[_HEADER.size :]
    if zlib.crc32(body) != checksum:
        raise ValueError("it is truncated or damaged")
    description = json.loads(bytes(body[:length]))

    def array(entry: dict[str, Any], dtype: str) -> Any:
        count = math.prod(entry["shape"])
        return np.frombuffer(body[length:], dtype, count, entry["offset"]).reshape(entry["shape"])

    model = Model(
        name="",
        parts=tuple(Part(**part) for part in description["parts"]),
        lights=tuple(ModelLight(**light) for light in description.get("lights", ())),
        images=tuple(array(entry, "u1").tobytes() for entry in description["images"]),
        node_names=tuple(map(str, description["nodes"])),
        clips=tuple(
            Clip(str(c["name"]), array(c["times"], "<f8"), array(c["poses"], "<f8"))
            for c in description["clips"]
        ),
        **{name: array(description["arrays"][name], dtype) for name, dtype in _ARRAYS.items()},
    )
    check(model)
    return model, dict(description["sources"])


def check(model: Model) -> None:
    """Raise ValueError unless the arrays fit each other and hold sane numbers."""
    m, count, nodes = model, model.vertices.shape[-1], len(model.node_names)
    shapes: list[tuple[Any, tuple[int, ...]]] = [
        (m.vertices, (3, count)),
        (m.normals, (3, count)),
        (m.corners, (m.corners.size // 3 * 3,)),
        (m.corner_looks, (9, m.corners.size)),
        (m.parents, (nodes,)),
        (m.rest, (10, nodes)),
        (m.bindings, (3, 4, *m.bound_nodes.shape)),
        (m.joints, (len(m.joints), count)),
        (m.weights, m.joints.shape),
        *((clip.poses, (10, nodes, *clip.times.shape)) for clip in m.clips),
    ]
    if not count or any(array.shape != shape for array, shape in shapes):
        raise ValueError("its arrays do not fit together")
    ranges = [(m.corners, count), (m.joints, m.bound_nodes.size), (m.bound_nodes, nodes)]
    wrong = any(a.size and not 0 <= a.min() <= a.max() < end for a, end in ranges)
    wrong |= bool((m.parents >= np.arange(nodes)).any())
    for part in m.parts:
        wrong |= not 0 <= part.first <= part.first + part.count <= m.corners.size // 3
        wrong |= not all(
            -1 <= each < len(m.images)
            for each in (part.image, part.emissive_image, part.normal_image)
        )
        wrong |= [*map(len, (part.color, part.emissive, part.wrap))] != [4, 3, 2]
        wrong |= not {*part.wrap} <= {REPEAT, CLAMP, MIRROR}
    for light in m.lights:
        wrong |= light.node not in range(nodes) or (len(light.color), len(light.cone)) != (3, 2)
        wrong |= light.type not in ("point", "spot", "directional")
    if wrong:
        raise ValueError("an index is out of range")
    factors = [
        (*p.color, *p.emissive, p.metallic, p.roughness, p.cutoff, p.normal_scale) for p in m.parts
    ]
    numbers: list[Any] = [
        m.vertices,
        m.corner_looks,
        m.rest,
        m.bindings,
        m.weights,
        np.array(factors, float),
        np.array([(*x.color, x.intensity, x.range, *x.cone) for x in m.lights], float),
    ]
    for array in (*numbers, *(a for clip in m.clips for a in (clip.times, clip.poses))):
        if array.size and not -limits.NUMBER <= array.min() <= array.max() <= limits.NUMBER:
            raise ValueError("it holds a number that is not finite, or too large")
    if not np.isfinite(m.normals).all() or not all(clip.times.size for clip in m.clips):
        raise ValueError("it holds a normal that is not finite, or an empty clip")
