"""A scene's particle nodes as emitters."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from fxreel.effects import limits
from fxreel.effects.importers.godot.files.project import Project
from fxreel.effects.importers.godot.files.scene_tree import Node
from fxreel.effects.importers.godot.particles import (
    draw_passes,
    emission,
    forces,
    process_shader,
    sprites,
)
from fxreel.effects.importers.godot.particles.birth import birth
from fxreel.effects.importers.godot.particles.parameters import NODE_TYPES, Particles
from fxreel.effects.importers.translation import refusing_malformed, tidied, unused_name

_EVENTS = {2: ("death", "end"), 3: ("collision", "collision"), 4: ("birth", "start")}
# What bears neither on the motion nor on the look, or only where something that was read says so.
_NO_MATTER = re.compile(
    r"resource_|script|metadata/|__meta__|editor_|unique_name|visibility_|.*cull_|.*_shadow|gi_|layers"
    r"|fixed_fps|fract_delta|interpolate|process_|pause_mode|physics_interp|light_mask|seed|use_fixed"
    r"|emission_|collision_|sub_emitter|turbulence_|trail_|draw_pass|draw_skin"
    r"|(particle_)?flag_|flatness|scale_curve_|scale_over_|directional_|texture_repeat|velocity_pivot"
    r"|attractor_|render_priority|show_behind|z_as_relative|y_sort|emitting|one_shot|preprocess"
    r"|explosiveness|direction|spread|initial_velocity|inherit_velocity|position|rotation|scale$|transform"
    r"|instance_shader|anim_|angle|angular_|custom_aabb|sorting_|lod_"
)


def _size_over_time(particles: Particles) -> str | None:
    """Return an expression for how its node hides or, in its own space, scales its particles."""
    factors = [particles.visibility()]
    if particles.is_local:
        scale, axes = particles.path.scale, 2 if particles.node.is_2d else 3
        unit = scale.mapped(
            lambda each: abs(each[:, :axes]).prod(axis=1, keepdims=True) ** (1 / axes)
        )
        factors.append(unit.mapped(lambda each: each / np.max(each)))
    return " * ".join(each.expression() for each in factors if each.varies) or None


def _over_time(particles: Particles, look: dict[str, Any]) -> dict[str, Any]:
    if (factor := _size_over_time(particles)) is None:
        return look
    if look["by_speed"].get("size") is not None and (by_speed := particles.scale_by_speed):
        factor += f" * max({by_speed[0].expression(f'speed / {by_speed[1]:.6g}')}, 0)"
    return look | {"by_speed": look["by_speed"] | {"size": {"expr": factor}}}


class Emitters:
    def __init__(self, project: Project, orders: Mapping[Node, int], every: list[Node]) -> None:
        """`orders` has the nodes that are drawn."""
        self._project, self._orders = project, orders
        self._around = [
            node for node in every if node.type in (*forces.COLLIDERS, *forces.ATTRACTORS)
        ]
        self.found: dict[str, Any] = {}
        self.seconds = 0.0  # in which they show all that they do
        self.end = 0.0  # when the last has died
        nodes = [Particles(node, project) for node in orders if node.type in NODE_TYPES]
        children = {self._child_of(particles) for particles in nodes}
        for particles in [each for each in nodes if each.node not in children] or nodes[:1]:
            with refusing_malformed(project.document, particles.node.line, particles.node.name):
                self._add_root(particles)

    def _child_of(self, particles: Particles) -> Node | None:
        path = particles.node.node_path("sub_emitter")
        child = particles.node.find(path) if path else None
        return child if child and child in self._orders and child.type in NODE_TYPES else None

    def _add_root(self, particles: Particles) -> None:
        if not (spans := emission.emitting_spans(particles)[0]):
            particles.warn("does not emit in this animation")
            return
        self._add(
            particles, emission.emission(particles), [], spans[0][0], emission.last_birth(particles)
        )

    def _motion(self, particles: Particles, is_child: bool) -> dict[str, Any]:
        space = {"space": "local" if particles.is_local and not is_child else None}
        if particles.process_shader is not None:
            return process_shader.at_rest(particles) | space
        motion = birth(particles, is_child) | space | forces.forces(particles, self._around)
        return motion | {"colliders": forces.colliders(particles, self._around)}

    def _add(
        self,
        particles: Particles,
        emit: dict[str, Any],
        chain: list[Node],
        first: float,
        last: float,
    ) -> None:
        """`first` and `last` are the times of its births."""
        node, life = particles.node, particles.lifetime
        if len(self.found) >= limits.IMPORTED_EMITTERS:
            particles.drop(f"is past the limit of {limits.IMPORTED_EMITTERS} emitters, and dropped")
            return
        motion = {"emit": emit, "lifetime": emission.lifetime(particles)} | self._motion(
            particles, bool(chain)
        )
        motion |= {"speed": 0, "inherit_velocity": 1} if emit.pop("keeps_velocity", False) else {}
        looks = [sprites.on_canvas(particles)] if node.is_2d else draw_passes.looks(particles)
        if node.is_2d:
            looks[0]["material"]["order"] = self._orders[node]
        if looks[1:]:
            particles.approximate("each surface that draws it has particles of its own")
        name = unused_name(node.name, self.found)
        for look in looks:
            self.found[unused_name(node.name, self.found)] = tidied(
                motion | _over_time(particles, look)
            )
        self.seconds = max(
            self.seconds, first + life + min(life, 3), last + life if last < math.inf else 0
        )
        self.end = max(self.end, last + life)
        for holder in dict.fromkeys([node, particles.process]):
            particles.name_the_unread(holder, _NO_MATTER, "")
        for child, child_emit in self._sub_emitter(particles, name, [*chain, node]):
            self._add(child, child_emit, [*chain, node], first + life, last + life)

    def _sub_emitter(
        self, particles: Particles, name: str, chain: list[Node]
    ) -> Iterator[tuple[Particles, dict[str, Any]]]:
        process, node = particles.process, self._child_of(particles)
        mode = int(process.number("sub_emitter_mode"))
        if node is None or node in chain or not mode:
            return
        child = Particles(node, self._project)
        emit = {"from": name, "max_alive": emission.amount(child)}
        emit |= {"keeps_velocity": process.flag("sub_emitter_keep_velocity")}
        if mode not in _EVENTS:
            yield (
                child,
                emit | {"rate": process.number("sub_emitter_frequency", 4) * particles.pace},
            )
        elif _EVENTS[mode][0] != "collision" or "colliders" in self.found[name]:
            count = int(process.number(f"sub_emitter_amount_at_{_EVENTS[mode][1]}", 1))
            yield child, emit | {"when": _EVENTS[mode][0], "count": count}
        else:
            child.drop("is emitted at collisions, and there are none")
