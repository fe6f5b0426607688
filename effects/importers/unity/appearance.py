"""The modules and the renderer that say how particles look."""

import math
from typing import Any

import numpy as np

from fxreel.effects.importers import image_io, tints
from fxreel.effects.importers.placement import euler_degrees, turn
from fxreel.effects.importers.sampled_curves import Curve, Varying
from fxreel.effects.importers.unity import models
from fxreel.effects.importers.unity.fields import Fields
from fxreel.effects.importers.unity.images import Picture
from fxreel.effects.importers.unity.materials import Material, material_of
from fxreel.effects.importers.unity.shapes import unity_turn
from fxreel.effects.importers.unity.sheets import sheet_of
from fxreel.effects.importers.unity.system import System

_BILLBOARD, _STRETCHED, _HORIZONTAL, _VERTICAL, _MESH, NOT_DRAWN = range(6)
_VIEW, _WORLD, _LOCAL, _FACING, _VELOCITY = range(5)
_CLOCKWISE = -math.degrees(1)  # Unity's radians to our degrees


def _formed(form: str, written: list[Any]) -> Any:
    return written[0] if all(each == written[0] for each in written) else {form: written}


def _speed_span(system: System, module: Fields) -> tuple[float, float]:
    low, high = module.vector("range", (0, 1)) * system.pace * system.unit
    return float(low), max(float(high - low), 1e-6)


class Appearance:
    def __init__(self, system: System, is_visible: bool) -> None:
        self._system, self._renderer = system, system.renderer
        self._is_linear = system.project.blends_linearly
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
            if material.blend == "opaque" and not self._is_mesh:
                curves = [each * [1, 1, 1, 0] + [0, 0, 0, 1] for each in curves]
            curves, divisor = tints.within_one(curves)
            written[key] = _formed(form, [each.written(*span or ()) for each in curves])
            peak *= divisor
        return written, tints.intensity_of(peak, self._is_linear) * boost * material.intensity

    def _size(self, name: str, is_flat: bool) -> dict[str, Any]:
        """Return the keys of the size module of that name."""
        if (module := self._system.module(name)) is None:
            return {}
        span = _speed_span(self._system, module) if "range" in module else (0.0, 1.0)
        if not module.number("separateAxes"):
            return {"size": module.curve("curve", 1).clipped().written(*span)}
        sides = module.curve("curve", 1).beside(module.curve("y", 1))
        if is_flat:
            return {"stretch": sides.written(*span)}
        if "range" not in module:
            return {"stretch": sides.beside(module.curve("z", 1)).over_life()}
        self._system.warn("a mesh's size by speed follows the curve of x along all axes")
        return {"size": module.curve("curve", 1).clipped().written(*span)}

    def _spin(self, axis: str = "curve") -> tuple[Any, Any]:
        """Return the spin, and what multiplies it over the life."""
        system, spin = self._system, Varying.of(0)
        if module := system.module("Rotation"):
            spin = module.curve(axis)
        if module := system.module("RotationBySpeed"):
            system.approximate("its rotation by speed is taken at the start speed")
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
        return size.mapped(abs) * self._system.unit, sides * self._system.proportions

    def _facing(self) -> dict[str, Any]:
        system, alignment = self._system, self._renderer.number("m_RenderAlignment")
        if self._mode in (_HORIZONTAL, _VERTICAL):
            flat = {"facing": "fixed", "normal": [0, 1, 0]}
            return {"facing": "upright"} if self._mode == _VERTICAL else flat
        if alignment == _VELOCITY:
            system.approximate("its sprites face the camera, and not along their velocity")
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
        (picture, sheet), (size, sides) = sheet_of(system, material.picture), self._start_size()
        book = sheet and sheet.flipbook()
        is_stretched = self._mode == _STRETCHED
        look: dict[str, Any] = {
            "texture": self._texture(
                material, picture, is_stretched and (sheet.grid if sheet else (1, 1))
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
            system.drop("its renderer's flip is dropped")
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

    @property
    def _is_mesh(self) -> bool:
        mesh = self._renderer["m_Mesh"]
        return self._mode == _MESH and not (
            models.is_built_in(mesh) and mesh.file_id == models.QUAD
        )

    def _tumbles(self) -> bool:
        """Tell whether its quads turn out of their plane, which a sprite cannot."""
        main, turning = self._system.main, self._system.module("Rotation") or Fields({})
        tilts = [main.curve(f"startRotation{axis}") for axis in "XY" if main.number("rotation3D")]
        if self._renderer.number("m_RenderAlignment") in (_WORLD, _LOCAL):  # `normal` does the rest
            tilts = [tilt for tilt in tilts if tilt.is_random]
        tilts += [turning.curve(axis) for axis in "xy" if turning.number("separateAxes")]
        return self._mode in (_BILLBOARD, _MESH) and any(tilts)

    def _mesh(self, material: Material) -> dict[str, Any]:
        system, main, renderer = self._system, self._system.main, self._renderer
        model = (
            models.model_of(system, renderer["m_Mesh"]) if self._is_mesh else models.quad(system)
        )
        if model is None:
            system.drop("its mesh cannot be read; a sphere stands in")
            model = {"shape": "sphere", "scale": np.ones(3)}
        if self._is_mesh and renderer["m_Mesh1"].file_id:
            system.drop("it draws its first mesh only")
        picture, sheet = sheet_of(system, material.picture)
        texture = self._texture(material, picture) if picture or not self._is_mesh else None
        sizes = self._size("Size", False)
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
        elif not (is_by_axis or self._is_mesh):
            model["tumble_axis"] = [0, 0, 1] if tumble else None
        model |= {
            "scale": np.maximum(abs(model["scale"] * sides), 1e-6),
            "tumble": tumble,
            "forward": [0, 0, -1] if alignment == _VELOCITY else None,
            "facing": "camera" if not self._is_mesh and alignment in (_VIEW, _FACING) else None,
            "stretch": sizes.pop("stretch", None),
            **(
                {"layers": [{"texture": texture, **sheet.layer()}]}
                if sheet
                else {"texture": texture}
            ),
            "blend": {"opaque": None, "additive": "additive"}.get(material.blend, "alpha"),
            "lit": material.blend == "opaque" and self._is_mesh,
        }
        return {
            "size": system.over_duration(size),
            "over_life": sizes | {"spin": over_life},
            "by_speed": self._size("SizeBySpeed", False),
            "mesh": model,
        }

    def _trail(self, module: Fields, material: Material, is_alone: bool) -> dict[str, Any]:
        system = self._system
        if module.number("mode") or module.number("ratio", 1) < 1:
            system.approximate("every particle draws a trail of its own")
        if not module.number("inheritParticleColor", 1):
            system.approximate("its trails take the particles' colour")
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
            "intensity": tints.intensity_of(peak, self._is_linear)
            * (1 if is_alone else material.intensity),
        }

    def keys(self, order: int) -> dict[str, Any]:
        system, is_drawn = self._system, self._mode < NOT_DRAWN
        of_trails = material_of(system, self._of_trails) if self._trails else Material()
        material = material_of(system, self._own) if is_drawn else of_trails
        if self._is_mesh or (self._tumbles() and material.blend in ("opaque", "alpha", "additive")):
            emitter, holder = self._mesh(material), "mesh"
        elif is_drawn:
            emitter, holder = self._sprite(material), "material"
            emitter["material"]["blend"] = "alpha" if material.blend == "opaque" else material.blend
        else:
            emitter, holder = {"size": system.over_duration(self._start_size()[0])}, "material"
            emitter |= {
                "over_life": {"size": self._size("Size", False).get("size")},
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
