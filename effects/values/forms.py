"""The one grammar for values: constants, random values, keys and expressions.

Each form is one class, which says how it is written and how it is evaluated.
"""

import math
from collections.abc import Callable
from enum import Flag, auto
from functools import cache, cached_property
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column
from fxreel.core.rng import Rng
from fxreel.effects import limits
from fxreel.effects.validation.fields import BeforeValidator, Field, OneOf, limited
from fxreel.effects.validation.model import model_validator
from fxreel.effects.validation.problems import SchemaError, suggestion
from fxreel.effects.values import scalars
from fxreel.effects.values.curves import Curve, Ease
from fxreel.effects.values.items import ITEMS, SCALARS, Item, range_of
from fxreel.effects.values.sections import Section, keys_over, parts_of
from fxreel.effects.values.splines import evenly_timed

_EASE_NAMES = Annotated[Literal["linear", "smooth", "step", "spline"], BeforeValidator(str.lower)]
_Overshoot = Annotated[float, *scalars.number_in(ge=-10, le=10)]
_HANDLES = Annotated[
    tuple[scalars.Unit, _Overshoot, scalars.Unit, _Overshoot],
    scalars.list_of("x1", "y1", "x2", "y2"),
]
Easing = Annotated[
    Ease,
    OneOf(
        lambda raw: _EASE_NAMES if isinstance(raw, str) else _HANDLES,
        lambda: [_EASE_NAMES, _HANDLES],
    ),
]


class Dependence(Flag):
    """Which of the `Inputs` a value reads."""

    NOTHING = 0
    AXIS = auto()  # what the keys of its field run over, such as time
    LIFE = auto()  # each particle's age or state, whatever that axis is
    RANDOM = auto()


class Inputs(Struct, frozen=True):
    """What a value may depend on."""

    at: ArrayLike = 0.0  # where curves are evaluated: times, normalised ages, speeds
    rng: Rng | None = None
    attribute: str = ""  # names the random numbers, so that each value has its own
    life: Callable[[], Floats] | None = None  # gives each particle's normalised age
    time: ArrayLike | None = None  # if `at` is something else
    # Gives the particles' variables by name, and `is_alive`, each as (components, n).
    variables: Callable[[str], Any] | None = None
    per_particle: bool = False  # of an integral: `rng` and `variables` may be those of many

    def variable(self, name: str) -> Floats:
        """Return what an expression reads by this name, as (components, n)."""
        value = self.at
        if name == "time" and self.time is not None:
            value = self.time
        elif name == "life":
            value = self.at if self.life is None else self.life()
        elif self.variables is not None and name not in ("time", "along"):
            found: Floats = self.variables(name)
            return found
        return np.atleast_1d(np.asarray(value, np.float64))[None]

    @property
    def random(self) -> Rng:
        assert self.rng is not None, "the schema allows random forms only where there is an Rng"
        return self.rng


