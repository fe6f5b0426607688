"""Works out why frames came out empty."""

import numpy as np

from fxreel.effects.schema.effect import Effect
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import EmitterSnapshot, Snapshot

# In the order in which a particle must get past them to be seen.
REASONS = (
    "no particle was alive and nothing else showed; check emit, times, the camera, and that a "
    "see-through model has blend: alpha",
    "all particles were behind the camera or beyond camera.far; check its position and look_at",
    "all particles were outside the frame; check camera.look_at, or move the camera back",
    "all particles were too small to see; raise size, or move the camera closer",
    "all particles were fully transparent; check alpha and over_life.alpha",
    "the particles matched the background; check color, blend, intensity and the texture",
)
OUTSIDE_THE_FRAME = 2  # the last reason that is sure without a look at the pixels


def _tests_passed(particles: EmitterSnapshot, view: View) -> int:
    some = slice(None, None, particles.alive // 20_000 + 1)  # enough to tell, and quick
    size, alpha = (
        np.broadcast_to(v, particles.alive)[some]
        for v in (particles.appearance.size, particles.appearance.color[3])
    )
    x, y, depth = view.points(particles.position[:, some])
    scale = view.pixels_per_unit(depth)
    width = size * scale
    tests = (
        np.ones(len(depth), bool),
        (depth >= view.near) & (depth <= view.far),
        (2 * abs(x) * scale < view.size[0] + width) & (2 * abs(y) * scale < view.size[1] + width),
        width > 0.1,
        alpha > 0.002,
    )
    passing = np.logical_and.accumulate(np.broadcast_arrays(*tests))
    return int(passing.any(axis=1).sum())


def reason_index(effect: Effect, snapshot: Snapshot) -> int:
    """Return the index in REASONS of why this snapshot would show nothing."""
    view = View.of(effect, snapshot.time)
    emitters = (particles for particles in snapshot.emitters.values() if particles.alive)
    return max((_tests_passed(particles, view) for particles in emitters), default=0)


def has_only_sprites(effect: Effect) -> bool:
    others = effect.meshes, effect.beams, effect.fluids, effect.sprites, effect.water
    emitters = effect.emitters.values()
    is_plain = not any(e.trail or e.links or e.mesh or e.material.shader for e in emitters)
    return bool(emitters) and is_plain and not (any(others) or effect.post.shader)
