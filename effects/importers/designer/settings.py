"""Particle Designer's model, as Cocos2d and Starling run it.

Each setting is a mean and a variance, sampled uniformly from mean - variance to mean + variance.
Starling's y points down, so its heights and its emission angles change sign.
"""

import re
from pathlib import Path
from typing import Any

from fxreel.effects import limits
from fxreel.effects.files.document import Approximated, Document, Dropped
from fxreel.effects.importers import OwnValues, image_io
from fxreel.effects.importers.translation import (
    FRAME,
    brief,
    effect_2d,
    no_effect,
    number,
    range_or_constant,
    without_defaults,
)
from fxreel.errors import InputError

_SPELLINGS = {
    "acceleration": "accel",
    "var$": "variance",
    "^end": "finish",
    "^texture(file)?name": "texturename",
    "^texture(image)?data": "texturedata",
    "^totalparticles": "maxparticles",
}
_MODE_SPECIFIC = (
    "speed",
    "gravity",
    "radial",
    "tangential",
    "maxradius",
    "minradius",
    "rotate",
)
_IGNORED = (
    "configname",
    "positiontype",
    "absoluteposition",
    "sourceposition",
    "ycoordflipped",
    "rotationisdir",
)
_CHANNELS = ("red", "green", "blue", "alpha")
_ZERO, _ONE, _SRC_COLOR, _SRC_ALPHA, _ONE_MINUS_SRC_ALPHA, _DST_COLOR = 0, 1, 768, 770, 771, 774
_WITH_OPAQUE_DESTINATION = {772: _ONE, 773: _ZERO}  # the factors of the destination's alpha


def _canonical_key(key: str) -> str:
    key = re.sub(r"[\W_]", "", key.lower())
    for pattern, usual in _SPELLINGS.items():
        key = re.sub(pattern, usual, key)
    return key


class Settings:
    """A file's values, under any of their spellings. What is absent is 0, as in the engines."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._given: dict[str, tuple[str, Any, int]] = {}
        self._read: set[str] = set()

    def add(self, key: str, value: Any, line: int) -> None:
        self._given[_canonical_key(key)] = key, value, line

    def translated(self, path: Path, is_starling: bool) -> Document:
        self.document.data = _effect_of(self, path, is_starling)
        return self.document

    def own_values(self) -> OwnValues:
        return {"": {key: brief(str(value).strip()) for key, value, _ in self._given.values()}}

    def has_particle_keys(self) -> bool:
        return bool({"maxparticles", "particlelifespan", "startparticlesize"} & self._given.keys())

    def raw(self, key: str) -> Any:
        self._read.add(_canonical_key(key))
        return self._given.get(_canonical_key(key), (key, "", 0))[1]

    def __call__(self, key: str, default: float = 0.0) -> float:
        if self.raw(key) == "":
            return default
        written, value, line = self._given[_canonical_key(key)]
        return number(self.document, line, written, value)

    def random_or_keyed(self, key: str, times: float = 1.0, plus: float = 0.0) -> Any:
        mean, variance = self(key) * times + plus, self(f"{key}Variance")
        return range_or_constant(mean - variance, mean + variance)

    def error(self, key: str, message: str) -> InputError:
        return self.document.fatal(
            self._given.get(_canonical_key(key), (key, "", 0))[2], f"{key}: {message}"
        )

    def warn(self, message: str) -> None:
        self.document.warn((), message)

    def drop(self, message: str) -> None:
        self.warn(Dropped(message))

    def approximate(self, message: str) -> None:
        self.warn(Approximated(message))

    def unread(self) -> list[str]:
        known = (*_MODE_SPECIFIC, *_IGNORED)
        return [
            e[0]
            for key, e in self._given.items()
            if key not in self._read and not key.startswith(known)
        ]


def _from_to(first: Any, last: Any) -> Any:
    return {"from": first, "to": last} if first != last or isinstance(first, dict) else first


def _emission(get: Settings, is_starling: bool) -> tuple[dict[str, Any], Any]:
    """Return `emit` and `lifetime`. A particle whose sampled lifetime is 0 or less is never
    seen."""
    count, duration, variance = (
        int(get("maxParticles")),
        get("duration", -1),
        abs(get("particleLifespanVariance")),
    )
    if count < 1:
        raise get.error("maxParticles", "is missing or below 1, so nothing is emitted; raise it")
    if count > limits.LIVE_PARTICLES:
        raise get.error("maxParticles", f"passes the limit of {limits.LIVE_PARTICLES:,}; lower it")
    if get("emissionRate") < 0:
        raise get.error("emissionRate", "is below 0; raise it")
    life = max(get("particleLifespan"), 0.01 if is_starling else 0.0)
    if life + variance < limits.MIN_LIFETIME:
        raise get.error("particleLifespan", "and its variance are 0, so nothing is seen; raise one")
    visible_fraction = min((life + variance) / (2 * variance), 1.0) if variance else 1.0
    lifetime = range_or_constant(max(life - variance, limits.MIN_LIFETIME), life + variance)
    rate = count / life if life else float("inf")
    if (given := get("emissionRate")) and abs(given / rate - 1) > 0.01:
        others = "Starling ignores" if is_starling else "cocos2d-x ignores"
        get.warn(f"emissionRate is obeyed, as in Cocos Creator; {others} it, and emits {rate:.4g}")
    rate = given or rate
    stop = max(duration, FRAME) if duration >= 0 else None
    if rate * FRAME < count:
        return without_defaults(
            {}, {"rate": rate * visible_fraction, "max_alive": count, "stop": stop}
        ), lifetime
    # All are born in one frame, and in each later one the dead are replaced.
    if stop == FRAME:
        return {"bursts": [{"count": max(round(count * visible_fraction), 1)}]}, lifetime
    get.approximate(
        "the lifespan is under a frame, so all particles start at once and are replaced as they die"
    )
    return without_defaults({}, {"pool": count, "stop": stop}), lifetime


def _gravity_mode(get: Settings, up: float, flip: float) -> dict[str, Any]:
    """Cocos2d's `yCoordFlipped: -1` moves particles against their velocity, along both axes."""
    x, y = get("sourcePositionVariancex"), get("sourcePositionVariancey")
    forces = [
        {"type": "radial", "strength": get.random_or_keyed("radialAccel", flip)},
        {
            "type": "tangential",
            "strength": get.random_or_keyed("tangentialAccel", up * flip),
            "axis": [0, 0, 1],
        },
    ]
    if get("rotationIsDir"):
        get.drop("rotationIsDir is dropped: sprites are not rotated to their initial direction")
    return {
        "offset": range_or_constant([-x, -y, 0], [x, y, 0]),
        "heading": get.random_or_keyed("angle", up, 180 * (flip < 0)),
        "speed": get.random_or_keyed("speed"),
        "acceleration": [get("gravityx") * flip, get("gravityy") * up * flip, 0],
        "forces": [force for force in forces if force["strength"]],
    }