class Form(Section):
    """A way to write a value."""

    # The default methods suit a form that is constant in time.

    item: ClassVar[Item]  # what it is a form of
    markers: ClassVar[tuple[str, ...]]  # the keys that identify the form
    reads: ClassVar[Dependence] = Dependence.NOTHING  # by itself, without the values inside it

    @classmethod
    def kinds(cls) -> list[type["Form"]]:
        """Return this form or, of a family such as `Track`, all that can be written."""
        if "markers" in vars(cls):
            return [cls]
        return [kind for member in cls.__subclasses__() for kind in member.kinds()]

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        """Return the types of the fields when the value is an `item`."""
        raise NotImplementedError

    def evaluate(self, inputs: Inputs) -> Floats:
        """Return (components, n), or (components, 1) where all particles agree."""
        raise NotImplementedError

    def add_to(self, rows: Floats, scale: Floats, inputs: Inputs) -> None:
        rows += self.evaluate(inputs) * scale

    def extremes(self) -> ArrayLike:
        """Return numbers among which are the least and the greatest that it can take."""
        raise NotImplementedError

    def integrate(self, inputs: Inputs, begin: ArrayLike, end: ArrayLike) -> Floats:
        """Return the exact integral of a scalar from `begin` to `end`, for each particle."""
        area: Floats = self.evaluate(inputs)[0] * np.subtract(end, begin)
        return area

    def integrate_span(
        self, inputs: Inputs, begin: ArrayLike, end: ArrayLike, span: "Lifespan"
    ) -> Floats:
        """As `integrate`, for a value that may run over a lifespan instead of over time."""
        return self.integrate(inputs, begin, end)

    def sample_count(self, inputs: Inputs) -> Floats:
        return np.broadcast_to(self.evaluate(inputs)[0], len(inputs.random))

    def slope(self, times: ArrayLike) -> Floats:
        return 0 * self.evaluate(Inputs(times))

    def heading(self, times: ArrayLike) -> Floats:
        """Return the direction in which a position moves or last moved, at any length."""
        return self.slope(times)

    def path_length(self, seconds: float) -> float:
        """Return an upper bound on the distance that a position moves in any `seconds`."""
        return 0.0

    @property
    def key_times(self) -> tuple[float, ...]:
        """The times of its keys. Empty unless the form is a `Track`."""
        return ()

    @property
    def constant_from(self) -> float:
        """The time from which it no longer changes."""
        return 0.0

    @property
    def zero_from(self) -> float:
        """The time from which a rate stays 0."""
        return math.inf

    @property
    def depends_on(self) -> Dependence:
        """All that it reads, with the values inside it."""
        return self.reads


class Random(Form):
    """The forms that give each particle its own constant."""

    reads = Dependence.RANDOM


class Track(Form):
    """The forms that are a function of one input, such as time. Any may stand where keys may."""

    reads = Dependence.AXIS


class Computed(Form):
    """The forms that may stand wherever any other may."""

    @property
    def names(self) -> frozenset[str]:
        """The variables that it reads."""
        raise NotImplementedError


class Constant(Form):
    """Gives a plain number or vector the interface of a form. See `form_of`."""

    value: Any

    def evaluate(self, inputs: Inputs) -> Floats:
        return column(self.value)

    def extremes(self) -> ArrayLike:
        return column(self.value)


class Range(Random):
    """A random value, uniform between two ends; component by component for vectors and colours."""

    markers = ("min", "max")
    min: Any = Field(description="The low end.")
    max: Any = Field(description="The high end.")

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        return {"min": ITEMS[item], "max": ITEMS[item]}

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if np.any(np.greater(self.min, self.max)):
            blend = "" if np.isscalar(self.min) else ", or blend the two with {between: [A, B]}"
            raise SchemaError(f"min is above max; swap them{blend}")
        return self

    def evaluate(self, inputs: Inputs) -> Floats:
        low, high = column(self.min), column(self.max)
        return low + (high - low) * inputs.random.uniforms(inputs.attribute, len(low))

    def extremes(self) -> ArrayLike:
        return [self.min, self.max]

    def sample_count(self, inputs: Inputs) -> Floats:
        """Both ends are as likely as the rest."""
        t = inputs.random.uniform(inputs.attribute)
        count: Floats = self.min + np.floor((self.max - self.min + 1) * t)
        return count


class Choose(Random):
    """One of several values or curves, each as likely as the others."""

    markers = ("choose",)
    choose: tuple[Any, ...] = Field(description="The values to choose from.")

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        option = Annotated[Value, written_as(item, Track)] if curves else ITEMS[item]
        return {"choose": Annotated[tuple[option, ...], limited(min_length=1)]}  # type: ignore[valid-type]

    def evaluate(self, inputs: Inputs) -> Floats:
        chosen = inputs.random.integers(inputs.attribute, len(self.choose))
        if not any(isinstance(option, Form) for option in self.choose):
            return np.hstack([column(option) for option in self.choose]).take(chosen, axis=1)
        options = [form_of(option).evaluate(inputs) for option in self.choose]
        if np.ndim(inputs.at) > 1:  # along trails
            options = [each if each.ndim > 2 else each[:, None] for each in options]
        return np.select([chosen == n for n in range(len(options))], options)

    @property
    def depends_on(self) -> Dependence:
        return self.reads | dependence_of(*self.choose)

    def extremes(self) -> ArrayLike:
        return [bounds(option) for option in self.choose]

    def integrate(self, inputs: Inputs, begin: ArrayLike, end: ArrayLike) -> Floats:
        chosen = inputs.random.integers(inputs.attribute, len(self.choose))
        area = np.zeros(1)
        for number, option in enumerate(self.choose):
            area = np.where(chosen == number, form_of(option).integrate(inputs, begin, end), area)
        return area


