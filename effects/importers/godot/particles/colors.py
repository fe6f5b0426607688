"""The colours of a Godot node's particles."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fxreel.core.color import decode_srgb, encode_srgb
from fxreel.core.exact import Floats
from fxreel.effects.importers.godot.files.timeline import Keys
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.godot.resources.curves import gradient_of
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


def _color(particles: Particles) -> Floats:
    """A process material's colour is made linear, even for a canvas that is not. Its ramps are
    taken as they are."""
    color, project = particles.process.vector("color", (1.0,) * 4), particles.project
    if particles.process.version > 3 and not particles.is_cpu:
        is_plain = project.options.raw("renderer/rendering_method") == "gl_compatibility"
        if not (particles.node.is_2d and (is_plain or project.has_linear_canvas)):
            color[:3] = decode_srgb(color[:3])
    return color


def _encoded(colors: Floats) -> Floats:
    return np.concatenate([encode_srgb(colors[..., :3]), colors[..., 3:]], axis=-1)


def _own_colors(particles: Particles, color: Floats) -> tuple[list[Floats], list[Curve]]:
    """Return the colours at birth and those over a life, of each of which a particle gets one."""
    process, shares = particles.process, (np.arange(_CHOICES) + 0.5) / _CHOICES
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
    return births, lives


class Colors(NamedTuple):
    at_birth: Any
    over_life: Any
    over_time: Any  # an expression, if it is animated
    intensity: float


def _split(keys: Keys) -> tuple[Floats, Keys]:
    """Return the most of each channel, and the shares of that."""
    most = keys.values.max(axis=0).clip(0)
    return most, keys.mapped(lambda values: (values / np.maximum(most, 1e-9)).clip(0, 1))


def colors_of(
    particles: Particles,
    tint: Callable[[], Floats] = lambda: np.ones(4),
    is_used: bool = True,
    is_linear: bool = False,
    has_alpha: bool = True,
) -> Colors:
    color, fading = _split(particles.keyed(lambda: _color(particles)))
    births, lives = _own_colors(particles, color)
    if is_linear:
        births, lives = (
            [*map(_encoded, births)],
            [each.refined().mapped(_encoded) for each in lives],
        )
        fading = fading.mapped(_encoded)
    if not is_used:
        births, lives = [np.ones(4)], [Curve.constant([1] * 4)]
    if not has_alpha:
        births = [np.append(each[:3], 1) for each in births]
        lives = [each * [1, 1, 1, 0] + [0, 0, 0, 1] for each in lives]
    most, shares = _split(particles.keyed(tint))
    blends_linearly = not particles.node.is_2d or particles.project.has_linear_canvas
    born, over_life, intensity = color_keys(
        [Curve.constant(each * most) for each in births], lives, blends_linearly
    )
    first, last = ({"choose": each} if len(each) > 1 else each[0] for each in (born, over_life))
    factors = [each.expression() for each in (shares, *[fading] * is_used) if each.varies]
    return Colors(first, last, {"expr": " * ".join(factors)} if factors else None, intensity)
