"""Parses Godot's binary resources (.res, .mesh, .material, .scn) into the text's sections."""

import struct
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.effects import limits
from fxreel.effects.importers.godot.files.text_format import Call, FormatError, Packed, Section
from fxreel.effects.importers.translation import expected

MAGICS = b"RSRC", b"RSCC"  # plain and compressed

_NAMED_IDS, _HAS_UIDS, _DOUBLES, _HAS_SCRIPT_CLASS = 1, 2, 4, 8
_ZSTD = 2
# By a variant's tag: its name, its numbers and their type, where "r" is the file's real.
_TUPLES = {
    10: ("Vector2", 2, "r"),
    11: ("Rect2", 4, "r"),
    12: ("Vector3", 3, "r"),
    13: ("Plane", 4, "r"),
    14: ("Quaternion", 4, "r"),
    15: ("AABB", 6, "r"),
    16: ("Basis", 9, "r"),
    17: ("Transform3D", 12, "r"),
    18: ("Transform2D", 6, "r"),
    20: ("Color", 4, "f"),
    45: ("Vector2i", 2, "i"),
    46: ("Rect2i", 4, "i"),
    47: ("Vector3i", 3, "i"),
    50: ("Vector4", 4, "r"),
    51: ("Vector4i", 4, "i"),
    52: ("Projection", 16, "r"),
}
_NUMBERS = {3: "i", 4: "r", 23: "I", 40: "q", 41: "d"}
_ARRAYS = {31: (1, "B"), 32: (1, "i"), 33: (1, "f"), 35: (3, "r"), 36: (4, "f"), 37: (2, "r")}
_ARRAYS |= {48: (1, "q"), 49: (1, "d"), 53: (4, "r")}
# Of a packed scene's indices.
_IS_PATH, _INDEX, _NAME_INDEX, _NONE = 1 << 30, (1 << 24) - 1, (1 << 18) - 1, 0x7FFFFFFF


