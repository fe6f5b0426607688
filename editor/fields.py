"""The kinds of value that a field may hold, and how to recognise and initialise each."""

import math
from typing import Any

from msgspec import Struct, field

from fxreel.effects.validation.problems import SchemaError
from fxreel.effects.values.scalars import channels_of

FORMS = {  # by their first key
    "expr": "expression",
    "audio": "from a sound",
    "min": "random range",
    "choose": "random choice",
    "between": "random blend",
    "from": "from one to another",
    "over_life": "over life",
}


class Kind:
    """One way to write a value."""

    __slots__ = ()  # which a Struct asks of its bases

    @property
    def label(self) -> str:
        return "constant"

    def fits(self, value: Any) -> bool:
        raise NotImplementedError

    def start(self, like: Any) -> Any:
        """Return a value of this kind, if possible one that resembles the constant `like`."""
        raise NotImplementedError


class Field(Struct, frozen=True, eq=False):
    kinds: tuple[Kind, ...]
    description: str = ""
    default: Any = None
    example: Any = None
    is_required: bool = False
    excludes: frozenset[str] = frozenset()  # keys that cannot stand beside it
    axis: str = ""  # what the keys in it run over, if it says so

    def kind_of(self, value: Any) -> Kind | None:
        """Return None for what only text can show, such as `$heat * 2`."""
        if isinstance(value, str) and value.startswith("$"):
            return None
        return next((kind for kind in self.kinds if kind.fits(value)), None)

    def inside(self, value: Any, key: str | int) -> "Field":
        kind = self.kind_of(value) or self.kinds[0]
        if isinstance(kind, Group):
            return kind.fields.get(str(key), ANYTHING)
        return kind.item if isinstance(kind, Items | Named) else ANYTHING

    def start(self, like: Any = None, kind: Kind | None = None) -> Any:
        like = next((each for each in (like, self.default, self.example) if each is not None), None)
        return (kind or self.kinds[0]).start(constant_in(like))


def constant_in(value: Any) -> Any:
    """Return a constant that stands for a value of any form."""
    if isinstance(value, dict):
        for key in ("max", "from", "over_life", "keys", "choose", "between"):
            if inner := value.get(key):
                is_listed = key in ("choose", "between") and isinstance(inner, list)
                return constant_in(inner[0] if is_listed else inner)
    if isinstance(value, list) and value and all(isinstance(k, list) and k[1:] for k in value):
        values = [key[1] for key in value]
        return max(values, key=abs) if all(map(is_number, values)) else values[0]
    return value


def is_number(value: Any) -> bool:
    is_real = isinstance(value, int | float) and not isinstance(value, bool)
    return is_real and abs(value) < 2**31  # widgets hold 32 bits


class Number(Kind, Struct, frozen=True):
    low: float = -math.inf
    high: float = math.inf
    is_whole: bool = False

    def fits(self, value: Any) -> bool:
        return is_number(value)

    def clamped(self, value: float) -> float:
        value = min(max(value, self.low), self.high)
        return round(value) if self.is_whole else value

    def start(self, like: Any) -> Any:
        return self.clamped(like if is_number(like) else 1)


class Vector(Kind, Struct, frozen=True):
    item: Number
    count: int
    allows_scalar: bool = False

    def fits(self, value: Any) -> bool:
        if isinstance(value, list):
            return len(value) == self.count and all(map(is_number, value))
        return self.allows_scalar and is_number(value)

    def spread(self, value: Any) -> list[float]:
        return list(value) if isinstance(value, list) else [value] * self.count

    def start(self, like: Any) -> Any:
        return like if self.fits(like) else [self.item.start(None)] * self.count


class Color(Kind):
    def fits(self, value: Any) -> bool:
        try:
            return all(map(math.isfinite, channels_of(value)))
        except SchemaError:
            return False

    def spread(self, value: Any) -> list[float]:
        return [*channels_of(value), 1.0][:4]

    def written(self, channels: list[float], like: Any) -> Any:
        """Return a colour in the notation of `like`."""
        channels = [min(max(channel, 0.0), 1.0) for channel in channels]
        channels = channels[:3] if channels[3] > 0.998 else channels
        if isinstance(like, list):
            return [round(channel, 3) for channel in channels]
        return "#" + bytes(round(channel * 255) for channel in channels).hex()

    def start(self, like: Any) -> Any:
        if not self.fits(like):
            return "#ffffff"
        return self.written(self.spread(like), "") if isinstance(like, list) else like


