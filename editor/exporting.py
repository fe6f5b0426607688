"""What can be exported, and the worker's task that does it."""

import os
from pathlib import Path

from msgspec import Struct

import fxreel
from fxreel.changes import overrides_of
from fxreel.core.workers import TaskControl
from fxreel.effects.loading import loader
from fxreel.framing.fitting import resolve_auto
from fxreel.media.files.pattern import Pattern
from fxreel.media.writing.formats import FORMATS
from fxreel.media.writing.options import DEFAULT_CRF
from fxreel.media.writing.writer import Writer
from fxreel.options import Changes

# How each kind of export ends its name.
EXPORTS = {
    f"{ending} {'still' if kind.is_still else 'clip'}": f".{ending}"
    for ending, kind in FORMATS.items()
}
EXPORTS |= {f"{e} sequence": f"/%04d.{e}" for e, kind in FORMATS.items() if kind.is_still}
EXPORTS["sprite sheet"] = "_sheet.png"


class Export(Struct):
    kind: str
    stem: str  # the output's path, without its ending
    size: tuple[int, int] | None = None
    quality: str = "normal"
    transparent: bool = False
    crf: int = DEFAULT_CRF

    @property
    def output(self) -> str:
        return os.path.expanduser(self.stem) + EXPORTS[self.kind]

    @property
    def writer(self) -> type[Writer]:
        return FORMATS[Path(f"a{EXPORTS[self.kind]}").suffix[1:]]

    @property
    def would_replace(self) -> bool:
        if self.kind.endswith("sequence") and (pattern := Pattern.parse(Path(self.output))):
            return bool(pattern.existing())
        return os.path.exists(self.output)


def export(
    control: TaskControl, text: str, path: Path, wanted: Export, time: float
) -> fxreel.Rendered:
    """Render the text as it is now, saved or not. A still shows `time`."""
    changes = overrides_of(Changes(size=wanted.size, quality=wanted.quality))
    effect = resolve_auto(loader.load_text(text, path, changes))
    is_sheet = wanted.kind == "sprite sheet"
    return fxreel.render(
        effect,
        [] if is_sheet else wanted.output,
        sheet=wanted.output if is_sheet else None,
        time=time if wanted.kind.endswith("still") else None,
        transparent=wanted.transparent and wanted.writer.supports_alpha,
        crf=wanted.crf if wanted.writer.supports_crf else None,
        progress=control.progress,
    )
