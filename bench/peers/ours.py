"""fxreel itself, timed by the same code as its peers."""

from collections.abc import Iterator
from pathlib import Path

import fxreel
from common import Frame, main
from fxreel.core.images import COLOR
from fxreel.drawing import draw
from scenes import SCENES, Scene


def render(scene: Scene) -> Iterator[Frame]:
    """Yield the scene's frames as RGBA, as `fxreel render` hands them to its writers."""
    name = next(name for name, known in SCENES.items() if known == scene)
    effect = fxreel.load(Path(__file__).parent.parent / "scenes" / f"{name}.yaml")
    for frame in draw(effect, map(effect.frame_time, range(effect.frame_count)), False, []):
        yield frame[COLOR].data


if __name__ == "__main__":
    main("fxreel", render)
