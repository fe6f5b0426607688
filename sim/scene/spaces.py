"""Where the effects inside an effect are.

Each is simulated in a space of its own, in its own units: where it is when it starts. Its later
motion carries its emitters, meshes, beams and lights through that space.
"""

from collections.abc import Callable
from functools import reduce

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.instance import Instance
from fxreel.effects.values.forms import evaluate
from fxreel.sim.jumps import Jumps
from fxreel.sim.transforms import IDENTITY, AnimatedTransform, Transform, euler_matrix


class Frame(Struct, frozen=True):
    """From an instance's coordinates to another space's, at any time."""

    at: Callable[[ArrayLike], Transform]
    jumps: tuple[Jumps, ...]
    moves: bool = True


def _at_start(instance: Instance) -> Transform:
    start = instance.start or 0.0
    rotation, scale = euler_matrix(instance.rotation, start), np.full((1, 1), instance.scale)
    return Transform(evaluate(instance.position, start), rotation, scale)


def _joined(links: list[Transform]) -> Transform:
    return reduce(lambda outer, inner: inner.within(outer), links, IDENTITY)


def _split(effect: Effect, owner: str) -> tuple[Transform, list[Instance]]:
    """Return the instances round an owner's parts, outermost first, from the last that starts at
    an event. Those before it give only a turn and a scale, since the event gives the place."""
    chain = [effect.effects[name] for name in effect.instances_round(f"{owner}/")]
    first = max((n for n, each in enumerate(chain) if each.parent is not None), default=0)
    before = _joined([*map(_at_start, chain[:first])])
    return Transform(IDENTITY.origin, before.rotation, before.scale), chain[first:]


def space_of(effect: Effect, owner: str) -> Transform | None:
    """Return the way from the space of an instance to the world, or None if they are the same."""
    before, chain = _split(effect, owner)
    space = _joined([before, *map(_at_start, chain)])
    return None if space.is_identity else space


def frame_of(effect: Effect, owner: str, seen_from: str, with_moves: bool) -> Frame | None:
    """Return the way from one instance's coordinates to another's space, if they ever differ.

    `with_moves` adds each file's `move`, which carries only emitters.
    """
    before, chain = _split(effect, owner)
    is_triggered = bool(chain) and chain[0].parent is not None
    carrier = effect.carrier if with_moves and not is_triggered else None
    links = [] if carrier is None else [AnimatedTransform(carrier)]
    for instance in chain:
        links.append(AnimatedTransform(instance, instance.rotation, (instance.scale,)))
        if with_moves and instance.carrier is not None:
            links.append(AnimatedTransform(instance.carrier))
    is_still = len(links) == len(chain) and not any(each.moves for each in chain)
    if is_still and owner == seen_from:
        return None
    jumps = tuple(link.jumps for link in links)
    if not (owner or seen_from) and links:
        return Frame(links[0].at, jumps)
    back = (space_of(effect, seen_from) or IDENTITY).inverse()

    def at(times: ArrayLike) -> Transform:
        return _joined([back, before, *(link.at(times) for link in links)])

    if is_still:
        fixed = at(0.0)
        return None if fixed.is_identity else Frame(lambda _: fixed, (), False)
    return Frame(at, jumps)
