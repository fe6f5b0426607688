"""Sprite sheets: equal cells in time order, and JSON in TexturePacker's hash layout."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.alpha import bleed_alpha, opaque
from fxreel.media.images import ImageWriter
from fxreel.media.ownership import check_inside, is_fxreel_json
from fxreel.media.staging import check_replaceable
from fxreel.media.writer import Clip, angle_name

MAX_SIDE = 16384
WARNING_SIDE = 8192


def _power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()


@dataclass(frozen=True)
class _Layout:
    grid: tuple[int, int]
    frame: tuple[int, int]
    size: tuple[int, int]

    def corner(self, index: int) -> tuple[int, int]:
        """Return where a frame lies: in the middle of its cell, as a flipbook expects."""
        row, column = divmod(index, self.grid[0])
        x, y = (
            ((2 * cell + 1) * side - frame * cells) // (2 * cells)
            for cell, side, frame, cells in zip(
                (column, row), self.size, self.frame, self.grid, strict=True
            )
        )
        return x, y


class SheetWriter(ImageWriter):
    """Frames wait on disk until the last has shown how far all can be trimmed."""

    def __init__(self, path: Path, clip: Clip) -> None:
        if path.suffix.lower() != ".png":
            raise InputError(f"--sheet {path}: a sheet is a PNG; end the name with .png")
        super().__init__(path, clip)
        self.paths.append(path.with_suffix(".json"))
        self._count = len(clip.numbers) * clip.angles
        self._seen = np.zeros(clip.size[0], bool), np.zeros(clip.size[1], bool)
        if (grid := clip.options["grid"]) and math.prod(grid) < self._count:
            raise InputError(
                f"--grid {grid[0]}x{grid[1]}: has {math.prod(grid)} cells for {self._count} "
                "frames; enlarge it, or lower --fps or --duration"
            )
        self._layout((1, 1) if clip.options["trim"] else clip.size)

    def _layout(self, frame: tuple[int, int]) -> _Layout:
        options, count = self.clip.options, self._count
        rounded = _power_of_two if options["power_of_two"] else int
        width, height = (side + 2 * options["padding"] for side in frame)
        choices = [math.isqrt(count - 1) + 1, math.ceil(math.sqrt(count * height / width))]
        choices = [len(self.clip.numbers)] * (self.clip.angles > 1) + [*map(rounded, choices)]
        grids = [(columns, rounded(math.ceil(count / columns))) for columns in choices]
        for columns, rows in [options["grid"]] if options["grid"] else grids:
            size = rounded(columns * width), rounded(rows * height)
            if max(size) <= MAX_SIDE:
                return _Layout((columns, rows), frame, size)
        raise InputError(
            f"{self.path}: {count} frames of {frame[0]}x{frame[1]} need {size[0]}x{size[1]} pixels "
            f"and the limit is {MAX_SIDE:,} a side; lower --size, --fps, --duration or --grid"
        )

    def open(self) -> None:
        check_replaceable(atlas := self.paths[1])
        if atlas.exists() and not is_fxreel_json(atlas):
            raise InputError(
                f"{atlas}: is not a sheet's JSON by fxreel; move it, or write elsewhere"
            )
        check_inside(atlas, atlas.parent)
        super().open()

    def write(self, number: int, frame: Frame) -> None:
        shows = frame if self.image.alpha == "coverage" else frame[..., 3:]
        for axis, seen in enumerate(self._seen):
            seen |= shows.any(axis=(axis, 2))
        with (self.temp_dir / "frames").open("ab") as spool:
            spool.write(frame.data)

    def _box(self) -> tuple[slice, slice]:
        """Return the columns and rows that are kept: the same for all, so that cells are equal."""
        if not self.clip.options["trim"]:
            return slice(0, self.clip.size[0]), slice(0, self.clip.size[1])
        x, y = (np.flatnonzero(seen).tolist() or [0] for seen in self._seen)
        return slice(x[0], x[-1] + 1), slice(y[0], y[-1] + 1)

    def finish(self) -> None:
        options, (width, height) = self.clip.options, self.clip.size
        columns, rows = self._box()
        layout = self._layout((columns.stop - columns.start, rows.stop - rows.start))
        sheet = np.zeros((layout.size[1], layout.size[0], 4), self.image.dtype)
        with (self.temp_dir / "frames").open("rb") as spool:
            for index in range(self._count):
                frame = np.fromfile(spool, self.image.dtype, width * height * 4).reshape(
                    height, width, 4
                )
                cell = self._padded(frame[rows, columns])
                x, y = (side - options["padding"] for side in layout.corner(index))
                sheet[y : y + cell.shape[0], x : x + cell.shape[1]] = cell
        self.save("file", sheet)
        atlas = self._atlas_json(layout, columns.start, rows.start)
        (self.temp_dir / "atlas").write_text(json.dumps(atlas, indent=1) + "\n")
        if max(layout.size) > WARNING_SIDE:
            self.warnings.append(
                f"{self.path}: is {layout.size[0]}x{layout.size[1]}, more than many devices "
                "load; lower --size, --fps or --duration"
            )

    def _padded(self, frame: Frame) -> Frame:
        options = self.clip.options
        border = (options["padding"],) * 2, (options["padding"],) * 2, (0, 0)
        if not options["transparent"]:  # its own edge, so that filtering shows no seam
            return opaque(np.pad(frame, border, mode="edge"))
        return bleed_alpha(np.pad(frame, border)) if options["bleed"] else np.pad(frame, border)

    def _atlas_json(self, layout: _Layout, left: int, top: int) -> dict[str, Any]:
        clip, (w, h), fps = self.clip, layout.frame, float(self.clip.rate)
        sides = [f"{clip.name}_{angle_name(index, clip.angles)}" for index in range(clip.angles)]
        animations = {
            side: [f"{side}_{number:04d}" for number in clip.numbers]
            for side in (sides if clip.angles > 1 else [clip.name])
        }
        frames = {
            name: {
                "frame": dict(zip("xywh", (*layout.corner(index), w, h), strict=True)),
                "rotated": False,
                "trimmed": layout.frame != clip.size,
                "spriteSourceSize": {"x": left, "y": top, "w": w, "h": h},
                "sourceSize": {"w": clip.size[0], "h": clip.size[1]},
            }
            for index, name in enumerate(name for names in animations.values() for name in names)
        }
        meta = {
            "app": "fxreel",
            "comment": clip.provenance,
            "image": self.path.name,
            "format": "RGBA8888" if clip.options["transparent"] else "RGB888",
            "premultipliedAlpha": clip.is_premultiplied,
            "size": {"w": layout.size[0], "h": layout.size[1]},
            "scale": "1",
            "flipbook": {"grid": layout.grid, "frames": self._count, "fps": fps},
        }
        return {"meta": meta, "frames": frames, "animations": animations}

    def publish(self) -> None:
        assert self._staging is not None
        super().publish()
        self._staging.publish("atlas", self.paths[1])
