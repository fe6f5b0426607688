"""The colours of a Godot node's particles."""

from typing import Any

import numpy as np

from fxreel.core.color import decode_srgb, encode_srgb
from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.parameters import Particles, gradient_of
from fxreel.effects.importers.sampled_curves import Curve
from fxreel.effects.importers.tints import color_keys

_CHOICES = 12  # stand for a continuous range of hues or of initial colours
_LUMA = np.array([[0.299, 0.587, 0.114]] * 3)
_COSINE = np.array([[0.701, -0.587, -0.114], [-0.299, 0.413, -0.114], [-0.300, -0.588, 0.886]])
_SINE = np.array([[0.168, 0.330, -0.497], [-0.328, 0.035, 0.292], [1.250, -1.050, -0.203]])


def _hue_turned(colors: Floats, turns: Floats) -> Floats:
    """A rotation in YIQ. Godot applies its transpose, which tints even white."""
    angle = 2 * np.pi * turns[..., None]
    matrices = _LUMA + _COSINE * np.cos(angle) + _SINE * np.sin(angle)
    turned = np.einsum("nc,ncd->nd", colors[:, :3], matrices)
    return np.hstack([np.where(turns == 0, colors[:, :3], turned), colors[:, 3:]])


def modulation(particles: Particles) -> Floats:
    """An alpha of 0 is waiting for an animation, and would show nothing."""
    node, white = particles.node, (1.0,) * 4
    tints = [each.vector("modulate", white) for each in node.lineage()]
    tints.append(node.vector("self_modulate", white))
    if not all(tint[3] for tint in tints):
        particles.warn(
            "is modulated to nothing until a script or an animation shows it; it is shown"
        )
    total: Floats = np.prod([np.append(tint[:3], tint[3] or 1) for tint in tints], axis=0)
    return total


def own_colors(particles: Particles, is_linear: bool) -> tuple[list[Floats], list[Curve]]:
    """Return the colours at birth and those over a life, of each of which a particle gets one."""
    process, shares = particles.process, (np.arange(_CHOICES) + 0.5) / _CHOICES
    color = process.vector("color", (1.0,) * 4)
    if process.version > 3 and not (particles.is_cpu or particles.node.is_2d):
        color[:3] = decode_srgb(color[:3])  # but its ramps are taken as they are
    ramp = gradient_of(process.resource("color_ramp")) or Curve.constant([1] * 4)
    if alpha := particles.curve("alpha_curve"):
        ramp = ramp * Curve.constant([1] * 3).beside(alpha)
    if emission := particles.curve("emission_curve"):
        ramp = ramp * (emission * [1, 1, 1, 0] + 1)
    initial = gradient_of(process.resource("color_initial_ramp"))
    births = [color] if initial is None else list(initial.at(shares) * color)
    lives = [ramp]
    if hue := particles.parameter("hue_variation"):
        lives = [
            (ramp * births[5 * index % len(births)]).combined(
                hue.low * (1 - share) + hue.high * share, _hue_turned
            )
            for index, share in enumerate(shares if hue.is_random or initial else [0.5])
        ]
        births = [np.ones(4)]
    if is_linear:

        def encoded(colors: Floats) -> Floats:
            return np.concatenate([encode_srgb(colors[..., :3]), colors[..., 3:]], axis=-1)

        return [*map(encoded, births)], [each.refined().mapped(encoded) for each in lives]
    return births, lives


def colors(
    particles: Particles, tint: Floats, is_used: bool = True, is_linear: bool = False
) -> tuple[Any, Any, float]:
    """Return `color`, `over_life.color` and `material.intensity`."""
    births, lives = own_colors(particles, is_linear)
    if not is_used:
        births, lives = [np.ones(4)], [Curve.constant([1] * 4)]
    born, over_life, intensity = color_keys(
        [Curve.constant(each * tint) for each in births], lives, not particles.node.is_2d
    )
    first, last = ({"choose": each} if len(each) > 1 else each[0] for each in (born, over_life))
    return first, last, intensity
