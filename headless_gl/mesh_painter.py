"""Draws one model, instanced, with mesh.vert and mesh.frag."""

import math
from collections.abc import Iterable
from typing import Any

import moderngl
import numpy as np

from fxreel.core.exact import dot, length, normalize
from fxreel.effects.models import poses
from fxreel.effects.models.model import Model, Part, face_normals
from fxreel.effects.schema.mesh import Surface
from fxreel.effects.schema.values import evaluate
from fxreel.headless_gl.actors import Actor
from fxreel.headless_gl.context import Resources, program, vertex_array
from fxreel.headless_gl.images import SOLID, Palette, Source, to_linear
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.sorting import back_to_front
from fxreel.headless_gl.sprites import Attribute, pack
from fxreel.headless_gl.view import View


def _wire_coordinates(model: Model) -> Attribute:
    """Return barycentric coordinates, raised along edges that only split a flat quad."""
    vertices, triangles = model.rest_vertices, model.triangles
    ends = np.sort([np.roll(triangles, 1, axis=0), np.roll(triangles, 2, axis=0)], axis=0)
    spans = length(vertices[:, ends[0]] - vertices[:, ends[1]])  # of the edge opposite each corner
    faces, longest = np.arange(triangles.shape[1]), spans.argmax(axis=0)
    names = ends[0, longest, faces].astype(np.int64) * vertices.shape[1] + ends[1, longest, faces]
    order, normals = np.argsort(names, kind="stable"), normalize(face_normals(vertices, triangles))
    first, second = order[:-1], order[1:]
    split = (names[first] == names[second]) & (dot(normals[:, first], normals[:, second]) > 0.999)
    inside = np.tile(np.eye(3, dtype=np.float32), (len(faces), 1, 1))
    for face in (first[split], second[split]):
        inside[face, :, longest[face]] = 1
    return inside.reshape(-1, 3)


class MeshPainter:
    def __init__(self, resources: Resources, surface: Surface, linear: bool) -> None:
        self._context, self._surface, model = resources.context, surface, surface.model
        looks = model.corner_looks
        arrays = {"uv": pack(*looks[3:5]), "color": pack(*looks[5:])}
        arrays |= {"position": pack(*model.vertices[:, model.corners]), "normal": pack(*looks[:3])}
        if surface.wireframe:
            arrays["inside"] = _wire_coordinates(model)
        self._buffers = {
            name: (resources.own(self._context.buffer(array)), f"{array.shape[1]}f")
            for name, array in arrays.items()
        }
        self._posed_as: Actor | None = None
        self._parts = [self._prepared(resources, part) for part in model.parts]
        switches = {"LINEAR": linear, "RIM": surface.rim, "WIREFRAME": surface.wireframe}
        self._features = {name for name, on in switches.items() if on}
        self._features |= {"OPAQUE"} if surface.blend == "opaque" else set()
        self._features |= {f"LAYER_{index}" for index in range(len(surface.layers))}

    def _prepared(self, resources: Resources, part: Part) -> tuple[Part, Palette, set[str], Any]:
        surface = self._surface
        own = surface.model.textures[part.image] if part.image >= 0 else None
        base = None if surface.layers else surface.texture or own
        if base is own and not part.cutoff and surface.blend == "opaque":
            meaning = "solid"  # a model's opaque material may keep anything in its alpha
        else:
            meaning = "straight"
        paints = (
            [Source(base, meaning)] if base else [Source(each.texture) for each in surface.layers]
        )
        masks = [Source(surface.mask, "mask")] if surface.mask else []
        palette = Palette(resources, paints + masks, linear=True)
        cutoff = part.cutoff or (0.5 if masks else 0.0)
        switches = {"TEXTURE": base, "MASK": masks, "CUT_OUT": cutoff and surface.blend == "opaque"}
        gain = math.prod(layer.gain for layer in surface.layers)
        uniforms = {
            "color": part.color,
            "emissive": part.emissive,
            "cutoff": cutoff,
            "finish": (
                part.metallic if surface.metallic is None else surface.metallic,
                part.roughness if surface.roughness is None else surface.roughness,
            ),
            "sources": (*map(palette.number, paints), *[SOLID] * 4)[:4],
            "mask_gain": (palette.number(masks[0]) if masks else SOLID, gain),
            "covers": float(surface.blend != "additive"),
        }
        return part, palette, palette.features | {n for n, on in switches.items() if on}, uniforms

    def _pose(self, actor: Actor) -> None:
        if actor.skin is not None and actor is not self._posed_as:
            model, self._posed_as = self._surface.model, actor
            normals = model.corner_looks[:3].astype(np.float64)
            normals = normalize(poses.turn_normals(actor.skin[..., model.corners], normals))
            self._buffers["position"][0].write(pack(*actor.vertices[:, model.corners]))
            self._buffers["normal"][0].write(pack(*normals))

    def _instances(self, actor: Actor, view: View) -> dict[str, Attribute]:
        origins, axes = view.points(actor.origins), view.directions(actor.axes)
        arrays = {"origin": pack(*origins), "tint": pack(*actor.tints)}
        arrays |= {f"{name}_axis": pack(*axes[:, index]) for index, name in enumerate("xyz")}
        layers = actor.layers + actor.layers[:1] * 3
        for first in (0, 2) if layers else ():
            for name, (one, two) in zip(
                ("tilings", "offsets"), zip(*layers[first : first + 2], strict=True), strict=True
            ):
                arrays[f"{name}_{first}{first + 1}"] = pack(*one, *two)
        if self._surface.blend == "alpha":
            order = back_to_front(origins[2])
            arrays = {name: a[order] if len(a) > 1 else a for name, a in arrays.items()}
        return arrays

    def _look_at(self, time: float) -> dict[str, Any]:
        surface = self._surface
        tiling, offset = (evaluate(value, time)[:, 0] for value in (surface.tiling, surface.offset))
        uniforms = {
            "placing": (*tiling, *offset),
            "intensity": evaluate(surface.intensity, time).item(),
        }
        if (rim := surface.rim) is not None:
            color = np.clip(evaluate(rim.color, time)[:, 0], 0, 1)
            light = to_linear(color[:3]) * color[3] * evaluate(rim.intensity, time).item()
            uniforms |= {"rim_light": tuple(light), "rim": (rim.power, rim.fade)}
        return uniforms

    def draw(
        self, actor: Actor, shot: Shot, features: Iterable[str], sides: Iterable[int] = (0,)
    ) -> None:
        """Draw into the framebuffer in use. `sides` are mesh.frag's, in order."""
        self._pose(actor)
        uniforms = shot.uniforms() | self._look_at(shot.snapshot.time)
        uniforms["wire_width"] = max(self._surface.wireframe * shot.view.zoom / 2, 0.5)  # halved
        with Resources(self._context) as scratch:
            buffers = self._buffers | {
                name: (scratch.own(self._context.buffer(a)), f"{a.shape[1]}f/{'ri'[len(a) > 1]}")
                for name, a in self._instances(actor, shot.view).items()
            }
            for side in sides:
                for part, palette, own_features, own in self._parts:
                    needed = self._features | own_features | set(features)
                    settings = uniforms | own | palette.bind() | {"side": side}
                    compiled = program(("mesh.vert", "mesh.frag"), needed, **settings)
                    triangles = scratch.own(vertex_array(compiled, buffers))
                    count, first = 3 * part.count, 3 * part.first
                    triangles.render(moderngl.TRIANGLES, count, first, actor.origins.shape[1])