class Switch(Kind):
    def fits(self, value: Any) -> bool:
        return isinstance(value, bool)

    def start(self, like: Any) -> Any:
        return like if self.fits(like) else True


class Words(Kind, Struct, frozen=True):
    words: tuple[str, ...]

    @property
    def label(self) -> str:
        return self.words[0] if len(self.words) == 1 else "word"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) and value.lower() in self.words

    def start(self, like: Any) -> Any:
        return like if self.fits(like) else self.words[0]


class Text(Kind, Struct, frozen=True):
    holds: str = ""  # a kind of asset, such as "texture", or the section whose names it takes
    known: tuple[str, ...] = ()

    @property
    def is_asset(self) -> bool:
        return self.holds in ("texture", "font", "point cloud") or self.holds.endswith(" file")

    @property
    def label(self) -> str:
        return self.holds or "text"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str)

    def start(self, like: Any) -> Any:
        return like if self.fits(like) else next(iter(self.known), "")


class Group(Kind, Struct, frozen=True, eq=False):
    fields: dict[str, Field]
    description: str
    tag: str | None  # its `type`
    example: dict[str, Any] = field(default_factory=dict)

    @property
    def form(self) -> str | None:
        """The first key, if it is a form of a value rather than a section."""
        first = next(iter(self.fields), "")
        return first if first in FORMS and self.fields[first].is_required else None

    @property
    def label(self) -> str:
        plain = "on an emitter or a mesh" if "emitter" in self.fields else "settings"
        return self.tag or FORMS.get(self.form or "", plain)

    def fits(self, value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        if self.tag:
            return str(value.get("type")).lower() == self.tag
        # A sound's value has a `min` too.
        return self.form is None or self.form == next((key for key in FORMS if key in value), None)

    def start(self, like: Any) -> Any:
        value = {"type": self.tag} if self.tag else {}
        for key, each in self.fields.items():
            if each.is_required or (self.form == "from" and key == "to"):
                kind = curve_in(each) if self.form == "over_life" else None
                value[key] = each.start(like if self.form else None, kind)
        kept = like.items() if self.tag and isinstance(like, dict) else ()
        # Of another type, keep what means the same in this one.
        return (
            value | self.example | {k: v for k, v in kept if k in self.fields and self._takes(k, v)}
        )

    def _takes(self, key: str, value: Any) -> bool:
        return self.fields[key].kind_of(value) is not None


class Items(Kind, Struct, frozen=True, eq=False):
    item: Field
    least: int
    most: float

    def fits(self, value: Any) -> bool:
        return isinstance(value, list)

    def start(self, like: Any) -> Any:
        return [self.item.start(like) for _ in range(max(self.least, 1))]


class Named(Kind, Struct, frozen=True, eq=False):
    item: Field

    def fits(self, value: Any) -> bool:
        return isinstance(value, dict)

    def start(self, like: Any) -> Any:
        return {}


class Curve(Kind, Struct, frozen=True, eq=False):
    """Keys, as a bare list or under `keys`."""

    item: Number | Vector | Color
    ease: Field

    @property
    def label(self) -> str:
        return "gradient" if isinstance(self.item, Color) else "curve"

    def fits(self, value: Any) -> bool:
        keys = value.get("keys") if isinstance(value, dict) else value
        eases = [value.get("ease", "linear")] if isinstance(value, dict) else []
        if not (isinstance(keys, list) and keys):
            return False
        for key in keys:
            if not (isinstance(key, list) and len(key) in (2, 3)):
                return False
            if not (is_number(key[0]) and self.item.fits(key[1])):
                return False
            eases += key[2:]
        return all(map(self.ease.kind_of, eases))

    def start(self, like: Any) -> Any:
        return [[0, self.item.start(like)], [1, self.item.start(like)]]


ANYTHING = Field((Number(), Switch(), Vector(Number(), 3), Vector(Number(), 2), Color(), Text()))


def curve_in(where: Field) -> Curve | None:
    return next((kind for kind in where.kinds if isinstance(kind, Curve)), None)
