"""The one grammar for values: constants, random values and keys."""

from copy import copy
from functools import cache, cached_property
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BeforeValidator, Field, create_model, model_validator

from fxreel.effects import limits
from fxreel.effects.curves import Curve, Ease, Floats
from fxreel.effects.schema import scalars
from fxreel.effects.schema.base import Mistake, OneOf, Section, suggestion

_EASE_NAMES = Annotated[Literal["linear", "smooth", "step"], BeforeValidator(str.lower)]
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


class Form(Section):
    """A way to write a value that is not a constant."""

    markers: ClassVar[tuple[str, ...]]  # the keys that give the form away

    @classmethod
    def field_types(cls, item: "Item", curves: bool) -> dict[str, Any]:
        """Return the types of the fields when the value is an `item`."""
        raise NotImplementedError


class Range(Form):
    """A random value, uniform between two ends; component by component for vectors and colours."""

    markers = ("min", "max")
    min: Any = Field(description="The low end.")
    max: Any = Field(description="The high end.")

    @classmethod
    def field_types(cls, item: "Item", curves: bool) -> dict[str, Any]:
        return {"min": ITEMS[item], "max": ITEMS[item]}

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if np.any(np.greater(self.min, self.max)):
            blend = "" if np.isscalar(self.min) else ", or blend the two with {between: [A, B]}"
            raise Mistake(f"min is above max; swap them{blend}")
        return self


class Choose(Form):
    """One of several values, each as likely as the others."""

    markers = ("choose",)
    choose: tuple[Any, ...] = Field(description="The values to choose from.")

    @classmethod
    def field_types(cls, item: "Item", curves: bool) -> dict[str, Any]:
        return {"choose": Annotated[tuple[ITEMS[item], ...], Field(min_length=1)]}  # type: ignore[valid-type]


class Keys(Form):
    """A curve through keys. Outside their range it holds its end values, or loops."""

    markers = ("keys", "ease", "loop")
    keys: tuple[Any, ...] = Field(
        description="`[time, value]` pairs in time order. A third entry is the ease from that key "
        "to the next."
    )
    ease: Easing = Field(
        "linear",
        description="How to get from key to key: `linear`, `smooth`, `step`, or the two handles "
        "`[x1, y1, x2, y2]` of a Bezier curve, as in CSS.",
    )
    loop: bool = Field(False, description="Start again at the first key after the last, for ever.")

    @classmethod
    def field_types(cls, item: "Item", curves: bool) -> dict[str, Any]:
        return {"keys": _key_list(item)}

    @model_validator(mode="after")
    def _in_time_order(self) -> Self:
        for index, (earlier, later) in enumerate(pairwise(self.keys), 1):
            if later[0] < earlier[0]:
                message = f"time {later[0]:g} comes after {earlier[0]:g}; put keys in time order"
                raise Mistake(message, "keys", index)
        if self.loop and self.keys[-1][0] - self.keys[0][0] < limits.SHORTEST_LIFE:
            raise Mistake("the keys span no time; add a later one", "loop")
        return self

    @cached_property
    def curve(self) -> Curve:
        keys = [(time, value, (*own, self.ease)[0]) for time, value, *own in self.keys]
        return Curve(keys, self.loop)


class Between(Form):
    """A blend of two values or two curves by one random number."""

    markers = ("between",)
    between: tuple[Any, Any] = Field(description="The two values or curves.")

    @classmethod
    def field_types(cls, item: "Item", curves: bool) -> dict[str, Any]:
        end = Annotated[Value, written_as(item, Keys)] if curves else ITEMS[item]
        return {"between": tuple[end, end]}  # type: ignore[valid-type]


class Tween(Form):
    """Goes from one value to another, each drawn by itself for each particle. A random end may
    reach past what is allowed, and is then clamped."""

    markers = ("from", "to", "by", "along")
    excludes: ClassVar = {"by": ("to",)}
    allowed: ClassVar[tuple[float, float]]

    start: Any = Field(alias="from", description="The first value, or a range.")
    to: Any = Field(None, description="The last.")
    by: Any = Field(None, description="Or what is added to the first, to give the last.")
    along: Any = Field(
        None, description="Keys of the share of the way. By default [[0, 0], [1, 1]]."
    )

    @classmethod
    def field_types(cls, item: "Item", curves: bool) -> dict[str, Any]:
        loose = {"Color": "Channels", "Pair": "Pair"}.get(item, "Number")
        end = Annotated[Value | None, written_as(loose, Range, Choose)]
        along = Annotated[Value | None, keyed("Shares" if item == "Pair" else "Unit")]
        return {"start": end, "to": end, "by": end, "along": along}

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.to is None and self.by is None:
            raise Mistake('has no end; give "to" or "by"')
        return self


class OverLife(Form):
    """A value that follows a life: its keys run from 0 at birth to 1 at death."""

    markers = ("over_life",)
    over_life: Any = Field(description="Keys, two sets of them in `between`, or `from` and `to`.")

    @classmethod
    def field_types(cls, item: "Item", curves: bool) -> dict[str, Any]:
        return {"over_life": Annotated[Value, written_as(item, Keys, Between, Tween)]}


Value: TypeAlias = float | tuple[float, ...] | Range | Choose | Keys | Between | Tween | OverLife

