"""fxreel itself, timed by the same code as its peers."""

from collections.abc import Iterator

import fxreel
from common import Frame, run
from fxreel.core.images import COLOR
from fxreel.drawing.frames import draw
from scenes import SCENE_FOLDER, SCENES, STAGES, Scene, Stage

ALL_SCENES: dict[str, Scene | Stage] = {**SCENES, **STAGES}


def render(scene: Scene | Stage) -> Iterator[Frame]:
    """Yield the scene's frames as RGBA, as `fxreel render` hands them to its writers."""
    name = next(name for name, known in ALL_SCENES.items() if known == scene)
    effect = fxreel.load(SCENE_FOLDER / f"{name}.yaml")
    for frame in draw(effect, map(effect.frame_time, range(effect.frame_count)), False, []):
        yield frame[COLOR].data


if __name__ == "__main__":
    run("fxreel", render, ALL_SCENES)
