"""Bends what has been drawn so far: heat haze and shock waves."""

from dataclasses import replace

from fxreel.headless_gl.canvas import Canvas
from fxreel.headless_gl.context import Resources, fill
from fxreel.headless_gl.shot import Shot
from fxreel.headless_gl.sprite_pass import SpritePass


class DistortionPass:
    def __init__(self, resources: Resources, size: tuple[int, int]) -> None:
        self._shifts, self._shift_target = resources.layer(size)
        self._copy, self._copy_target = resources.layer(size)

    def draw(self, sprites: list[SpritePass], shot: Shot, scene: Canvas) -> None:
        self._shift_target.clear()
        for each in sprites:
            each.draw(
                replace(shot, canvas=self._shift_target, features=shot.features | {"DISTORT"})
            )
        scene.texture.use(0)
        self._shifts.use(1)
        fill(self._copy_target, "distort.frag", scene=0, shifts=1)
        self._copy.use(0)
        fill(shot.target, "copy.frag", layer=0)  # a blit would also want to copy the depth