def _radius_mode(get: Settings, up: float, is_starling: bool) -> dict[str, Any]:
    first, last = get.random_or_keyed("maxRadius"), get.random_or_keyed("minRadius")
    stays = get("minRadius") == -1 and not is_starling
    spiral = {
        "type": "spiral",
        "strength": get.random_or_keyed("rotatePerSecond", up),
        "phase": get.random_or_keyed(
            "angle", up, 180
        ),  # the engines subtract the offset from the centre
        "radius": first if stays else {"over_life": {"from": first, "to": last}},
    }
    return {"speed": 0, "forces": [spiral]}


def _blending(get: Settings, is_starling: bool) -> tuple[str, bool, bool]:
    """Return our blend mode, whether the texture's alpha counts twice, and whether the particle's
    counts at all. Both engines premultiply textures, and then apply these factors."""
    given = (
        int(get("blendFuncSource", _ONE)),
        int(get("blendFuncDestination", _ONE_MINUS_SRC_ALPHA)),
    )
    source, target = (_WITH_OPAQUE_DESTINATION.get(factor, factor) for factor in given)
    if source in (_ONE, _SRC_ALPHA) and target in (_ONE, _ONE_MINUS_SRC_ALPHA):
        alphas = (
            f"{end}Color{kind}Alpha" for end in ("start", "finish") for kind in ("", "Variance")
        )
        if source == _ONE and target != _ONE and not (is_starling or any(map(get, alphas))):
            get.warn("its alpha is 0 throughout, so it is drawn as added light, as in cocos2d 1.x")
            target = _ONE
        blend = "additive" if target == _ONE else "alpha"
        return blend, source == _SRC_ALPHA, is_starling or (source, target) != (_ONE, _ONE)
    multiplies = source == _DST_COLOR or (source, target) == (_ZERO, _SRC_COLOR)
    blend = (
        "multiply"
        if multiplies and target != _ONE
        else "additive"
        if target in (_ONE, 769)
        else "alpha"
    )
    get.approximate(
        f"the blend factors {given[0]} and {given[1]} are approximated by blend: {blend}"
    )
    return blend, False, True


