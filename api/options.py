"""The keyword options that several functions share. It is light, so that commands can read it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from fxreel.media.writing.options import OUTPUT_OPTIONS, flag_of

__all__ = ["OUTPUT_OPTIONS", "Changes", "flag_of"]


class Changes(TypedDict, total=False):
    """What to change in an effect as it is loaded. None changes nothing."""

    set: Mapping[str, Any] | Iterable[str] | None  # {PATH: value}, or "PATH=VALUE" texts
    size: tuple[int, int] | None
    fps: float | str | None
    frame_count: int | None
    duration: float | str | None
    seed: int | None
    quality: str | None
    supersample: int | None
    motion_blur: float | None
    move: str | None
    animation: str | None
    rasterizer: str | None
    only: str | Sequence[str] | None