def _decompressed(data: bytes) -> bytes:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    mode, block, total = struct.unpack_from("<3I", data, 4)
    if mode != _ZSTD:
        raise ValueError("it is not compressed with Zstandard")
    if total > limits.SCENE_BYTES:
        raise ValueError(f"it unpacks to more than the limit of {limits.SCENE_BYTES:,} bytes")
    sizes = np.frombuffer(data, "<u4", total // block + 1, 16).tolist()
    at, blocks = 16 + 4 * len(sizes), []
    for size in sizes:
        try:
            blocks.append(
                zstd.ZstdDecompressor().decompress(data[at : at + size], min(block, total))
            )
        except zstd.ZstdError as error:
            raise ValueError(str(error)) from error
        at += size
    return b"".join(blocks)


class _Reader:
    def __init__(self, data: bytes) -> None:
        is_compressed = data.startswith(MAGICS[1])
        self._data = _decompressed(data) if is_compressed else data
        self._at, self._real = 0 if is_compressed else 4, "f"
        self._names: list[str] = []
        self._left = len(self._data)  # values, so that offsets cannot have it read again and again

    def _numbers(self, kind: str, count: int) -> np.ndarray:
        numbers = np.frombuffer(self._data, f"<{kind.replace('r', self._real)}", count, self._at)
        self._at += numbers.nbytes
        return numbers

    def _int(self, kind: str = "I") -> int:
        return int(self._numbers(kind, 1)[0])

    def _text(self, length: int | None = None) -> str:
        stored = self._numbers("B", self._int() if length is None else length).tobytes()
        return stored.partition(b"\0")[0].decode(errors="replace")

    def _name(self) -> str:
        index = self._int()
        return self._text(index & _NONE) if index > _NONE else self._names[index]

    def _node_path(self) -> Call:
        count, inner = self._int("H"), self._int("H") & 0x7FFF
        names = [self._name() for _ in range(count + inner)]
        return Call("NodePath", [":".join(["/".join(names[:count]), *names[count:]])])

    def _object(self) -> Call | None:
        if not (kind := self._int()):
            return None
        return Call({2: "SubResource", 3: "ExtResource"}[kind], [str(self._int())])

    def _value(self, depth: int = 0) -> Any:
        tag, self._left = self._int(), self._left - 4
        if depth > limits.NESTING or self._left < 0:
            raise ValueError("its values are nested too deeply, or repeat")
        if tag in _NUMBERS:
            return float(self._numbers(_NUMBERS[tag], 1)[0])
        if tag in _TUPLES:
            name, count, kind = _TUPLES[tag]
            return Call(name, self._numbers(kind, count).astype(float).tolist())
        if tag in _ARRAYS:
            count, kind = _ARRAYS[tag]
            numbers = self._numbers(kind, count * self._int())
            self._at += -numbers.nbytes % 4
            return Packed(numbers)
        if tag in (26, 30):
            count = (self._int() & _NONE) * (2 if tag == 26 else 1)
            items = [self._value(depth + 1) for _ in range(count)]
            return items if tag == 30 else dict(zip(map(str, items[::2]), items[1::2], strict=True))
        if tag == 34:
            return [self._text() for _ in range(self._int())]
        if tag == 2:
            return bool(self._int())
        if tag in (1, 42, 43):  # nothing, a callable and a signal
            return None
        if tag in (5, 44):
            return self._text()
        return {22: self._node_path, 24: self._object}[tag]()

    def sections(self) -> Iterator[Section]:
        is_big_endian, _, major, _, _ = self._numbers("I", 5).tolist()
        if is_big_endian:
            raise ValueError("it is big-endian")
        yield Section("", 0)
        yield Section("gd_resource", 0, {"type": self._text(), "format": major - 1.0})
        flags = int(self._numbers("I", 5)[2])
        self._real = "d" if flags & _DOUBLES else "f"
        if flags & _HAS_SCRIPT_CLASS:
            self._text()
        self._numbers("I", 11)
        self._names = [self._text() for _ in range(self._int())]
        for index in range(self._int()):
            heading = {"type": self._text(), "path": self._text(), "id": str(index)}
            yield Section("ext_resource", 0, heading)
            self._at += 8 * bool(flags & _HAS_UIDS)
        inner = [(self._text(), self._int("Q")) for _ in range(self._int())]
        for index, (path, self._at) in enumerate(inner):
            own = str(index) if flags & _NAMED_IDS else path.removeprefix("local://")
            heading = {"type": self._text(), "id": own}
            values = {self._name(): self._value() for _ in range(self._int())}
            tag = "resource" if index == len(inner) - 1 else "sub_resource"
            yield Section(tag, 0, heading, values)


def _nodes(bundle: dict[str, Any]) -> Iterator[Section]:
    """A packed scene keeps its nodes as a run of indices into its names and values."""
    names, values, paths = (
        expected(bundle[k], list, k) for k in ("names", "variants", "node_paths")
    )
    numbers = expected(bundle["nodes"], Packed, "nodes").numbers().astype(int).tolist()
    at, own_paths = 0, list[str]()
    while at < len(numbers):
        parent, _, kind, name, instance, count = numbers[at : at + 6]
        pairs = numbers[at + 6 : at + 6 + 2 * max(count, 0)]
        at += 7 + len(pairs) + max(numbers[at + 6 + len(pairs)], 0)
        heading = {"name": names[name & _NAME_INDEX]} | (
            {} if kind == _NONE else {"type": names[kind]}
        )
        if parent in (-1, _NONE):
            instance = int(expected(bundle.get("base_scene", float(instance)), float, "base_scene"))
        elif parent & _IS_PATH:
            heading["parent"] = expected(paths[parent & _INDEX], Call, "node_paths").arguments[0]
        else:
            heading["parent"] = own_paths[parent]
        heading |= {"instance": values[instance & _INDEX]} if instance >= 0 else {}
        own_paths.append(f"{heading['parent']}/{heading['name']}" if "parent" in heading else ".")
        given = zip(pairs[::2], pairs[1::2], strict=True)
        yield Section("node", 0, heading, {str(names[k & _INDEX]): values[v] for k, v in given})


def parse(data: bytes) -> list[Section]:
    try:
        sections = list(_Reader(data).sections())
        bundle = sections[-1].values.get("_bundled")
        return [*sections, *(_nodes(bundle) if isinstance(bundle, dict) else ())]
    except (ValueError, LookupError, ArithmeticError, struct.error) as error:
        raise FormatError(0, f"is damaged ({error!s:.80}); save it again in Godot") from error
