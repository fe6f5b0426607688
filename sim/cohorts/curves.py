"""Lets each member of a cohort have keys of its own over a particle's life."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from fxreel.core.exact import Floats, Indices
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.values.forms import Keys

_NAMES = "size", "stretch", "color", "alpha", "angle"


class MemberCurves:
    def __init__(self, keys: Sequence[Keys]) -> None:
        numbers: dict[Keys, int] = {}
        self._numbers = np.array([numbers.setdefault(each, len(numbers)) for each in keys])
        self._curves = [each.curve for each in numbers]

    def __deepcopy__(self, _: object) -> "MemberCurves":
        return self

    def at(self, life: Floats, members: Indices) -> Floats:
        numbers = self._numbers[members]
        order = np.argsort(numbers, kind="stable")
        ends = np.searchsorted(numbers[order], np.arange(len(self._curves) + 1)).tolist()
        spans = zip(self._curves, pairwise(ends), strict=True)
        life = life[order]
        found = np.hstack([curve.at(life[a:b]) for curve, (a, b) in spans])
        return found.take(np.argsort(order), axis=1)


def _own_keys(emitter: Emitter) -> dict[str, Keys]:
    values = {name: getattr(emitter.over_life, name) for name in _NAMES}
    return {name: value for name, value in values.items() if isinstance(value, Keys)}


def shared_over_life(emitter: Emitter) -> Hashable:
    """Return its `over_life` with just the number of components in place of such keys."""
    counts = {name: ("keys", len(keys.curve.at(0.0))) for name, keys in _own_keys(emitter).items()}
    return emitter.over_life.model_copy(update=counts)


def member_curves(members: Sequence[Emitter]) -> dict[str, MemberCurves]:
    owns = [*map(_own_keys, members)]
    return {name: MemberCurves([own[name] for own in owns]) for name in owns[0]}


def with_curves(emitter: Emitter, curves: dict[str, MemberCurves]) -> Emitter:
    """Return an emitter that stands for all members, to a `CohortAppearance`."""
    return emitter.model_copy(update={"over_life": emitter.over_life.model_copy(update=curves)})
