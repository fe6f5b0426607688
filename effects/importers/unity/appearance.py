"""The modules and the renderer that say how particles look."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from fxreel.effects.importers import image_io, tints
from fxreel.effects.importers.placement import euler_degrees, turn
from fxreel.effects.importers.sampled_curves import JUMP, Curve, Varying
from fxreel.effects.importers.unity import models
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.images import Picture, picture_of
from fxreel.effects.importers.unity.materials import Material, material_of
from fxreel.effects.importers.unity.shapes import unity_turn
from fxreel.effects.importers.unity.system import System

_BILLBOARD, _STRETCHED, _HORIZONTAL, _VERTICAL, _MESH, NOT_DRAWN = range(6)
_VIEW, _WORLD, _LOCAL, _FACING, _VELOCITY = range(5)
_CLOCKWISE = -math.degrees(1)  # Unity's radians to our degrees
_MOST_CYCLES = 32


def _formed(form: str, written: list[Any]) -> Any:
    return written[0] if all(each == written[0] for each in written) else {form: written}


def _speed_span(system: System, module: Fields) -> tuple[float, float]:
    low, high = module.vector("range", (0, 1)) * system.pace * system.unit
    return float(low), max(float(high - low), 1e-6)


class Appearance:
    def __init__(self, system: System, is_visible: bool, blends_linearly: bool) -> None:
        self._system, self._renderer, self._is_linear = system, system.renderer, blends_linearly
        self._mode = int(self._renderer.number("m_RenderMode")) if is_visible else NOT_DRAWN
        self._trails = system.module("Trail") if is_visible else None
        self._own, self._of_trails = [*self._renderer.items("m_Materials"), Fields({}), Fields({})][
            :2
        ]

    def _colors(self, material: Material) -> tuple[dict[str, Any], float]:
        """Return `color` at birth, over the life and by speed; and the intensity."""
        system, white, tint = (
            self._system,
            ("between", [Curve.constant([1] * 4)]),
            material.tint.copy(),
        )
        over_life, by_speed = system.module("Color"), system.module("ColorBySpeed")
        gradients = [system.main.gradient("startColor")]
        gradients += [
            each.gradient("gradient") if each else white for each in (over_life, by_speed)
        ]
        gradients = gradients if material.has_vertex_color else [white] * 3
        boost = max(tint[3], 1) if material.blend == "additive" else 1
        tint[3] /= boost
        gradients[0] = gradients[0][0], [each * tint for each in gradients[0][1]]
        spans: list[Any] = [
            (system.start, system.duration, system.loops),
            (),
            by_speed and _speed_span(system, by_speed),
        ]
        written, peak = {}, 1.0
        for key, (form, curves), span in zip(
            ("birth", "life", "speed"), gradients, spans, strict=True
        ):
            if material.blend == "opaque" and self._mode != _MESH:
                curves = [each * [1, 1, 1, 0] + [0, 0, 0, 1] for each in curves]
            curves, divisor = tints.within_one(curves)
            written[key] = _formed(form, [each.written(*span or ()) for each in curves])
            peak *= divisor
        return written, tints.intensity_of(peak, self._is_linear) * boost

    def _size(self, name: str, is_flat: bool) -> dict[str, Any]:
        """Return the keys of the size module of that name."""
        if (module := self._system.module(name)) is None:
            return {}
        span = _speed_span(self._system, module) if "range" in module else (0.0, 1.0)
        if not module.number("separateAxes"):
            return {"size": module.curve("curve", 1).clipped().written(*span)}
        if is_flat:
            return {"stretch": module.curve("curve", 1).beside(module.curve("y", 1)).written(*span)}
        self._system.warn("a mesh's size follows the curve of x along all axes")
        return {"size": module.curve("curve", 1).clipped().written(*span)}

    def _spin(self, axis: str = "curve") -> tuple[Any, Any]:
        """Return the spin, and what multiplies it over the life."""
        system, spin = self._system, Varying.of(0)
        if module := system.module("Rotation"):
            spin = module.curve(axis)
        if module := system.module("RotationBySpeed"):
            system.warn("its rotation by speed is taken at the start speed")
            low, high = module.vector("range", (0, 1))
            share = (abs(system.main.curve("startSpeed").mean) - low) / max(high - low, 1e-6)
            extra = module.curve(axis).held_at(share)
            spin = Varying(spin.low + extra.low, spin.high + extra.high)
        spin = self._either_way(spin * (_CLOCKWISE * system.pace))
        return (spin.written(), None) if spin.is_steady else (1, spin.written())

    def _either_way(self, value: Varying) -> Varying:
        share = self._system.main.number("randomizeRotationDirection")
        if not 0 < share < 1 or not value:
            return value * (-1 if share >= 1 else 1)
        self._system.warn("flip rotation is approximated by a range of both directions")
        widest = max(value.low, value.high, key=lambda curve: abs(curve.mean).item())
        return Varying(widest * -1, widest)

    def _sprites(self, module: Fields) -> tuple[Picture | None, list[int], int]:
        references = [each["sprite"] for each in module.items("sprites")[:256]]
        found = [
            picture_of(each, self._system.project)
            for each in references
            if each.text("guid") and not models.is_built_in(each)
        ]
        if not (pictures := [each for each in found if each is not None]):
            return None, [1, 1], 1
        sheet, grid = image_io.as_flipbook([each.image for each in pictures])
        return replace(pictures[0], image=sheet), grid, len(pictures)

    def _flipbook(self, picture: Picture | None) -> tuple[Picture | None, dict[str, Any] | None]:
        system, first = self._system, None
        if (module := system.module("UV")) is None:
            return picture, None
        if module.number("mode") == 1:
            sheet, grid, count = self._sprites(module)
            picture = sheet or picture
        else:
            grid = [int(min(max(module.number(f"tiles{axis}", 1), 1), 64)) for axis in "XY"]
            count = grid[0] * grid[1]
        book: dict[str, Any] = {
            "grid": grid,
            "frames": count if count < grid[0] * grid[1] else None,
        }
        if picture is None or grid == [1, 1]:
            return picture, None
        if module.number("animationType") == 1 and module.number("mode") != 1:  # a single row
            is_random, count = module.number("rowMode", module.number("randomRow")), grid[0]
            rows = range(grid[1]) if is_random else [int(module.number("rowIndex"))]
            first = _formed("choose", [row * count for row in rows])
        book["start_frame"] = (
            first or (module.curve("startFrame") * count).held_at(0).written() or None
        )
        if module.number("timeMode") == 2:
            book["fps"] = max(module.number("fps", 30) * system.pace, 0)
        else:
            if module.number("timeMode") == 1:
                system.warn("its texture sheet plays over the life, and not by speed")
            frames = module.curve("frameOverTime").clipped(0, 1 - 1e-4) * count
            cycles = module.number("cycles", 1)
            book["frame"] = Varying(
                _repeated(frames.low, cycles), _repeated(frames.high, cycles)
            ).over_life()
        return picture, {key: value for key, value in book.items() if value is not None}

    def _texture(self, material: Material, picture: Picture | None, turned: Any = None) -> str:
        """A stretched sprite or a trail has its texture's left at the head, and ours its top."""
        if picture is None:
            return material.stand_in
        image = image_io.opaque(picture.image) if material.blend == "opaque" else picture.image
        if turned:
            return self._system.assets.image(
                picture.name, image_io.turned_cells(image, turned), "_turned"
            )
        return self._system.assets.image(picture.name, image)

    def _start_size(self) -> tuple[Varying, np.ndarray]:
        """Return the size along x, and the ratios of all three sides to that."""
        main = self._system.main
        size, sides = main.curve("startSize", 1), np.ones(3)
        if main.number("size3D"):
            sides = np.array([main.curve(f"startSize{axis}", 1).mean for axis in ("", "Y", "Z")])
            size, sides = (size, sides / sides[0]) if sides[0] else (size, np.ones(3))
        return size.mapped(abs) * self._system.unit, sides

    def _facing(self) -> dict[str, Any]:
        system, alignment = self._system, self._renderer.number("m_RenderAlignment")
        if self._mode in (_HORIZONTAL, _VERTICAL):
            flat = {"facing": "fixed", "normal": [0, 1, 0]}
            return {"facing": "upright"} if self._mode == _VERTICAL else flat
        if alignment == _VELOCITY:
            system.warn("its sprites face the camera, and not along their velocity")
        if alignment not in (_WORLD, _LOCAL):
            return {}
        return {"facing": "fixed", "normal": self._turned(alignment)[:, 2].round(6) + 0.0}

    def _turned(self, alignment: float) -> np.ndarray:
        """Return the mean rotation at birth, but for the roll."""
        main, placement = self._system.main, self._system.component.placement
        angles = [
            main.curve(f"startRotation{axis}").mean * main.number("rotation3D") for axis in "XY"
        ]
        own = unity_turn(np.degrees([*angles, 0]))
        return placement.rotation @ own if alignment == _LOCAL else own

    def _sprite(self, material: Material) -> dict[str, Any]:
        system, renderer = self._system, self._renderer
        (picture, book), (size, sides) = self._flipbook(material.picture), self._start_size()
        is_stretched = self._mode == _STRETCHED
        look: dict[str, Any] = {
            "texture": self._texture(
                material, picture, is_stretched and (book["grid"] if book else (1, 1))
            ),
            "filter": "nearest" if picture and picture.is_nearest else None,
            "flipbook": book,
            "pivot": -renderer.vector("m_Pivot", (0, 0)) + 0.0,
        }
        emitter = {
            "over_life": self._size("Size", True),
            "by_speed": self._size("SizeBySpeed", True),
        }
        if renderer.vector("m_Flip", (0, 0)).any():
            system.warn("its renderer's flip is dropped")
        if is_stretched:
            length = renderer.number("m_LengthScale", 2) * sides[1]
            streak = abs(renderer.number("m_VelocityScale")) / system.pace
            look |= {
                "facing": "velocity",
                "streak": streak,
                "pivot": look["pivot"] * (1, 0) + (0, 0.5),
            }
            return emitter | {
                "size": system.over_duration(size),
                "stretch": [1, length],
                "material": look,
            }
        if self._mode in (_HORIZONTAL, _VERTICAL):
            size *= math.sqrt(0.5)  # there, Unity's size is the diagonal
        spin, emitter["over_life"]["spin"] = self._spin()
        angle = self._either_way(system.main.curve("startRotation") * _CLOCKWISE)
        return emitter | {
            "size": system.over_duration(size),
            "stretch": sides[:2],
            "angle": system.over_duration(angle),
            "spin": spin,
            "material": look | self._facing(),
        }

    def _mesh(self, material: Material) -> dict[str, Any]:
        system, main, renderer = self._system, self._system.main, self._renderer
        if (model := models.model_of(system, renderer["m_Mesh"])) is None:
            system.warn("its mesh cannot be read; a sphere stands in")
            model = {"shape": "sphere", "scale": np.ones(3)}
        if renderer["m_Mesh1"].file_id or system.module("UV"):
            system.warn("it draws its first mesh only, and that without a texture sheet")
        (size, sides), alignment = self._start_size(), renderer.number("m_RenderAlignment")
        axes = ("X", "Y", "") if main.number("rotation3D") else ("",)
        angles = [main.curve(f"startRotation{axis}").held_at(0) for axis in axes]
        rotation = self._turned(alignment) @ turn(z=angles[-1].mean * _CLOCKWISE)
        model["rotation"] = euler_degrees(rotation @ turn(y=180) if "file" in model else rotation)
        if any(angle.is_random for angle in angles):
            reach = [math.degrees(abs(a.high.mean - a.low.mean).item()) / 2 for a in angles]
            middle, reach = np.array(model["rotation"]), [0, 0, *reach][-3:]
            model["rotation"] = {"min": middle - reach, "max": middle + reach}
        is_by_axis = (system.module("Rotation") or Fields({})).number("separateAxes")
        spins = [self._spin(axis) for axis in (("x", "y", "curve") if is_by_axis else ("curve",))]
        spinning = [index for index, (spin, _) in enumerate(spins) if spin]
        tumble, over_life = spins[spinning[0]] if spinning else (0, None)
        if is_by_axis and len(spinning) == 1:
            model["tumble_axis"] = system.axis(spinning[0], alignment != _LOCAL)
        model |= {
            "scale": np.maximum(abs(model["scale"] * sides), 1e-6),
            "tumble": tumble,
            "forward": [0, 0, -1] if alignment == _VELOCITY else None,
            "texture": self._texture(material, material.picture) if material.picture else None,
            "blend": {"opaque": None, "additive": "additive"}.get(material.blend, "alpha"),
            "lit": material.blend == "opaque",
        }
        return {
            "size": system.over_duration(size),
            "over_life": self._size("Size", False) | {"spin": over_life},
            "by_speed": self._size("SizeBySpeed", False),
            "mesh": model,
        }

    def _trail(self, module: Fields, material: Material, is_alone: bool) -> dict[str, Any]:
        system = self._system
        if module.number("mode") or module.number("ratio", 1) < 1:
            system.warn("every particle draws a trail of its own")
        if not module.number("inheritParticleColor", 1):
            system.warn("its trails take the particles' colour")
        color = (
            module.gradient("colorOverTrail")[1][0]
            * module.gradient("colorOverLifetime")[1][0].mean
        )
        [color], peak = tints.within_one([color if is_alone else color * material.tint])
        width = module.curve("widthOverTrail", 1).clipped()
        if not module.number("sizeAffectsWidth", 1):
            width *= system.unit / max(self._start_size()[0].mean, 1e-6)
        return {
            "length": min(max(module.curve("lifetime", 1).mean * system.lifetime.mean, 0.01), 60),
            "width": ((width.low + width.high) * 0.5).written(),
            "color": color.written(),
            "alpha": 1,
            "texture": self._texture(material, material.picture, (1, 1)),
            "blend": "alpha" if material.blend == "opaque" else material.blend,
            "intensity": tints.intensity_of(peak, self._is_linear),
        }

    def keys(self, order: int) -> dict[str, Any]:
        system, is_drawn = self._system, self._mode < NOT_DRAWN
        of_trails = material_of(system, self._of_trails) if self._trails else Material()
        material = material_of(system, self._own) if is_drawn else of_trails
        mesh = self._renderer["m_Mesh"]
        if self._mode == _MESH and not (models.is_built_in(mesh) and mesh.file_id == models.QUAD):
            emitter, holder = self._mesh(material), "mesh"
        elif is_drawn:
            emitter, holder = self._sprite(material), "material"
            emitter["material"]["blend"] = "alpha" if material.blend == "opaque" else material.blend
        else:
            emitter, holder = {"size": system.over_duration(self._start_size()[0])}, "material"
            emitter |= {
                "over_life": self._size("Size", False),
                "by_speed": {},
                "material": {"visible": False},
            }
        colors, emitter[holder]["intensity"] = self._colors(material)
        emitter[holder]["order"], emitter["color"] = order, colors["birth"]
        emitter["over_life"]["color"], emitter["by_speed"]["color"] = (
            colors["life"],
            colors["speed"],
        )
        if self._trails:
            emitter["trail"] = self._trail(self._trails, of_trails, not is_drawn)
        return emitter


def _repeated(curve: Curve, cycles: float) -> Curve:
    if curve.is_constant or not 0 < cycles != 1:
        return curve
    cycles, times = min(cycles, _MOST_CYCLES), np.union1d(curve.times, [0, 1])
    count = math.ceil(cycles)
    at = (np.arange(count)[:, None] + times * (1 - JUMP * cycles)).ravel() / cycles
    return Curve.through(at, np.tile(curve.at(times), (count, 1)))