Item = str
ITEMS: dict[Item, Any] = {
    "Number": scalars.Number,
    "NonNegative": scalars.NonNegative,
    "Unit": scalars.Unit,
    "Lifetime": Annotated[float, *scalars.number_in(ge=limits.SHORTEST_LIFE)],
    "FadeRate": Annotated[float, *scalars.number_in(ge=1e-9, le=1 / limits.SHORTEST_LIFE)],
    "Positive": scalars.Positive,
    "FieldOfView": Annotated[float, *scalars.number_in(ge=0.01, le=179)],
    "Count": scalars.Count,
    "Pair": scalars.Pair,
    "Vector": scalars.Vector,
    "Direction": scalars.Direction,
    "Scale": scalars.Scale,
    "Extent": scalars.Extent,
    "Rectangle": Annotated[
        tuple[scalars.Number, scalars.Number, scalars.Number, scalars.Number],
        scalars.list_of("u", "v", "width", "height"),
    ],
    "Color": scalars.Color,
    "Channels": scalars.Channels,
    "Shares": Annotated[
        tuple[scalars.Unit, scalars.Unit], scalars.list_of("x", "y", single=scalars.Unit)
    ],
}
_SINGLE = "Number", "NonNegative", "Unit", "Lifetime", "FadeRate", "Positive", "Count"
_ALLOWED = {"Unit": (0.0, 1.0), "Color": (0.0, 1.0), "NonNegative": (0.0, limits.NUMBER)}


@cache
def _key_list(item: Item) -> Any:
    plain = tuple[scalars.Number, ITEMS[item]]  # type: ignore[valid-type]
    eased = tuple[scalars.Number, ITEMS[item], Easing]  # type: ignore[valid-type]

    def pick(raw: Any) -> Any:
        if not isinstance(raw, list | tuple) or len(raw) not in (2, 3):
            raise Mistake("a key must be [time, value] or [time, value, ease]")
        return plain if len(raw) == 2 else eased

    key = Annotated[Any, OneOf(pick, lambda: [plain, eased])]
    return Annotated[tuple[key, ...], Field(min_length=1)]


@cache
def _typed(form: type[Form], item: Item, curves: bool) -> type[Form]:
    fields: dict[str, Any] = {
        name: (annotation, copy(form.model_fields[name]))
        for name, annotation in form.field_types(item, curves).items()
    }
    name = f"{item}{form.__name__}{'Curves' if curves else ''}"
    typed = create_model(name, __base__=form, __doc__=form.__doc__, **fields)
    if form is Tween:
        cast(Any, typed).allowed = _ALLOWED.get(item, (-limits.NUMBER, limits.NUMBER))
    return typed


@cache
def _bare_keys(item: Item) -> Any:
    return Annotated[_typed(Keys, item, False), BeforeValidator(lambda keys: {"keys": keys})]


def written_as(item: Item, *forms: type[Form]) -> OneOf:
    """Annotate a value that is a constant `item` or one of `forms` of it."""

    def typed(form: type[Form]) -> type[Form]:
        return _typed(form, item, form is Between and Keys in forms)

    def pick(raw: Any) -> Any:
        if isinstance(raw, dict):
            for form in forms:
                if raw.keys() & set(form.markers):
                    return typed(form)
            markers = [marker for form in forms for marker in form.markers]
            key = next(iter(raw), "")
            raise Mistake(f"does not apply here; {suggestion(key, markers)}", key)
        if Keys in forms and isinstance(raw, list) and raw and isinstance(raw[0], list):
            return _bare_keys(item)
        if isinstance(raw, list) and len(raw) == 2 and item in _SINGLE and Range in forms:
            cure = "from: {}, to: {}" if Tween in forms else "min: {}, max: {}"
            raise Mistake(f"must be a number, not a list; did you mean {{{cure.format(*raw)}}}?")
        return ITEMS[item]

    def options() -> list[Any]:
        bare = [_key_list(item)] if Keys in forms else []
        return [ITEMS[item], *map(typed, forms), *bare]

    return OneOf(pick, options)


def keyed(item: Item) -> OneOf:
    """A constant or keys."""
    return written_as(item, Keys)


def varied(item: Item) -> OneOf:
    """A constant, a random value, keys, or a random blend of two sets of keys."""
    return written_as(item, Range, Choose, Between, Keys)


def changing(item: Item) -> OneOf:
    """As `varied`, or a way from one random value to another."""
    return written_as(item, Range, Choose, Between, Keys, Tween)


def living(item: Item) -> OneOf:
    """As `varied`, or a curve over a life."""
    return written_as(item, Range, Choose, Between, Keys, OverLife)


def bounds(value: Value) -> tuple[float, float]:
    """Return the least and the greatest number that a value can take, over all components."""
    match value:
        case Range():
            parts = [value.min, value.max]
        case Choose():
            parts = list(value.choose)
        case Between():
            parts = [bounds(end) for end in value.between]
        case Tween():
            first, last = bounds(value.start), bounds(value.to if value.by is None else value.by)
            parts = [
                *np.clip([first, last if value.by is None else np.add(first, last)], *value.allowed)
            ]
        case OverLife():
            return bounds(value.over_life)
        case Keys():
            parts = list(value.curve.bounds())
        case _:
            parts = [value]
    return float(np.min(parts)), float(np.max(parts))


def keys_run_over(path: tuple[str | int, ...]) -> str:
    """Return what the keys at a place in an effect run over. All but time and speed end at 1."""
    if path[0] == "background":
        return "frame"
    axes = {"along": "way", "over_life": "life", "by_speed": "speed", "trail": "trail"}
    return next((axis for key, axis in axes.items() if key in path[2:]), "time")


def keyed_at(value: Value, times: ArrayLike) -> Floats:
    """Read a constant or keys. The result is (components, n), or (components, 1) if constant."""
    if isinstance(value, Keys):
        return value.curve.at(times)
    return np.array(value, np.float64).reshape(-1, 1)
