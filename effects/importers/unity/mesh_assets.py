"""Unity's own meshes, which are stored as the GPU takes them."""

import numpy as np

from fxreel.core.exact import Floats
from fxreel.effects.assets.models import packed
from fxreel.effects.assets.models.builder import Builder, Piece
from fxreel.effects.importers.unity.fields import Fields

_FORMATS = "<f4", "<f2", "u1", "i1", "<u2", "<i2", "u1", "i1", "<u2", "<i2", "<u4", "<i4"
_MIRROR = -1, 1, 1  # to the axes of the file that it would have been imported from


def _channels(data: Fields) -> list[Floats | None]:
    """Each stream interleaves its channels, and begins at a multiple of 16 bytes."""
    count, stored = int(data.number("m_VertexCount")), bytes.fromhex(data.text("_typelessdata"))
    keys = "stream", "offset", "format", "dimension"
    layouts = [[int(each.number(key)) for key in keys] for each in data.items("m_Channels")]
    found: list[Floats | None] = [None] * len(layouts)
    start = 0
    for stream in sorted({layout[0] for layout in layouts}):
        own = {
            n: (at, np.dtype(_FORMATS[kind]), width & 15)
            for n, (s, at, kind, width) in enumerate(layouts)
            if s == stream and width
        }
        stride = max((at + dtype.itemsize * width for at, dtype, width in own.values()), default=0)
        rows = np.frombuffer(stored, np.uint8, count * stride, start).reshape(count, stride)
        for index, (at, dtype, width) in own.items():
            numbers = rows[:, at : at + dtype.itemsize * width].copy().view(dtype)
            found[index] = numbers / (1.0 if dtype.kind == "f" else np.iinfo(dtype).max)
        start = min(start + -(-count * stride // 16) * 16, len(stored))
    return found


def packed_mesh(mesh: Fields) -> bytes | None:
    """Return None for one that is compressed, or has no triangles."""
    channels = _channels(mesh["m_VertexData"])
    dtype = "<u4" if mesh.number("m_IndexFormat") else "<u2"
    indices, runs = bytes.fromhex(mesh.text("m_IndexBuffer")), []
    for part in (each for each in mesh.items("m_SubMeshes") if not each.number("topology")):
        run = np.frombuffer(
            indices, dtype, int(part.number("indexCount")), int(part.number("firstByte"))
        )
        runs.append(run.astype(np.int64) + int(part.number("baseVertex")))
    if len(channels) < 5 or channels[0] is None or not any(map(len, runs)):
        return None
    corners = np.concatenate(runs).reshape(-1, 3)[:, ::-1].ravel()
    color_at = 3 if len(channels) > 8 else 2  # before Unity 2018, tangents came last
    normals, colors, uvs = (
        None if (rows := channels[index]) is None else rows[corners, :width]
        for index, width in ((1, 3), (color_at, 4), (color_at + 1, 2))
    )
    builder, normals = Builder(), None if normals is None else normals * _MIRROR
    builder.add(
        Piece(channels[0][:, :3] * _MIRROR, corners, builder.material(), normals, uvs, colors)
    )
    return packed.pack(builder.finish())
