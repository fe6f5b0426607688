"""`load`: an effect read with its changes, and then fitted."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

from fxreel.changes import overrides_of
from fxreel.core.plain import plain
from fxreel.effects.loading import loader
from fxreel.effects.loading.locating import locate
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.framing.fitting import resolve_auto
from fxreel.media.files.staging import AnyPath
from fxreel.options import Changes

Source = Effect | AnyPath | Mapping[str, Any]


def _clip_html(effect: Effect) -> str:
    from fxreel.notebook import clip_html

    return clip_html(effect)


Effect._repr_html_ = _clip_html  # type: ignore[attr-defined]  # the schema cannot render


def load(source: AnyPath | Mapping[str, Any], **changes: Unpack[Changes]) -> Effect:
    """Load and validate an effect from a file, a preset's name, or a mapping like a file's.

    Raises EffectError with every problem that was found.
    """
    if isinstance(source, Mapping):
        return resolve_auto(loader.load_mapping(plain(source), overrides_of(changes)))
    if isinstance(source, Effect):
        raise InputError(f"{source.origin}: is already loaded; to change it, load its source again")
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"{source!r:.60}: is no effect; give a path, a preset's name or a mapping")
    return resolve_auto(loader.load_file(locate(source), overrides_of(changes)))


def effect_of(source: Source) -> Effect:
    return source if isinstance(source, Effect) else load(source)
