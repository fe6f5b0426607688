"""The work that workers do beside the preview: thumbnails and exports."""

import os
from dataclasses import dataclass
from pathlib import Path

import fxreel
from fxreel.drawing import draw
from fxreel.editor.worker import Link
from fxreel.effects import loader
from fxreel.effects.paths import Inherited
from fxreel.frames.formats import FORMATS
from fxreel.frames.writer import DEFAULT_CRF, Frame, Writer
from fxreel.loading import Changes, overrides_of, settled

THUMBNAIL = 96  # pixels

# How each kind of export ends its name.
EXPORTS = {
    f"{ending} {'still' if kind.is_still else 'clip'}": f".{ending}"
    for ending, kind in FORMATS.items()
}
EXPORTS |= {f"{e} sequence": f"/%04d.{e}" for e, kind in FORMATS.items() if kind.is_still}
EXPORTS["sprite sheet"] = "_sheet.png"


def draw_thumbnail(_: Link, name: str, folder: Path) -> Frame:
    texture = Inherited(name)
    texture.folder = folder

    def staged(height: float) -> fxreel.Effect:
        sprite = {"texture": texture, "height": height}
        frame = {"output": {"size": [THUMBNAIL] * 2}, "background": "#101114", "blending": "srgb"}
        return fxreel.load(frame | {"sprites": {"it": sprite}})

    image = staged(1).sprites["it"].texture
    height, width = (1, 1) if image.computed else image.pixels().shape[:2]
    effect = staged(0.94 * min(height / width, 1))
    [pictures] = draw(effect, [0.0], False, [])
    return pictures["uint8"]


@dataclass
class Export:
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
        return os.path.exists(self.output.replace("/%04d.", "/0000."))


def export(link: Link, text: str, path: Path, wanted: Export, time: float) -> fxreel.Rendered:
    """Render the text as it is now, saved or not. A still shows `time`."""
    changes = overrides_of(Changes(size=wanted.size, quality=wanted.quality))
    effect = settled(loader.load_text(text, path, changes))
    is_sheet = wanted.kind == "sprite sheet"
    return fxreel.render(
        effect,
        [] if is_sheet else wanted.output,
        sheet=wanted.output if is_sheet else None,
        time=time if wanted.kind.endswith("still") else None,
        transparent=wanted.transparent and wanted.writer.holds_alpha,
        crf=wanted.crf if wanted.writer.takes_crf else None,
        progress=link.progress,
    )
