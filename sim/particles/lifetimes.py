"""How long particles live."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.core.rng import Rng
from fxreel.effects import limits
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.values.forms import evaluate


def lifetimes(
    emitter: Emitter, rng: Rng, births: ArrayLike, variables: Callable[[str], Any] | None = None
) -> Floats:
    if emitter.fade_rate is None:
        seconds = evaluate(emitter.lifetime, births, rng, "lifetime", variables=variables)[0]
    else:
        rate = evaluate(emitter.fade_rate, births, rng, "fade_rate", variables=variables)[0]
        seconds = 1 / np.maximum(rate, 1 / limits.NUMBER)
    lasting: Floats = np.maximum(seconds, limits.MIN_LIFETIME)  # a Bezier may undershoot
    return lasting
