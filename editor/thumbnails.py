"""Draws a texture for the picker, in a worker."""

from pathlib import Path

import fxreel
from fxreel.drawing import draw
from fxreel.editor.worker import Link
from fxreel.effects.paths import Inherited
from fxreel.media.writer import Frame

THUMBNAIL = 96  # pixels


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
