"""The texture sheet module."""

import math
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from fxreel.effects.importers import image_io
from fxreel.effects.importers.sampled_curves import JUMP, Curve, Varying
from fxreel.effects.importers.translation import without_defaults
from fxreel.effects.importers.unity import models
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.images import Picture, picture_of
from fxreel.effects.importers.unity.system import System

_MOST_CYCLES = 32


class Sheet(Struct, frozen=True):
    grid: list[int]
    count: int  # of the frames that a particle plays
    rows: range  # of which it gets one, if it plays only one
    start: Varying
    frames: Varying | float  # over the life, or a second

    def _frame(self) -> str:
        played = (
            f"{self.frames:.6g} * age"
            if isinstance(self.frames, float)
            else self.frames.expression(0)
        )
        row = f"floor({self.rows.start} + {len(self.rows)} * rand(2))"
        in_row = f"mod(floor({self.start.expression(1)} + {played}), {self.count})"
        return f"({row} * {self.count} + {in_row})"

    def flipbook(self) -> dict[str, Any]:
        if self.count < math.prod(self.grid) and self.rows != range(1):  # it wraps within its row
            return {"grid": self.grid, "frame": {"expr": self._frame()}}
        book: dict[str, Any] = {"frames": self.count, "start_frame": self.start.written()}
        book |= (
            {"fps": self.frames}
            if isinstance(self.frames, float)
            else {"frame": self.frames.over_life()}
        )
        return {"grid": self.grid} | without_defaults(
            {"frames": math.prod(self.grid), "start_frame": 0}, book
        )

    def layer(self) -> dict[str, Any]:
        """Return the keys that show a particle's cell on a mesh."""
        (across, down), frame = self.grid, self._frame()
        corner = (
            f"vec2(mod({frame}, {across}) / {across}, 1 - (floor({frame} / {across}) + 1) / {down})"
        )
        return {"tiling": [1 / across, 1 / down], "offset": {"expr": corner}}


def _repeated(curve: Curve, cycles: float) -> Curve:
    if curve.is_constant or not 0 < cycles != 1:
        return curve
    cycles, times = min(cycles, _MOST_CYCLES), np.union1d(curve.times, [0, 1])
    count = math.ceil(cycles)
    at = (np.arange(count)[:, None] + times * (1 - JUMP * cycles)).ravel() / cycles
    return Curve.through(at, np.tile(curve.at(times), (count, 1)))


def _sprites(system: System, module: Fields) -> tuple[Picture | None, list[int], int]:
    references = [each["sprite"] for each in module.items("sprites")[:256]]
    found = [
        picture_of(each, system.project)
        for each in references
        if each.text("guid") and not models.is_built_in(each)
    ]
    if not (pictures := [each for each in found if each is not None]):
        return None, [1, 1], 1
    sheet, grid = image_io.as_flipbook([each.image for each in pictures])
    return replace(pictures[0], image=sheet), grid, len(pictures)


def _frames(system: System, module: Fields, count: int) -> Varying | float:
    if module.number("timeMode") == 2:
        return max(module.number("fps", 30) * system.pace, 0.0)
    if module.number("timeMode") == 1:
        system.approximate("its texture sheet plays over the life, and not by speed")
    frames, cycles = (
        module.curve("frameOverTime").clipped(0, 1 - 1e-4) * count,
        module.number("cycles", 1),
    )
    return Varying(_repeated(frames.low, cycles), _repeated(frames.high, cycles))


def sheet_of(system: System, picture: Picture | None) -> tuple[Picture | None, Sheet | None]:
    if (module := system.module("UV")) is None:
        return picture, None
    if module.number("mode") == 1:
        packed, grid, count = _sprites(system, module)
        picture = packed or picture
    else:
        grid = [int(min(max(module.number(f"tiles{axis}", 1), 1), 64)) for axis in "XY"]
        count = grid[0] * grid[1]
    if picture is None or grid == [1, 1]:
        return picture, None
    rows = range(1)
    if module.number("animationType") == 1 and module.number("mode") != 1:  # a single row
        index, count = int(module.number("rowIndex")) % grid[1], grid[0]
        rows = (
            range(grid[1])
            if module.number("rowMode", module.number("randomRow"))
            else range(index, index + 1)
        )
    start = (module.curve("startFrame") * count).held_at(0)
    return picture, Sheet(grid, count, rows, start, _frames(system, module, count))
