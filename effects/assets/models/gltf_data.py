"""The container of a glTF 2.0 file: its JSON, buffers and accessors."""

import base64
import json
import struct
from functools import cache
from typing import Any
from urllib.parse import unquote

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects import limits
from fxreel.effects.assets.models.sources import Sources
from fxreel.effects.files.text import decode_text

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def _split_glb(data: bytes) -> tuple[bytes, bytes]:
    """Return the JSON and the binary chunk of a GLB."""
    if len(data) < 20 or struct.unpack_from("<I", data, 8)[0] > len(data):
        raise ValueError("it is truncated")
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    return data[20:end].rstrip(b"\0"), data[end + 8 :]


class GltfData:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        text, self._chunk = sources.main, b""
        if text.startswith(b"glTF"):
            text, self._chunk = _split_glb(text)
        try:
            self.json: dict[str, Any] = json.loads(decode_text(text, "it"))
        except json.JSONDecodeError as error:
            raise ValueError(f"it is truncated or no glTF file: {error}") from error
        if not str(self.json["asset"]["version"]).startswith("2."):
            raise ValueError("only glTF 2 can be read")
        self._buffer = cache(self._read_buffer)

    def item(self, kind: str, index: Any) -> Any:
        items = self.json.get(kind, [])
        if not isinstance(index, int) or not 0 <= index < len(items):
            raise ValueError(f"index {index} is out of range: there are {len(items)} {kind}")
        return items[index]

    def _read_uri(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        return self._sources.read(unquote(uri))

    def _read_buffer(self, index: int) -> bytes:
        uri = self.item("buffers", index).get("uri")
        return self._chunk if uri is None else self._read_uri(uri)

    def _view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        start = view.get("byteOffset", 0)
        data = memoryview(self._buffer(view["buffer"]))[start : start + view["byteLength"]]
        if len(data) != view["byteLength"]:
            raise ValueError("a buffer is truncated")
        return data

    def image(self, index: int) -> bytes:
        image = self.item("images", index)
        return (
            self._read_uri(image["uri"])
            if "uri" in image
            else bytes(self._view(image["bufferView"]))
        )

    def _table(self, source: dict[str, Any], kind: int, count: int, width: int) -> Floats:
        if "bufferView" not in source:
            return np.zeros((count, width))
        dtype = np.dtype(_TYPES[kind])
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride")
        stride, start = stride or width * dtype.itemsize, source.get("byteOffset", 0)
        data = self._view(source["bufferView"])
        if min(start, stride) < 0 or start + (count - 1) * stride + width * dtype.itemsize > len(
            data
        ):
            raise ValueError("an accessor reaches past its buffer")
        table = np.ndarray((count, width), dtype, data, start, (stride, dtype.itemsize))
        return table.astype(np.float64)

    def accessor(self, index: int) -> Floats:
        """Return one row for each element."""
        accessor = self.item("accessors", index)
        kind, width = accessor["componentType"], _WIDTHS[accessor["type"]]
        if not 0 < accessor["count"] <= 3 * limits.TRIANGLES:
            raise ValueError(f"an accessor has {accessor['count']} elements")
        table = self._table(accessor, kind, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            count, indices = min(sparse["count"], len(table)), sparse["indices"]
            rows = self._table(indices, indices["componentType"], count, 1)[:, 0].astype(np.int64)
            table[rows] = self._table(sparse["values"], kind, count, width)
        if accessor.get("normalized"):
            table = np.maximum(table / np.iinfo(_TYPES[kind]).max, -1)
        return table
