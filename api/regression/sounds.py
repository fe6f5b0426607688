"""Tells whether an effect's sound is still what its golden heard."""

import hashlib

from msgspec.structs import astuple

from fxreel.effects.analysis.identity import asset_hashes
from fxreel.effects.analysis.recorded_timing import soundtrack_of
from fxreel.effects.schema.effect import Effect
from fxreel.regression.goldens import Sound


def _source_of(effect: Effect) -> str:
    if (track := soundtrack_of(effect)) is None:
        return ""
    playing = asset_hashes(effect)[track.source.path.name], astuple(track)[1:], effect.duration
    return hashlib.sha256(repr(playing).encode()).hexdigest()[:32]


def sound_of(effect: Effect, known: Sound | None = None) -> Sound:
    """Nothing is decoded if it is played from the same source as a sound that is `known`."""
    source, track = _source_of(effect), soundtrack_of(effect)
    if known is not None and known.source == source:
        return known
    if track is None:
        return Sound()
    from fxreel.media.reading.sound import digest

    return Sound(source=source, samples=digest(track, effect.duration))


def sound_problem(was: Sound, effect: Effect) -> str:
    if (now := sound_of(effect, was)).samples == was.samples:
        return ""
    return "the sound " + (
        "differs" if was.samples and now.samples else "is new" if now.samples else "is gone"
    )
