"""How a Godot node's particles are drawn: by a canvas material, or as its draw pass's mesh."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fxreel.effects import limits
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers import image_io, meshes
from fxreel.effects.importers.godot import colors, motion, primitives
from fxreel.effects.importers.godot.images import Picture, picture_of
from fxreel.effects.importers.godot.parameters import Particles, curve_of
from fxreel.effects.importers.godot.project import Project, Resource, components
from fxreel.effects.importers.placement import Placement, cleaned, euler_degrees
from fxreel.effects.importers.sampled_curves import LINEAR, Curve, Varying
from fxreel.effects.importers.translation import expected
from fxreel.errors import InputError

_BLENDS = "alpha", "additive", "subtractive", "multiply", "premultiplied"
_SHADER_BLENDS = {"blend_add": 1, "blend_sub": 2, "blend_mul": 3, "blend_premul_alpha": 4}
_STAND_IN_PIXELS = 32
_STAND_INS = "ShaderMaterial", "Missing"
_NO_LOOK = re.compile(
    r"resource_|script|metadata/|__meta__|render_priority|light_mode|.*(cull|depth|shadow|fade|spec)"
    r"|diffuse_mode|flags_(do_not|disable|no_)|disable_|texture_repeat|.*point_size|rough|metal"
    r"|shader_param|shader$"
)


@dataclass
class Appearance:
    particles: Particles
    placement: Placement
    project: Project
    assets: image_io.Assets

    def _shader_material(self, material: Resource) -> Resource:
        """Return a plain material with a custom shader's blend mode and likeliest texture."""
        self.particles.warn("its custom shader is not run; a plain material stands in")
        shader = material.resource("shader") or Resource("Shader")
        code = str(shader.raw("code") or "")
        if shader.path is not None:
            with suppress(InputError):
                code = decode_text(read_bytes(shader.path, limits.FILE_BYTES), shader.path)
                self.project.document.files.append(shader.path)
        blend = next((mode for word, mode in _SHADER_BLENDS.items() if word in code), 0)
        plain = {"blend_mode": shader.number("modes/blend", blend), "transparency": 1}
        plain |= {"shading_mode": 0, "vertex_color_use_as_albedo": 1, "billboard_keep_scale": 1}
        plain |= {
            "billboard_mode": 3 * bool(re.search("MODELVIEW_MATRIX|Billboard", code + shader.type))
        }
        stand_in = Resource("ShaderMaterial", values={k: (v, None) for k, v in plain.items()})
        named = [key for key in material.values if re.search("albedo|main|base|diffuse", key, re.I)]
        for key in [*named, *(key for key in material.values if key.startswith("shader_param"))]:
            texture = material.resource(key)
            if texture and texture.path and not re.search("noise|normal|dissolve", key, re.I):
                stand_in.values["albedo_texture"] = material.values[key]
                break
        return stand_in

    def _plain(self, material: Resource | None) -> Resource:
        if material is not None and material.type == "ShaderMaterial":
            return self._shader_material(material)
        return material or Resource("Material", self.particles.node.version)

    def _blend(self, material: Resource) -> str:
        blend = _BLENDS[int(material.number("blend_mode", 0, "params_blend_mode")) % len(_BLENDS)]
        if blend == "subtractive":
            self.particles.warn("subtractive blending is approximated by alpha blending")
        return "alpha" if blend == "subtractive" else blend

    def _flipbook(self, material: Resource, is_on: bool) -> dict[str, Any] | None:
        particles, loops = self.particles, material.flag("particles_anim_loop")
        grid = [
            int(min(max(material.number(f"particles_anim_{n}_frames", 1), 1), 64)) for n in "hv"
        ]
        count, speed, offset = (
            grid[0] * grid[1],
            *map(particles.parameter, ("anim_speed", "anim_offset")),
        )
        if count == 1 or not is_on:
            return None
        start = (offset * count).held_at(0).written()
        book = {"grid": grid, "frame": (speed * LINEAR * count).over_life(), "loop": loops}
        return book | ({"start_frame": start} if start else {})

    def _sizes(self, is_scaled: bool) -> tuple[Varying, dict[str, Any], dict[str, Any]]:
        """Return the scale at birth, and the keys of `over_life` and `by_speed`."""
        particles, by_speed = self.particles, {}
        scale, curve = particles.scale
        if not is_scaled:
            return Varying.of(1), {}, {}
        if by_velocity := particles.curve("scale_over_velocity_curve"):
            speeds = particles.span("scale_over_velocity")
            span = max(speeds.high.mean.item() - speeds.low.mean.item(), 1e-3) * particles.pace
            by_speed["size"] = by_velocity.mapped(lambda each: abs(each[:, :1])).written(0, span)
        if curve is not None and curve.values.shape[1] > 1:
            return (
                scale.mapped(abs),
                {"stretch": curve.mapped(lambda v: v[:, :2]).written()},
                by_speed,
            )
        return (
            scale.mapped(abs),
            {"size": curve and curve.mapped(lambda v: v.clip(0)).written()},
            by_speed,
        )

    def _roll(self, sign: float, turned: float = 0.0) -> tuple[dict[str, Any], dict[str, Any]]:
        """Godot multiplies the age by the angular velocity of the moment."""
        particles = self.particles
        angle = (particles.parameter("angle") * sign).mapped(lambda each: each + turned)
        spin = particles.parameter("angular_velocity") * (sign * particles.pace)
        if angle.is_steady and spin.is_steady:
            return {"angle": angle.written(), "spin": spin.written()}, {}
        swept = spin * LINEAR * particles.lifetime
        if angle.is_steady:
            return {"angle": angle.written()}, {"angle": swept.written()}
        return {}, {"angle": Varying(angle.low + swept.low, angle.high + swept.high).written()}

    def _sprite(
        self, material: Resource, picture: Picture | None, is_white: bool, has_frames: bool
    ) -> dict[str, Any]:
        book = self._flipbook(material, has_frames)
        texture = "square" if is_white else "soft_disc"
        if picture is not None:
            texture = self.assets.image(picture.name, picture.image)
        return {"texture": texture, "flipbook": picture and book, "blend": self._blend(material)}

    def _name_the_unread(self, material: Resource) -> None:
        if material.type not in _STAND_INS and (unread := material.unread(_NO_LOOK)):
            self.particles.warn(f"of its material, these are dropped: {', '.join(unread)}")

    def _is_nearest(self, picture: Picture | None) -> bool:
        modes = (node.number("texture_filter") for node in self.particles.node.lineage())
        default = self.project.settings.get("textures/canvas_textures/default_texture_filter", 1)
        mode = next(filter(None, modes), 2 if default in (1, 2) else 1)
        return picture is not None and (picture.is_nearest or mode in (1, 3, 5))

    def on_canvas(self) -> dict[str, Any]:
        particles, node, placement = self.particles, self.particles.node, self.placement
        owner = next(
            (each for each in node.lineage() if not each.flag("use_parent_material")), node
        )
        material, texture = self._plain(owner.resource("material")), node.resource("texture")
        picture = picture_of(texture, particles, self.project) if texture else None
        look = self._sprite(
            material, picture, texture is None, material.flag("particles_animation")
        )
        grid = look["flipbook"]["grid"] if look["flipbook"] else 1
        side = 1 if texture is None else _STAND_IN_PIXELS
        width, height = np.divide(picture.size if picture else (side, side), grid)
        if particles.is_local:
            width, height = (width, height) * placement.scale[:2]
        scale, over_life, by_speed = self._sizes(True)
        turned = euler_degrees(placement.rotation)[2] * particles.is_local
        roll, rolling = self._roll(np.sign(width), turned)
        if particles.flag("align_y"):  # Godot's y is the texture's bottom
            look["facing"], roll, rolling = "velocity", {"angle": 180}, {}
        color, ramp, look["intensity"] = colors.colors(particles, colors.modulation(particles))
        look["filter"] = "nearest" if self._is_nearest(picture) else None
        self._name_the_unread(material)
        emitter = {
            "size": (scale * abs(width)).written(),
            "stretch": [np.sign(width), height / abs(width)],
            "color": color,
            **roll,
            "over_life": over_life | rolling | {"color": ramp},
            "by_speed": by_speed,
            "material": look,
        }
        return emitter | self._ribbon_behind(look)

    def _ribbon_behind(self, look: dict[str, Any]) -> dict[str, Any]:
        if not motion.trail_seconds(self.particles):
            return {}
        self.particles.warn("its trail is approximated by a ribbon behind the sprite")
        width = self.particles.curve("trail_size_modifier") or Curve.constant(1)
        is_chain = self.particles.trail_divisor > 1  # of whole sprites, and not of one stretched
        return {"trail": self._trail(look, width) | ({"texture": None} if is_chain else {})}

    def _trail(self, look: dict[str, Any], width: Curve) -> dict[str, Any]:
        return {
            "length": motion.trail_seconds(self.particles),
            "width": width.mapped(abs).written(),
            "alpha": 1,
            "texture": None if look["flipbook"] else look["texture"],
        }

    def _albedo(self, material: Resource) -> tuple[Picture | None, Any, Any, float]:
        """Return the texture, `color`, `over_life.color` and the intensity."""
        particles, texture = self.particles, material.resource("albedo_texture")
        tint = material.vector("albedo_color", (1.0,) * 4)
        energy = material.number("emission_energy_multiplier", 1, "emission_energy")
        emission = material.vector("emission", (0, 0, 0)) * max(energy, 0) ** (1 / 2.2)
        if material.flag("emission_enabled") and emission.any():
            particles.warn("its material's emission is approximated by a brighter colour")
            tint[:3] = np.maximum(emission, tint[:3] * 0.3)
        is_used = material.flag("vertex_color_use_as_albedo")
        is_linear = not material.flag("vertex_color_is_srgb")
        picture = picture_of(texture, particles, self.project) if texture else None
        return picture, *colors.colors(particles, tint, is_used, is_linear)

    def _facing(self, mesh: Resource, mode: int) -> dict[str, Any]:
        particles, align = self.particles, self.particles.node.number("transform_align")
        if mode not in (1, 3) and (particles.flag("align_y") or align in (2, 3)):
            return {"facing": "velocity"}
        if mode or align == 1 or mesh.type == "PointMesh":
            return {"facing": "upright" if mode == 2 else None}
        axis = int(mesh.number("orientation", 1 if mesh.type == "PlaneMesh" else 2))
        return {"facing": "fixed", "normal": self.placement.turned(np.eye(3)[axis])}

    def _quad(self, mesh: Resource, material: Resource, is_opaque: bool) -> dict[str, Any]:
        particles, node = self.particles, self.particles.node
        picture, color, ramp, intensity = self._albedo(material)
        mode = int(material.number("billboard_mode", 0, "params_billboard_mode"))
        keeps_scale = material.flag("billboard_keep_scale", "params_billboard_keep_scale")
        is_scaled = not mode or keeps_scale or (mode == 3 and material.version < 4)
        scale, over_life, by_speed = self._sizes(is_scaled)
        if picture is not None and is_opaque:
            picture = replace(picture, image=image_io.opaque(picture.image))
        is_white = not material.resource("albedo_texture") and material.type not in _STAND_INS
        look = self._sprite(material, picture, is_white, mode == 3)
        look["intensity"] = intensity
        look["filter"] = (
            "nearest" if picture and material.number("texture_filter", 3) % 2 == 0 else None
        )
        roll, rolling = self._roll(-1)
        emitter = {"color": color, "by_speed": by_speed, "material": look}
        unit = motion.size_factor(particles, self.placement) if is_scaled else 1.0
        if "Trail" in mesh.type and node.flag("trail_enabled"):
            is_tube = mesh.type == "TubeTrailMesh"
            width = 2 * mesh.number("radius", 0.5) if is_tube else mesh.number("size", 1)
            look["visible"] = False
            return emitter | {
                "size": (scale * abs(width * unit)).written(),
                "over_life": {"size": over_life.get("size"), "color": ramp},
                "trail": self._trail(look, curve_of(mesh.resource("curve")) or Curve.constant(1)),
            }
        look |= self._facing(mesh, mode)
        width, height = primitives.flat_size(mesh) * unit
        if mesh.type == "PointMesh":
            pixels = max(material.number("point_size", 1, "params_point_size"), 1)
            look["pixel_size"] = {"min": pixels, "max": pixels}
        offset = mesh.vector("center_offset", (0, 0, 0))[:2] * unit
        look["pivot"] = [*cleaned(-offset / (width, height))] if offset.any() else None
        turns = mode == 3 or (not mode and particles.is_flat and look["facing"] != "velocity")
        return (
            emitter
            | (roll if turns else {})
            | (self._ribbon_behind(look) if particles.trail_divisor > 1 else {})
            | {
                "size": (scale * abs(width)).written(),
                "stretch": [1, height / width],
                "over_life": over_life | (rolling if turns else {}) | {"color": ramp},
            }
        )

    def _model(self, mesh: Resource) -> dict[str, Any]:
        if mesh.path is not None and (
            model := meshes.packed_model(mesh.path, self.project.document)
        ):
            return {"file": self.assets.file(mesh.path.name, ".fxm", model), "scale": np.ones(3)}
        if (solid := primitives.solid(mesh)) is None:
            self.particles.warn(f"its {mesh.type} is not read; a sphere stands in")
            surfaces = mesh.raw("_surfaces") or [mesh.raw("surfaces/0") or {}]
            box = expected(expected(surfaces, list, "_surfaces")[0], dict, "_surfaces").get("aabb")
            solid = "sphere", components(box, "aabb")[3:] if box else [0.25] * 3
        return {"shape": solid[0], "scale": np.array(solid[1], float)}

    def _solid_mesh(self, mesh: Resource, material: Resource, is_opaque: bool) -> dict[str, Any]:
        particles, model = self.particles, self._model(mesh)
        picture, color, ramp, intensity = self._albedo(material)
        scale, over_life, by_speed = self._sizes(True)
        if motion.trail_seconds(particles):
            particles.warn("a mesh's trail is dropped")
        if over_life.pop("stretch", None):
            particles.warn("a mesh's scale curves for each axis are dropped")
        model["scale"] = np.maximum(abs(model["scale"]), 1e-6)
        is_shaded = material.number("shading_mode", 1) and not material.flag("flags_unshaded")
        blend = "additive" if self._blend(material) == "additive" else "alpha"
        model |= {
            "texture": picture and self.assets.image(picture.name, picture.image),
            "blend": None if is_opaque else blend,
            "lit": bool(is_shaded and not material.flag("emission_enabled")),
            "intensity": intensity,
        }
        angle, spin = map(particles.parameter, ("angle", "angular_velocity"))
        if particles.flag("align_y") or particles.node.number("transform_align") in (2, 3):
            model["forward"] = [0, 1, 0]
        elif particles.flag("rotate_y") or particles.is_flat:
            axis = np.array([0, 0, -1] if particles.is_flat else [0, 1, 0])
            model["rotation"] = (angle.held_at(0) * axis).written()
            if spin:
                model |= {
                    "tumble": (spin * particles.pace).held_at(0.5).written(),
                    "tumble_axis": axis,
                }
        else:
            model["rotation"] = euler_degrees(self.placement.rotation)
        return {
            "size": (scale * motion.size_factor(particles, self.placement)).written(),
            "color": color,
            "over_life": over_life | {"color": ramp},
            "by_speed": by_speed,
            "mesh": model,
        }

    def in_space(self) -> dict[str, Any]:
        particles, node = self.particles, self.particles.node
        if (mesh := node.resource("mesh", "draw_pass_1")) is None or mesh.type == "Missing":
            particles.warn("has no mesh to draw; a small quad stands in")
            mesh = Resource("PointMesh")
        own = node.resource("material_override") or mesh.resource("material")
        material = self._plain(own)
        is_clear = material.flag("transparency", "flags_transparent", "params_use_alpha_scissor")
        is_clear |= material.flag("proximity_fade_enabled", "proximity_fade_enable")
        is_opaque = not is_clear and self._blend(material) == "alpha"
        is_shaded = material.number("shading_mode", 1) and not material.flag("flags_unshaded")
        if mesh.type in primitives.FLAT or (
            mesh.type == "TubeTrailMesh" and node.flag("trail_enabled")
        ):
            emitter = self._quad(mesh, material, is_opaque)
            if is_shaded and own is not None:
                particles.warn("its shaded material is drawn without lights")
        else:
            emitter = self._solid_mesh(mesh, material, is_opaque)
        material.flag("use_particle_trails")
        self._name_the_unread(material)
        return emitter
