"""How long particles live."""

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.core.rng import Rng
from fxreel.effects import limits
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.values.forms import evaluate


def lifetimes(emitter: Emitter, rng: Rng, births: ArrayLike) -> Floats:
    if emitter.fade_rate is None:
        seconds = evaluate(emitter.lifetime, births, rng, "lifetime")[0]
    else:
        rate = evaluate(emitter.fade_rate, births, rng, "fade_rate")[0]
        seconds = 1 / np.maximum(rate, 1 / limits.NUMBER)
    lasting: Floats = np.maximum(seconds, limits.MIN_LIFETIME)  # a Bezier may undershoot
    return lasting
