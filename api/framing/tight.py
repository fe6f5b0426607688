"""`camera.tight`: bounds are loose round soft sprites and smoke, so this looks at the pictures."""

import math

import numpy as np

from fxreel.core.exact import Floats, column, length, product
from fxreel.core.images import COLOR
from fxreel.drawing.frames import draw
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.shot.camera import CameraOrbit
from fxreel.effects.values.forms import evaluate
from fxreel.headless_gl.draw_list.view import View

FILL = 0.96
_SIDE = 192  # pixels, of the longer side of the trial frames
_SHOWS_FROM = 3  # of 255
_SIDES = 8  # that a turntable is seen from


def _trial(effect: Effect, degrees: float) -> Effect:
    """Compiled code draws the same on every machine. A glow has no edge, so it is left out."""
    camera, output = effect.camera, effect.output
    size = tuple(max(round(side * _SIDE / max(output.size)), 8) for side in output.size)
    plain = {
        "size": size,
        "rasterizer": "splat",
        "supersample": 1,
        "motion_blur": 0.0,
        "only": (),
        "show": "color",
    }
    orbit = camera.orbit or CameraOrbit.model_validate({"speed": 0})
    turned = {
        "orbit": orbit.model_copy(update={"phase": orbit.phase + degrees}),
        "depth_of_field": None,
    }
    return effect.model_copy(
        update={
            "output": output.model_copy(update=plain),
            "camera": camera.model_copy(update=turned),
            "post": effect.post.model_copy(update={"bloom": None}),
        }
    )


def _shown_box(effect: Effect) -> Floats:
    """Return the least and the greatest x and y of what shows, from -1 to 1 and with y up."""
    count = min(math.ceil(effect.duration * 30), 3000)  # not by frames: the fps must not matter
    times = (effect.duration * index / count for index in range(count + (not effect.loop)))
    shown = np.zeros(effect.output.size[::-1], bool)
    for images in draw(effect, times, True, []):
        shown |= images[COLOR][::-1, :, 3] >= _SHOWS_FROM
    if not shown.any():
        return np.array([[-1.0, -1.0], [1.0, 1.0]])
    found = np.argwhere(shown)[:, ::-1]
    ends: Floats = np.array([found.min(axis=0), found.max(axis=0) + 1]) / effect.output.size
    return ends * 2 - 1


def tightened(effect: Effect, from_all_sides: bool) -> Effect:
    camera, turns = effect.camera, range(0, 360, 360 // _SIDES) if from_all_sides else [0]
    boxes = np.array([_shown_box(_trial(effect, degrees)) for degrees in turns])
    low, high = boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)
    middle = (low + high) / 2 * (not from_all_sides and camera.orbit is None)
    zoom = float(np.maximum(high - middle, middle - low).max()) / FILL
    view, eye, target = (
        View.of(effect, 0),
        evaluate(camera.position, 0),
        column(camera.target_at(0)[:, 0]),
    )
    aside = product(view.axes[:2].T, (middle * view.size / 2)[:, None]) / view.pixels_per_unit(
        length(target - eye)
    )
    changes: dict[str, object] = {"look_at": tuple((target + aside)[:, 0].tolist())}
    if view.perspective:
        changes["fov"] = round(
            math.degrees(2 * math.atan(zoom * view.size[1] / (2 * view.focal))), 6
        )
    else:
        changes["position"] = tuple((eye + aside)[:, 0].tolist())
        changes["ortho_height"] = zoom * view.size[1] / view.focal
    return effect.model_copy(update={"camera": camera.model_copy(update=changes)})
