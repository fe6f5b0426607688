"""Colour profiles, TIFFs and PSDs, written out from their specifications."""

import struct
import zlib

import numpy as np

# The primaries' XYZ, adapted to D50, as the ICC's own profiles list them.
SRGB = (0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.71410)
P3 = (0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407)
D50 = 0.9642, 1, 0.8249


def fixed(*numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def icc_profile(primaries=SRGB, gamma=None):
    srgb_curve = b"\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
    curve = b"para\0\0\0\0" + (srgb_curve if gamma is None else bytes(4) + fixed(gamma))
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(*D50)}
    for channel, xyz in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags |= {channel + b"XYZ": b"XYZ \0\0\0\0" + fixed(*xyz), channel + b"TRC": curve}
    table, body = struct.pack(">I", len(tags)), b""
    for name, data in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(data))
        body += data
    size = struct.pack(">I", 128 + len(table) + len(body))
    head = (size + b"\0\0\0\0\4\0\0\0mntrRGB XYZ " + bytes(12) + b"acsp").ljust(68, b"\0")
    return (head + fixed(*D50)).ljust(128, b"\0") + table + body


def _predicted(block, predictor, order):
    channels = block.shape[2]
    if predictor == 3:
        planes = block.astype(block.dtype.newbyteorder(">")).view(np.uint8)
        planes = planes.reshape(len(block), -1, block.itemsize).swapaxes(1, 2)
        block = planes.reshape(len(block), -1, channels)
    if predictor > 1:
        block = np.diff(block, axis=1, prepend=block.dtype.type(0))
    return block.astype(block.dtype.newbyteorder(order)).tobytes()


def tiff(samples, extra=(), order="<", planar=False, tile=None, predictor=1, more=None):
    """Return a deflated TIFF, in strips of three rows or in tiles."""
    height, width, count = samples.shape
    high, wide = (tile, tile) if tile else (3, width)
    if tile:
        samples = np.pad(samples, ((0, -height % tile), (0, -width % tile), (0, 0)))
    blocks = [
        zlib.compress(_predicted(plane[y : y + high, x : x + wide], predictor, order))
        for plane in (np.dsplit(samples, count) if planar else [samples])
        for y in range(0, height, high)
        for x in range(0, width, wide)
    ]
    lengths = [*map(len, blocks)]
    starts = np.cumsum([8, *lengths[:-1]]).tolist()
    tags = {256: [width], 257: [height], 258: [8 * samples.itemsize] * count, 259: [8]}
    tags |= {262: [{1: 1, 3: 2, 4: 5}[count - len(extra)]], 277: [count], 284: [1 + planar]}
    tags |= {317: [predictor], 339: [3 if samples.dtype.kind == "f" else 1] * count}
    tags |= {338: extra} if extra else {}
    tags |= (
        {322: [tile], 323: [tile], 324: starts, 325: lengths}
        if tile
        else {273: starts, 278: [3], 279: lengths}
    )
    body, entries = b"".join(blocks), b""
    for tag, values in sorted((tags | (more or {})).items()):
        is_bytes = isinstance(values, bytes)
        data = values if is_bytes else struct.pack(f"{order}{len(values)}I", *values)
        entries += struct.pack(f"{order}HHI", tag, 7 if is_bytes else 4, len(values))
        entries += data if len(data) == 4 else struct.pack(f"{order}I", 8 + len(body))
        body += data * (len(data) != 4)
    head = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return head + body + struct.pack(f"{order}H", len(entries) // 12) + entries + bytes(4)


def psd(pixel, dtype=">u1", mode=3, is_transparent=False, resources=None):
    """Return a PSD of one colour. If `is_transparent`, it has the block that says so."""
    depth = 8 * np.dtype(dtype).itemsize
    head = b"8BPS\0\1" + bytes(6) + struct.pack(">HIIHH", len(pixel), 2, 3, depth, mode)
    listed = b"".join(
        b"8BIM" + struct.pack(">HxxI", key, len(data)) + data + bytes(len(data) % 2)
        for key, data in (resources or {}).items()
    )
    layers = bytes(8) + b"8BIMMtrn" + bytes(4) if is_transparent else b""
    sections = b"".join(struct.pack(">I", len(each)) + each for each in (b"", listed, layers))
    return head + sections + bytes(2) + np.repeat(np.array(pixel, dtype), 6).tobytes()
