"""`{expr: TEXT}`: a value that the user computes."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, Mask, column, length, normalize
from fxreel.effects import limits
from fxreel.effects.validation.fields import Field
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.forms import Computed, Dependence, Inputs
from fxreel.effects.values.integrals import Antiderivative, quadrature
from fxreel.effects.values.items import Item, range_of, shape_of
from fxreel.effects.values.sections import Delayed
from fxreel.errors import EffectError

if TYPE_CHECKING:
    from fxreel.compiler.expressions.programs import Program

AXES = frozenset({"time", "along", "brightness", "heat"})
OF_A_PARTICLE = frozenset({"position", "velocity", "speed", "age", "lifetime", "life", "id"})
_RANGES = dict.fromkeys(("rand", "life", "along", "brightness"), (0, 1))
_RANGES |= dict.fromkeys(("speed", "age", "lifetime", "id", "heat"), (0, 10**15))
_SLICES = 2048  # of the clip, each of which is bounded by itself
_SLOPE_STEP = 2.0**-17


def compiled(text: str) -> "Program":
    from fxreel.compiler.errors import Mistake
    from fxreel.compiler.expressions.programs import program_of

    try:
        return program_of(text)
    except Mistake as mistake:
        raise SchemaError(str(mistake)) from None


@lru_cache(256)
def _antiderivative(
    text: str, allowed: tuple[float, float], constants: tuple[tuple[str, float], ...]
) -> Antiderivative:
    from fxreel.compiler.expressions.running import unchecked

    def function(at: Floats) -> Floats:
        given = dict.fromkeys(program.inputs, at) | {k: np.full(1, v) for k, v in constants}
        values = unchecked(program, given)[0]
        return np.where(np.isfinite(values), values.clip(*allowed), np.nan)

    program = compiled(text)
    return Antiderivative(function)


@lru_cache(4096)
def _bounds(text: str, item: Item, begin: float, end: float) -> tuple[float, float]:
    from fxreel.compiler.expressions.intervals import bounds

    program, edges = compiled(text), np.linspace(begin, end, _SLICES + 1)
    ranges: dict[str, Any] = _RANGES | {"time": (edges[:-1], edges[1:])}
    given = {
        key: ranges.get(name, (-math.inf, math.inf)) for key, (name, _) in program.variables.items()
    }
    low, high = np.clip(bounds(program, given), *range_of(item))
    return float(low.min()), float(high.max())


class Expr(Computed, Delayed):
    """A value that is computed, in the syntax of shaders. What passes its key's limits is
    clamped."""

    markers = ("expr",)

    expr: str = Field(description="Such as `1 + sin(time)`.", examples=["1"])

    # These two are set once it is known where it stands.
    _place: str = "an expression"
    _span: tuple[float, float] = (0.0, 0.0)  # of the times at which it is evaluated

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        return {}

    @model_validator(mode="before")
    @classmethod
    def _is_whole(cls, data: Any) -> Any:
        text = data.get("expr") if isinstance(data, dict) and len(data) > 1 else None
        if isinstance(text, str) and text.count("(") > text.count(")"):
            raise SchemaError("ends at its first comma, as YAML reads it; put it in quotes", "expr")
        return data

    @model_validator(mode="after")
    def _fits(self) -> Self:
        counts, wanted = shape_of(self.item)
        if (count := self.program.components) not in counts:
            raise SchemaError(
                f"gives {f'a vec{count}' if count > 1 else 'a number'}; give {wanted}"
            )
        return self

    @property
    def program(self) -> "Program":
        return compiled(self.expr)

    @property
    def names(self) -> frozenset[str]:
        return self.program.names

    @property
    def depends_on(self) -> Dependence:
        found = Dependence.AXIS if self.names & AXES else Dependence.NOTHING
        found |= Dependence.RANDOM if "rand" in self.names else Dependence.NOTHING
        return found | Dependence.LIFE if self.names & OF_A_PARTICLE else found

    def stand_at(self, place: str, span: tuple[float, float]) -> None:
        self._place, self._span = place, span

    def _given(self, inputs: Inputs) -> dict[str, Floats]:
        given, variables = {}, dict[str, Floats]()
        for each, (name, number) in self.program.variables.items():
            if name == "rand":
                given[each] = inputs.random.uniform("rand", number)
                continue
            if name not in variables:
                value = inputs.variable(name)
                variables[name] = self.own_time(value) if name == "time" else value
            given[each] = variables[name][number]
        return given

    def _fault(self, when: str) -> EffectError:
        return EffectError(
            f'{self._place}: "{self.expr[:200]}" gives a NaN or an infinity at {when}; look for a '
            "division by 0, or the root or the logarithm of a negative number"
        )

    def _check(self, faults: Mask | None, inputs: Inputs) -> None:
        """Dead particles are stored for a while, and what they give does not count."""
        if faults is None:
            return
        axis = min(self.names & {"brightness", "heat"}, default="time")
        is_alive = inputs.variables("is_alive")[0] if inputs.variables else True
        at, counts = np.broadcast_arrays(inputs.variable(axis)[0], faults & is_alive)
        if counts.any():
            first = at[counts].min()
            raise self._fault(f"{first:.6g} s" if axis == "time" else f"a {axis} of {first:.6g}")

    def evaluate(self, inputs: Inputs) -> Floats:
        from fxreel.compiler.expressions.running import run

        values, faults = run(self.program, self._given(inputs), range_of(self.item))
        self._check(faults, inputs)
        count = max(shape_of(self.item)[0])
        if self.item in ("Color", "Channels") and len(values) < 4:
            return np.array(np.broadcast_arrays(*values.repeat(3 // len(values), axis=0), 1.0))
        if self.item == "Direction":
            return normalize(values, column((0, 1, 0)))
        return values if len(values) == count else values.repeat(count, axis=0)

    def add_to(self, rows: Floats, scale: Floats, inputs: Inputs) -> None:
        from fxreel.compiler.expressions.running import add_to

        given = self._given(inputs)
        self._check(add_to(rows, scale, self.program, given, range_of(self.item)), inputs)

    def probed(self, time: float) -> Floats:
        """Return its values at a time, for a few made-up particles."""
        from fxreel.compiler.expressions.running import unchecked

        given = {
            name: (np.arange(1, 9) * 0.618 * (n + 1)) % 1
            for n, name in enumerate(self.program.inputs)
        }
        return unchecked(self.program, given | {"time_0": np.full(1, self.own_time(time))})

    def sample_count(self, inputs: Inputs) -> Floats:
        return np.rint(super().sample_count(inputs))

    def extremes(self) -> ArrayLike:
        return _bounds(self.expr, self.item, *map(self.own_time, self._span))

    def integrate(self, inputs: Inputs, begin: ArrayLike, end: ArrayLike) -> Floats:
        axis = "life" if "life" in self.names else "time"
        given = self._given(replace(inputs, at=0.0))
        given.pop(f"{axis}_0", None)
        if inputs.per_particle and self.names & (OF_A_PARTICLE | {"rand"}) - {"life"}:
            own = replace(inputs, time=inputs.time if axis == "life" else None)
            return quadrature(lambda at: self.evaluate(replace(own, at=at))[0], begin, end)
        constants = tuple((name, each.item()) for name, each in given.items())
        if axis == "time":
            begin, end = self.own_time(begin), self.own_time(end)
        table = _antiderivative(self.expr, range_of(self.item), constants)
        span = float(np.min(begin, initial=math.inf)), float(np.max(end, initial=-math.inf))
        if span[0] < span[1] and (fault := table.first_fault(*span)) is not None:
            raise self._fault(
                f"{fault + self.delay:.6g} s" if axis == "time" else f"a life of {fault:.6g}"
            )
        return table.at(end) - table.at(begin)

    def slope(self, times: ArrayLike) -> Floats:
        """A backward difference, and a forward one at the clip's start."""
        later = np.maximum(times, min(self._span[0], float(np.min(times, initial=0))) + _SLOPE_STEP)
        rise = self.evaluate(Inputs(later)) - self.evaluate(Inputs(later - _SLOPE_STEP))
        return rise / _SLOPE_STEP

    def path_length(self, seconds: float) -> float:
        """An estimate; the simulation itself enforces the limit of live particles."""
        begin, end = self._span
        times = np.linspace(begin, end, min(round(240 * (end - begin)), 100_000) + 2)
        moves = length(np.diff(self.evaluate(Inputs(times)) + 0 * times))
        return 1.1 * float(min(moves.sum(), moves.max() * (seconds / (times[1] - begin or 1) + 1)))

    @property
    def constant_from(self) -> float:
        return math.inf if "time" in self.names else 0.0

    @property
    def zero_from(self) -> float:
        low, high = 0.0, limits.NUMBER / 2
        if any(_bounds(self.expr, self.item, high, limits.NUMBER)):
            return math.inf
        while high - low > 1e-3:
            middle = (low + high) / 2
            lasts = any(_bounds(self.expr, self.item, middle, limits.NUMBER))
            low, high = (middle, high) if lasts else (low, middle)
        return high + self.delay