def _image(get: Settings, folder: Path) -> tuple[str, image_io.Image]:
    name, data = str(get.raw("textureFileName")).strip(), get.raw("textureImageData")
    if (image := image_io.find_image(get.document, name, folder)) is not None:
        return name, image
    missing = (
        f"there is no file {folder / name}; put it there" if name else "no file is named; name one"
    )
    if not (data and isinstance(data, str | bytes)):
        image_io.refuse_outside(get.document, name, folder)
        raise get.error("textureFileName", f"no texture is embedded, and {missing}")
    try:
        return name, image_io.decode_embedded(data)
    except InputError as error:
        raise get.error(
            "textureImageData", f"the embedded texture {error}, and {missing}"
        ) from error


def _color(get: Settings, key: str, uses_alpha: bool) -> Any:
    pairs = [(get(f"{key}{name}"), get(f"{key}Variance{name}")) for name in _CHANNELS]
    if max(mean for mean, _ in pairs) > 2:
        raise get.error(f"{key}Red", "colours run from 0 to 1, not to 255; divide by 255")
    pairs[3] = pairs[3] if uses_alpha else (1.0, 0.0)
    low, high = ([mean + side * variance for mean, variance in pairs] for side in (-1, 1))
    return range_or_constant(low, high) if low != high else [min(max(v, 0.0), 1.0) for v in low]


def _effect_of(get: Settings, path: Path, is_starling: bool) -> dict[str, Any]:
    if not get.has_particle_keys():
        raise no_effect(path, "it has no maxParticles")
    up, flip = (-1, 1) if is_starling else (1, -1 if get("yCoordFlipped") < 0 else 1)
    if get("emitterType") not in (0, 1):
        raise get.error("emitterType", "must be 0 (gravity) or 1 (radius)")
    motion = (
        _radius_mode(get, up * flip, is_starling)
        if get("emitterType")
        else _gravity_mode(get, up, flip)
    )
    emit, lifetime = _emission(get, is_starling)
    blend, darkens, uses_alpha = _blending(get, is_starling)
    name, image = _image(get, path.parent)
    texture = image_io.embed(
        name, image_io.premultiply(image) if darkens else image, "_premultiplied" * darkens
    )

    colors = [_color(get, key, uses_alpha) for key in ("startColor", "finishColor")]
    if is_starling and any(
        isinstance(c, dict) and (min(c["min"]) < 0 or max(c["max"]) > 1) for c in colors
    ):
        get.approximate(
            "colour variances that reach past 0..1 are clamped at birth, not at draw time"
        )
    size = get.random_or_keyed("startParticleSize")
    stays = get("finishParticleSize") == -1 and not is_starling
    # Theirs are clockwise.
    angles = [get.random_or_keyed(key, -1) for key in ("rotationStart", "rotationEnd")]
    over_life = {
        "size": {"from": size, "by": 0}
        if stays
        else {"from": size, "to": get.random_or_keyed("finishParticleSize")},
        "color": _from_to(*colors),
        "angle": _from_to(*angles) or None,
    }
    emitter: dict[str, Any] = {
        # Starling leaves the emitter's position to the game.
        "position": None if is_starling else [get("sourcePositionx"), get("sourcePositiony"), 0],
        "emit": emit,
        "lifetime": lifetime,
        **motion,
        "size": 1,
        "stretch": [
            1,
            image.shape[0] / image.shape[1] if is_starling else 1,
        ],  # Cocos draws squares
        "over_life": without_defaults({}, over_life),
        "material": {"texture": texture, "blend": blend},
    }
    alphas = [min(max(get(f"{end}ColorAlpha"), 0.0), 1.0) for end in ("start", "finish")]
    if is_starling and darkens and alphas != [1, 1]:  # it premultiplies the particle's colour too
        fading = _from_to(*alphas)
        emitter["material"]["intensity"] = fading if len({*alphas}) == 1 else {"over_life": fading}
    if unread := get.unread():
        get.drop(f"these settings are unknown, and dropped: {', '.join(unread[:20])}")
    origin = [0, 0, 0]
    defaults = {
        "position": origin,
        "offset": origin,
        "acceleration": origin,
        "forces": [],
        "stretch": [1, 1],
    }
    longest = lifetime["max"] if isinstance(lifetime, dict) else lifetime
    seconds, ends = 1.5 * longest + emit.get("stop", 0), "stop" in emit or "bursts" in emit
    return effect_2d({"particles": without_defaults(defaults, emitter)}, seconds, ends)