class Keys(Track):
    """A curve through keys. Outside their range it holds its end values, or loops."""

    markers = ("keys", "ease", "loop", "constant_speed")
    keys: tuple[Any, ...] = Field(
        description="`[time, value]` pairs in time order. A third entry is the ease from that key "
        "to the next."
    )
    ease: Easing = Field(
        "linear",
        description="How to get from key to key: `linear`, `smooth`, `step`, `spline`, which "
        "has no corners, or the two handles `[x1, y1, x2, y2]` of a Bezier curve, as in CSS.",
    )
    loop: bool = Field(False, description="Start again at the first key after the last, for ever.")
    constant_speed: bool = Field(
        False,
        description="Pass through the keys at one speed, from the first time to the last. The "
        "times between only shape a spline.",
    )

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        return {"keys": _key_list(item)}

    @model_validator(mode="after")
    def _in_time_order(self) -> Self:
        for index, (earlier, later) in enumerate(pairwise(self.keys), 1):
            if later[0] < earlier[0]:
                message = f"time {later[0]:g} comes after {earlier[0]:g}; put keys in time order"
                raise SchemaError(message, "keys", index)
        if self.loop and self.keys[-1][0] - self.keys[0][0] < limits.MIN_LIFETIME:
            raise SchemaError("the keys span no time; add a later one", "loop")
        if self.constant_speed:
            is_plain = self.ease in ("linear", "spline") and all(len(key) == 2 for key in self.keys)
            if not is_plain or len(set(self.key_times)) < max(len(self.keys), 2):
                raise SchemaError(
                    "needs two or more keys at different times, with one ease: linear or spline",
                    "constant_speed",
                )
        return self

    @cached_property
    def curve(self) -> Curve:
        keys = [(time, value, (*own, self.ease)[0]) for time, value, *own in self.keys]
        if not self.constant_speed:
            return Curve(keys, self.loop)
        times, points = (
            np.array(self.key_times),
            np.array([np.ravel(key[1]) for key in keys], float),
        )
        if self.ease == "spline":
            count = min(max(4096 // len(keys), 4), 64)
            between = times[:-1, None] + np.diff(times)[:, None] * (np.arange(count) / count)
            points = np.vstack([Curve(keys, self.loop).at(between.ravel()).T, points[-1]])
        paced = zip(*evenly_timed(points, times[0], times[-1]), strict=True)
        return Curve([(float(time), point, self.ease) for time, point in paced], self.loop)

    def _with(self, **changes: Any) -> Self:
        copy = self.model_copy(update=changes)
        vars(copy).pop("curve", None)
        return copy

    def delayed(self, seconds: float) -> Self:
        return self._with(keys=tuple((time + seconds, *rest) for time, *rest in self.keys))

    def repeating_every(self, period: float) -> Self:
        """Return the keys that play as these do in a loop, if they lie within its period."""
        (first, opening, *_), (last, closing, *_) = self.keys[0], self.keys[-1]
        if self.loop or first < 0 or last > period:
            return self
        before = ((0.0, opening),) if first > 0 else ()
        after = ((period, closing),) if last < period else ()
        is_paced = self.constant_speed and bool(before or after)
        return self if is_paced else self._with(keys=(*before, *self.keys, *after), loop=True)

    def evaluate(self, inputs: Inputs) -> Floats:
        return self.curve.at(inputs.at)

    def extremes(self) -> ArrayLike:
        return self.curve.bounds()

    def integrate(self, inputs: Inputs, begin: ArrayLike, end: ArrayLike) -> Floats:
        area: Floats = (self.curve.integral(end) - self.curve.integral(begin))[0]
        return area

    def slope(self, times: ArrayLike) -> Floats:
        return self.curve.slope(times)

    def heading(self, times: ArrayLike) -> Floats:
        return self.curve.heading(times)

    def path_length(self, seconds: float) -> float:
        once = self.curve.length_bound()
        if not self.loop:
            return once
        # Doubled, since it may jump back to the first key.
        return 2 * once * (1 + seconds / (self.key_times[-1] - self.key_times[0]))

    @property
    def key_times(self) -> tuple[float, ...]:
        return tuple(key[0] for key in self.keys)

    @property
    def constant_from(self) -> float:
        return math.inf if self.loop else self.key_times[-1]

    @property
    def zero_from(self) -> float:
        return math.inf if self.keys[-1][1] else self.constant_from


class Between(Form):
    """A blend of two values or two curves by one random number."""

    markers = ("between",)
    reads = Dependence.RANDOM
    between: tuple[Any, Any] = Field(description="The two values or curves.")

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        end = Annotated[Value, written_as(item, Track)] if curves else ITEMS[item]
        return {"between": tuple[end, end]}  # type: ignore[valid-type]

    def evaluate(self, inputs: Inputs) -> Floats:
        return self._blend(inputs, *(form_of(end).evaluate(inputs) for end in self.between))

    @property
    def depends_on(self) -> Dependence:
        return self.reads | dependence_of(*self.between)

    def extremes(self) -> ArrayLike:
        return [bounds(end) for end in self.between]

    def integrate(self, inputs: Inputs, begin: ArrayLike, end: ArrayLike) -> Floats:
        areas = (form_of(each).integrate(inputs, begin, end) for each in self.between)
        return self._blend(inputs, *areas)

    @staticmethod
    def _blend(inputs: Inputs, first: Floats, second: Floats) -> Floats:
        return first + (second - first) * inputs.random.uniform(inputs.attribute)


class Tween(Form):
    """Goes from one value to another, each sampled independently per particle. A random end may
    reach past what is allowed, and is then clamped."""

    markers = ("from", "to", "by", "along")
    reads = Dependence.AXIS
    excludes: ClassVar = {"by": ("to",)}

    start: Any = Field(alias="from", description="The first value, or a range.")
    to: Any = Field(None, description="The last.")
    by: Any = Field(None, description="Or what is added to the first, to give the last.")
    along: Any = Field(
        None,
        description="Keys of the blend factor. By default [[0, 0], [1, 1]].",
        json_schema_extra=keys_over("way"),
    )

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        loose = {"Color": "Channels", "Pair": "Pair"}.get(item, "Number")
        end = Annotated[Value | None, written_as(loose, Random)]
        along = Annotated[Value | None, keyed("Shares" if item == "Pair" else "Unit")]
        return {"start": end, "to": end, "by": end, "along": along}

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.to is None and self.by is None:
            raise SchemaError('has no end; give "to" or "by"')
        return self

    @property
    def depends_on(self) -> Dependence:
        return self.reads | dependence_of(self.start, self.to, self.by)

    def _ends(self, inputs: Inputs) -> tuple[Floats, Floats]:
        first, last = (
            form_of(end).evaluate(replace(inputs, attribute=f"{inputs.attribute}.{key}"))
            for end, key in ((self.start, "from"), (self.to if self.by is None else self.by, "to"))
        )
        last = last if self.by is None else first + last
        return first.clip(*range_of(self.item)), last.clip(*range_of(self.item))

    def evaluate(self, inputs: Inputs) -> Floats:
        first, last = self._ends(inputs)
        t = np.clip(inputs.at, 0, 1) if self.along is None else evaluate(self.along, inputs.at)
        return first + (last - first) * t

    def extremes(self) -> ArrayLike:
        first, last = bounds(self.start), bounds(self.to if self.by is None else self.by)
        ends = [first, last if self.by is None else np.add(first, last)]
        return np.array(ends, np.float64).clip(*range_of(self.item))

    def integrate(self, inputs: Inputs, begin: ArrayLike, end: ArrayLike) -> Floats:
        first, last = (each[0] for each in self._ends(inputs))
        along = _linear_ramp() if self.along is None else form_of(self.along)
        ramp = along.integrate(inputs, begin, end)
        area: Floats = first * np.subtract(end, begin) + (last - first) * ramp
        return area


@cache
def _linear_ramp() -> Keys:
    return Keys.model_construct(keys=((0.0, 0.0), (1.0, 1.0)))


# Returns an interval's start and end as fractions of a lifespan, and the lifespan in seconds.
Lifespan = Callable[[], tuple[ArrayLike, ArrayLike, Floats | float]]


class OverLife(Form):
    """A value that follows a life: its keys run from 0 at birth to 1 at death."""

    markers = ("over_life",)
    reads = Dependence.LIFE
    over_life: Any = Field(
        description="Keys, two sets of them in `between`, or `from` and `to`.",
        json_schema_extra=keys_over("life"),
    )

    @classmethod
    def field_types(cls, item: Item, curves: bool) -> dict[str, Any]:
        return {"over_life": Annotated[Value, written_as(item, Track, Between, Tween)]}

    def evaluate(self, inputs: Inputs) -> Floats:
        assert inputs.life is not None
        time = inputs.at if inputs.time is None else inputs.time
        return form_of(self.over_life).evaluate(replace(inputs, at=inputs.life(), time=time))

    def extremes(self) -> ArrayLike:
        return bounds(self.over_life)

    def integrate_span(
        self, inputs: Inputs, begin: ArrayLike, end: ArrayLike, span: Lifespan
    ) -> Floats:
        first, last, seconds = span()
        return form_of(self.over_life).integrate(inputs, first, last) * seconds

    @property
    def depends_on(self) -> Dependence:
        return self.reads | dependence_of(self.over_life) & ~Dependence.AXIS


Value: TypeAlias = float | tuple[float, ...] | Form


@cache
def _key_list(item: Item) -> Any:
    plain = tuple[scalars.Number, ITEMS[item]]  # type: ignore[valid-type]
    eased = tuple[scalars.Number, ITEMS[item], Easing]  # type: ignore[valid-type]

    def pick(raw: Any) -> Any:
        if not isinstance(raw, list | tuple) or len(raw) not in (2, 3):
            raise SchemaError("a key must be [time, value] or [time, value, ease]")
        return plain if len(raw) == 2 else eased

    key = Annotated[Any, OneOf(pick, lambda: [plain, eased])]
    return Annotated[tuple[key, ...], limited(min_length=1)]


@cache
def _typed(form: type[Form], item: Item, curves: bool) -> type[Form]:
    types = form.field_types(item, curves)
    body = {name: form.model_fields[name] for name in types}
    name = f"{item}{form.__name__}{'Curves' if curves else ''}"
    typed: type[Form] = type(
        name, (form,), {**body, "__annotations__": types, "__doc__": form.__doc__}
    )
    typed.item = item
    return typed


@cache
def _bare_keys(item: Item) -> Any:
    return Annotated[_typed(Keys, item, False), BeforeValidator(lambda keys: {"keys": keys})]


def form_written(raw: dict[str, Any], forms: list[type[Form]]) -> type[Form] | None:
    """Of the forms that a mapping has a marker of, return the one that knows most of its keys."""
    marked = (form for form in forms if raw.keys() & form.markers)
    return max(marked, key=lambda form: len(raw.keys() & form.model_fields), default=None)


def written_as(item: Item, *allowed: type[Form]) -> OneOf:
    """Annotate a value that is a constant `item` or a form of it. `Random` and `Track` stand for
    all of their subclasses."""
    families: tuple[type[Form], ...] = (*allowed, Computed) if allowed else ()
    forms = [kind for family in families for kind in family.kinds()]

    def typed(form: type[Form]) -> type[Form]:
        return _typed(form, item, form in (Between, Choose) and Keys in forms)  # type: ignore[arg-type]

    def pick(raw: Any) -> Any:
        if isinstance(raw, dict):
            if form := form_written(raw, forms):
                return typed(form)
            markers = [marker for form in forms for marker in form.markers]
            key = next(iter(raw), "")
            raise SchemaError(f"does not apply here; {suggestion(key, markers)}", key)
        if Keys in forms and isinstance(raw, list) and raw and isinstance(raw[0], list):
            return _bare_keys(item)
        if isinstance(raw, list) and len(raw) == 2 and item in SCALARS and Range in forms:
            hint = "from: {}, to: {}" if Tween in forms else "min: {}, max: {}"
            raise SchemaError(
                f"must be a number, not a list; did you mean {{{hint.format(*raw)}}}?"
            )
        return ITEMS[item]

    def options() -> list[Any]:
        bare = [_key_list(item)] if Keys in forms else []
        return [ITEMS[item], *map(typed, forms), *bare]

    lives = OverLife in allowed or Tween in allowed
    if Random in allowed:
        return OneOf(pick, options, "particle" if lives else "birth")
    return OneOf(pick, options, "life" if lives else "effect")


def keyed(item: Item) -> OneOf:
    """A constant or keys."""
    return written_as(item, Track)


def keyed_or_over_life(item: Item) -> OneOf:
    """A constant, keys, or a curve over a life."""
    return written_as(item, Track, OverLife)


def random_or_keyed(item: Item) -> OneOf:
    """A constant, a random value, keys, or a random blend of two sets of keys."""
    return written_as(item, Random, Between, Track)


def random_keyed_or_tween(item: Item) -> OneOf:
    """As `random_or_keyed`, or a tween from one random value to another."""
    return written_as(item, Random, Between, Track, Tween)


def random_keyed_or_over_life(item: Item) -> OneOf:
    """As `random_or_keyed`, or a curve over a life."""
    return written_as(item, Random, Between, Track, OverLife)


def form_of(value: Value) -> Form:
    return value if isinstance(value, Form) else Constant.model_construct(value=value)


def evaluate(
    value: Value,
    at: ArrayLike = 0.0,
    rng: Rng | None = None,
    attribute: str = "",
    life: Callable[[], Floats] | None = None,
    *,
    time: ArrayLike | None = None,
    variables: Callable[[str], Any] | None = None,
) -> Floats:
    """Return (components, n), or (components, 1) where all agree. The arguments are `Inputs`."""
    if isinstance(value, Form):
        return value.evaluate(Inputs(at, rng, attribute, life, time, variables))
    return column(value)


def dependence_of(*values: object) -> Dependence:
    found = Dependence.NOTHING
    for value in values:
        found |= value.depends_on if isinstance(value, Form) else Dependence.NOTHING
    return found


def is_animated(value: object) -> bool:
    """Tell whether a value changes along its field's axis, alike for all particles."""
    return dependence_of(value) == Dependence.AXIS


def follows_life(value: object) -> bool:
    return Dependence.LIFE in dependence_of(value)


def names_read(section: object) -> frozenset[str]:
    """Return the variables of all the expressions in a section."""
    parts = (part for _, part in parts_of(section) if isinstance(part, Computed))
    return frozenset[str]().union(*(part.names for part in parts))


def varies(section: object) -> bool:
    """Tell whether anything in a section changes along its axis or over a life."""
    parts = (part for _, part in parts_of(section))
    return bool(dependence_of(*parts) & (Dependence.AXIS | Dependence.LIFE))


def bounds(value: Value) -> tuple[float, float]:
    """Return the least and the greatest number that a value can take, over all components."""
    extremes = np.asarray(form_of(value).extremes())
    return float(extremes.min()), float(extremes.max())
