"""Draws a texture for the picker, in a worker."""

from pathlib import Path

import fxreel
from fxreel.core.images import COLOR, Frame
from fxreel.core.workers import TaskControl
from fxreel.drawing.frames import draw
from fxreel.effects.files.paths import Inherited

THUMBNAIL = 96  # pixels


def draw_thumbnail(_: TaskControl, name: str, folder: Path) -> Frame:
    texture = Inherited(name)
    texture.folder = folder

    def staged(height: float) -> fxreel.Effect:
        sprite = {"texture": texture, "height": height}
        frame = {"output": {"size": [THUMBNAIL] * 2}, "background": "#101114", "blending": "srgb"}
        return fxreel.load(frame | {"sprites": {"it": sprite}})

    image = staged(1).sprites["it"].texture
    height, width = (1, 1) if image.computed else image.pixels().shape[:2]
    effect = staged(0.94 * min(height / width, 1))
    [images] = draw(effect, [0.0], False, [])
    return images[COLOR]
