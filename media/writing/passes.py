"""Writes a pass through the writer of any format that stores values as they are given."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from fxreel.compiler.kernels import Kernel
from fxreel.core.images import Frame, ImageRequest
from fxreel.media.pixels.alpha import bleed_alpha, opaque
from fxreel.media.writing.images import ImageWriter
from fxreel.media.writing.sheet import SheetWriter
from fxreel.media.writing.spool import FrameSpool
from fxreel.media.writing.writer import Writer

_SHOWS_FROM = 0.002  # the least weight of a pixel that counts towards the range
_UNCOMPRESSED_UP_TO = 100_000_000  # bytes of waiting frames
_SCALED = "motion", "depth", "emission", "six_way_b", "overdraw"


def _rounded(value: float, direction: int) -> float:
    """To four digits, away from the values, so that the printed number is the one that was used."""
    return float(f"{value * (1 + direction * 0.0006):.4g}")


class PassWriter(Writer):
    """In integers, a pass is scaled to the clip's own range, so its frames wait on disk."""

    def __init__(self, inner: Writer, image: ImageRequest) -> None:
        super().__init__(inner.path, inner.clip)
        self._inner, self.image, self.is_still = inner, image, inner.is_still
        self.paths, self.warnings = inner.paths, inner.warnings
        self._is_float = isinstance(inner, ImageWriter) and inner.is_exr
        if self._is_float:
            inner.image = image
        self._waits = image.name in _SCALED and not self._is_float
        self._low, self._high = math.inf, 0.0

    @property
    def scales(self) -> dict[str, Any]:
        name, high = self.image.name, _rounded(self._high, 1) or 1.0
        if not self._waits:
            return {}
        if name == "depth":
            return {"near": _rounded(min(self._low, self._high), -1), "far": high}
        if name == "overdraw":
            return {"fragments": self._high or 1.0}
        if name != "motion":
            return {"emission_scale": high if self._high > 1 else 1.0}
        sizes = self._inner.uv_sizes() if isinstance(self._inner, SheetWriter) else {}
        in_uv = {key: [float(f"{high / side:.5g}") for side in size] for key, size in sizes.items()}
        return {"pixels": high} | in_uv

    def _measure(self, frame: Frame) -> None:
        name, pixels = self.image.name, frame.reshape(-1, 4)
        if name in ("motion", "depth"):
            values = abs(pixels.take(np.flatnonzero(pixels[:, 3] > _SHOWS_FROM), axis=0)[:, :2])
            self._low = min(self._low, float(values.min(initial=math.inf)))
        else:
            values = pixels if name != "six_way_b" else pixels[:, 3]  # no weight is above 1
        self._high = max(self._high, float(values.max(initial=0)))

    def _for_sheet(self, frame: Frame) -> Frame:
        name, options = self.image.name, self.clip.options
        if not options["bleed"] or name == "emission":
            return frame
        shows = frame[..., :3].any(axis=2) if name == "six_way_b" else frame[..., 3] > _SHOWS_FROM
        return np.dstack([bleed_alpha(np.dstack([frame[..., :3], shows]))[..., :3], frame[..., 3]])

    def _encoded(self, frame: Frame) -> Frame:
        if self._is_float:
            return frame
        name, scales = self.image.name, self.scales
        gain, offset = np.ones(4, np.float32), np.zeros(4, np.float32)
        if name == "motion":
            gain[:2], offset[:2] = 0.5 / scales["pixels"], 0.5
        elif name == "normal":
            gain[:3] = offset[:3] = 0.5
        elif name == "depth":
            gain[:3] = 1 / (scales["far"] - scales["near"])
            offset[:3] = -scales["near"] * gain[0]
        elif name == "overdraw":
            gain[:3] = 1 / scales["fragments"]
        elif scales:
            gain[slice(3) if name == "emission" else 3] = 1 / scales["emission_scale"]
        encoded: Frame = np.empty(frame.shape, self._inner.image.dtype)
        full, is_deep = np.iinfo(encoded.dtype).max, encoded.itemsize == 2
        Kernel("media/writing/levels.comp", "encode", frozenset(["DEEP"] * is_deep)).bind(
            values=np.ascontiguousarray(frame, np.float32),
            gain=gain * full,
            offset=offset * full + 0.5,
            full=full,
            is_marked=name == "depth",
            empty=[*[scales.get("far", 0)] * 3, 0],
            levels=encoded.view(np.int16) if is_deep else encoded,
        )()
        return encoded if self.clip.options["transparent"] else opaque(encoded)

    def write(self, number: int, frame: Frame) -> None:
        if isinstance(self._inner, SheetWriter):
            frame = self._for_sheet(frame)
        if not self._waits:
            self._inner.write(number, self._encoded(frame))
            return
        self._measure(frame)
        self._spool.append(number, frame)

    def finish(self) -> None:
        inner = self._inner
        said = (f"{key}={value}" for key, value in self.scales.items() if isinstance(value, float))
        inner.clip = replace(inner.clip, provenance=" ".join([self.clip.provenance, *said]))
        for number, frame in self._spool:
            inner.write(number, self._encoded(frame))
        if isinstance(inner, SheetWriter):
            inner.blank = self._encoded(
                np.array([[[0, 0, self.image.name == "normal", 0]]], np.float32)
            )
        inner.finish()

    def files(self) -> list[Path]:
        return self._inner.files()

    def places(self) -> list[Path]:
        return self._inner.places()

    def touches(self, path: Path) -> bool:
        return self._inner.touches(path)

    def open(self) -> None:
        self._inner.open()
        size = 16 * math.prod(self.clip.size) * len(self.clip.numbers)
        self._spool = FrameSpool(self._inner.temp_dir / "values", size > _UNCOMPRESSED_UP_TO)

    def publish(self) -> None:
        self._inner.publish()

    def interrupt(self) -> None:
        self._inner.interrupt()

    def close(self) -> None:
        self._inner.close()
