"""Sprite sheets: equal cells in time order."""

import math
from pathlib import Path

import numpy as np
from msgspec import Struct

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.pixels.alpha import bleed_alpha, full_scale, opaque
from fxreel.media.writing.atlases import ATLASES, Atlas, suffixes
from fxreel.media.writing.images import ImageWriter
from fxreel.media.writing.writer import Clip, Writer, angle_name

MAX_SIDE = 16384
WARNING_SIDE = 8192
_FAINTEST_LIGHT = 1.5e-4  # linear: half of sRGB's first level
_CUT_FROM = 0.04  # of alpha, at an edge


def _spans(numbers: set[int]) -> str:
    firsts, lasts = (sorted(n for n in numbers if n + step not in numbers) for step in (-1, 1))
    spans = [
        f"{first}-{last}" if last > first else str(first)
        for first, last in zip(firsts, lasts, strict=True)
    ]
    return ", ".join(spans[:8]) + " and more" * (len(spans) > 8)


def _power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()


class _Layout(Struct, frozen=True):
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
    """Frames wait on disk until the last has shown how far all can be trimmed.

    The sheet of a pass takes its layout from the `picture`'s, and has no files beside it.
    """

    def __init__(self, path: Path, clip: Clip, picture: "SheetWriter | None" = None) -> None:
        if path.suffix.lower() not in (".png", ".exr"):
            raise InputError(
                f"--sheet {path}: a sheet is a PNG or OpenEXR; end the name with .png or .exr"
            )
        super().__init__(path, clip)
        self._picture = picture
        self.passes: list[Writer] = []
        self.blank: Frame | int = 0  # what fills the space between frames
        chosen = {} if picture else suffixes(clip.options["sheet_formats"])
        self._atlases = {name: path.with_suffix(suffix) for name, suffix in chosen.items()}
        self.paths += self._atlases.values()
        self._cut: set[int] = set()  # the frames that reach an edge
        self._count = len(clip.numbers) * clip.angles
        self._seen = np.zeros(clip.size[0], bool), np.zeros(clip.size[1], bool)
        if (grid := clip.options["grid"]) and math.prod(grid) < self._count:
            raise InputError(
                f"--grid {grid[0]}x{grid[1]}: has {math.prod(grid)} cells for {self._count} "
                "frames; enlarge it, or lower --frame-count, --fps or --duration"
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

    def write(self, number: int, frame: Frame) -> None:
        if self._picture is None and self.clip.options["transparent"]:
            self._note_extent(
                number, frame if self.is_exr or self.image.alpha == "coverage" else frame[..., 3:]
            )
        with (self.temp_dir / "frames").open("ab") as spool:
            spool.write(frame.data)

    def _note_extent(self, number: int, shows: Frame) -> None:
        for axis, seen in enumerate(self._seen):
            peaks = (
                shows.max(axis=0).max(axis=1) if axis == 0 else shows.max(axis=(1, 2))
            ) / full_scale(shows)
            seen |= peaks > (_FAINTEST_LIGHT if self.is_exr else 0)
            if max(peaks[0], peaks[-1]) > _CUT_FROM:
                self._cut.add(number)

    def _box(self) -> tuple[slice, slice]:
        """Return the columns and rows that are kept: the same for all, so that cells are equal."""
        if not self.clip.options["trim"]:
            return slice(0, self.clip.size[0]), slice(0, self.clip.size[1])
        x, y = (np.flatnonzero(seen).tolist() or [0] for seen in (self._picture or self)._seen)
        return slice(x[0], x[-1] + 1), slice(y[0], y[-1] + 1)

    def _final_layout(self) -> _Layout:
        columns, rows = self._box()
        return self._layout((columns.stop - columns.start, rows.stop - rows.start))

    def uv_sizes(self) -> dict[str, tuple[float, float]]:
        """Return the pixels that make 1 in a flipbook cell's uv, and in the whole sheet's."""
        layout = self._final_layout()
        return {
            "cell": (layout.size[0] / layout.grid[0], layout.size[1] / layout.grid[1]),
            "sheet": layout.size,
        }

    def finish(self) -> None:
        width, height = self.clip.size
        (columns, rows), layout = self._box(), self._final_layout()
        row = np.full((1, layout.size[0], 4), self.blank, self.image.dtype)
        sheet = row.repeat(layout.size[1], axis=0)
        with (self.temp_dir / "frames").open("rb") as spool:
            for index in range(self._count):
                frame = np.fromfile(spool, self.image.dtype, width * height * 4).reshape(
                    height, width, 4
                )
                cell = self._padded(frame[rows, columns])
                x, y = (side - (len(cell) - layout.frame[1]) // 2 for side in layout.corner(index))
                sheet[y : y + cell.shape[0], x : x + cell.shape[1]] = cell
        self.save("file", sheet)
        for name in self._atlases:
            text = ATLASES[name](self._atlas(layout, columns.start, rows.start))
            (self.temp_dir / name).write_text(text, encoding="utf-8")
        if max(layout.size) > WARNING_SIDE and self._picture is None:
            self.warnings.append(
                f"{self.path}: is {layout.size[0]}x{layout.size[1]}, more than many devices "
                "load; lower --size, --fps or --duration"
            )
        if self._cut:
            self.warnings.append(
                f"{self.path}: the cell's edge cuts the effect in frames {_spans(self._cut)}; move "
                "the camera back, use camera: {auto: true, tight: true}, or add --fade-edges 8"
            )

    def _padded(self, frame: Frame) -> Frame:
        options = self.clip.options
        border = (options["padding"],) * 2, (options["padding"],) * 2, (0, 0)
        if self._picture is not None:  # a pass has been bled already
            if not options["bleed"]:
                return frame
            padded = np.pad(frame, border, mode="edge")
            padded[..., 3] = np.pad(frame[..., 3], options["padding"])
            return padded
        if not options["transparent"]:  # its own edge, so that filtering shows no seam
            return opaque(np.pad(frame, border, mode="edge"))
        return (
            bleed_alpha(np.pad(frame, border))
            if options["bleed"] and not self.is_exr
            else np.pad(frame, border)
        )

    def _atlas(self, layout: _Layout, left: int, top: int) -> Atlas:
        clip, corners = self.clip, map(layout.corner, range(self._count))
        sides = [f"{clip.name}_{angle_name(index, clip.angles)}" for index in range(clip.angles)]
        channels = "RGBA" if clip.options["transparent"] else "RGB"
        green = {"green": "down" if clip.options["directx"] else "up"}
        return Atlas(
            clip,
            self.path.name,
            channels + ("16F" if self.is_exr else "8" * len(channels)),
            clip.is_premultiplied or self.is_exr,
            layout.size,
            layout.grid,
            (left, top, *layout.frame),
            {
                side: [next(corners) for _ in clip.numbers]
                for side in (sides if clip.angles > 1 else [clip.name])
            },
            {
                each.image.name: {"image": each.path.name}
                | each.scales
                | (green if each.image.name in ("motion", "normal") else {})
                for each in self.passes
            },
        )

    def publish(self) -> None:
        assert self._staging is not None
        super().publish()
        for name, path in self._atlases.items():
            self._staging.publish(name, path)
