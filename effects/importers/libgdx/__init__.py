"""libGDX's 2D particle effects. Their times are milliseconds.

Velocity, angle, wind and gravity set the velocity directly over the lifetime: nothing is
integrated. That is our `steer` force.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from fxreel.effects import limits
from fxreel.effects.files.document import Approximated, Document, Dropped
from fxreel.effects.files.text import decode_text
from fxreel.effects.importers import OwnValues, image_io
from fxreel.effects.importers.libgdx.images import GdxImages
from fxreel.effects.importers.libgdx.text_format import Section, Source, parse
from fxreel.effects.importers.libgdx.values import (
    Cycle,
    Scaled,
    clamped,
    paired,
    span_of,
    timeline_of,
)
from fxreel.effects.importers.translation import (
    brief,
    effect_2d,
    range_or_constant,
    unused_name,
    without_defaults,
)

MAX_IMAGES = 256
_FRAME = 0.016  # libGDX counts whole milliseconds
_NEEDED = ("duration", "count", "emission", "life", "x scale", "tint", "transparency", "options")
_OPTIONAL = {"delay", "life offset", "x offset", "y offset", "y scale", "rotation", "angle", "wind"}
_OPTIONAL |= {"spawn shape", "spawn width", "spawn height", "velocity", "gravity"}


class _Emitter:
    def __init__(
        self, source: Source, document: Document, images: GdxImages, assets: image_io.Assets
    ) -> None:
        self._source, self._document, self._images, self._assets = source, document, images, assets
        for name in (*_NEEDED, "image paths"):
            if name not in source.sections:
                message = (
                    f'"{source.name}" has no {name} section; the file is cut short: save it again'
                )
                raise document.fatal(source.line, message)
        for name in sorted(source.sections.keys() - {*_NEEDED, *_OPTIONAL, "image paths"}):
            self._drop(f'the section "{name}" is unknown, and dropped')
        self._options = source.sections["options"]
        delay, duration = (
            self._mean(name, span_of(self._section(name))) / 1000 for name in ("delay", "duration")
        )
        self._is_one_frame = 0 < duration < _FRAME  # it then emits for the whole of that frame
        duration = _FRAME if self._is_one_frame else max(duration, 0.002)
        self.cycle = Cycle(max(delay, 0.0), duration, self._is("continuous"))
        self.max_lifetime = max(self._scaled("life").extreme(1)) / 1000

    def _section(self, name: str) -> Section:
        return self._source.sections.get(name) or Section(self._document, name, self._source.line)

    def _scaled(self, name: str) -> Scaled:
        return Scaled.of(self._section(name))

    def _is(self, option: str) -> bool:
        return bool(self._options.number(option, 0))

    def _drop(self, message: str) -> None:
        self._document.warn((), Dropped(f'"{self._source.name}": {message}'))

    def _approximate(self, message: str) -> None:
        self._document.warn((), Approximated(f'"{self._source.name}": {message}'))

    def _mean(self, name: str, span: tuple[float, float]) -> float:
        if span[0] != span[1]:
            self._approximate(f"the {name} is random for each run; its mean is used")
        return sum(span) / 2

    def _emit(self) -> dict[str, Any]:
        cycle, count, emission = self.cycle, self._section("count"), self._scaled("emission")
        least, most = int(count.number("min")), int(count.number("max"))
        active_span = {
            "start": cycle.delay or None,
            "stop": None if cycle.repeats else cycle.delay + cycle.duration,
        }
        if least > 0 and (least >= most or max(emission.extreme(1)) <= 0):
            return without_defaults({}, {"pool": min(least, most), **active_span})
        if self._is_one_frame:
            emission = replace(emission, times=(0.0,), scaling=emission.scaling[-1:])
        kept = max(least, 0) or None
        if kept and cycle.repeats and cycle.delay:
            self._approximate("the minimum count is kept up during the delay too")
        if emission.is_random and cycle.repeats:
            self._approximate("the emission rate is sampled once, not again for each run")
        first = {"time": cycle.delay, "count": max(least, 1)}  # libGDX begins with one at once
        rate = cycle.random_between(emission, 1, 0.0, idle=0)
        return without_defaults(
            {},
            {"rate": rate, "bursts": [first], "min_alive": kept, "max_alive": most} | active_span,
        )

    def _lifetime(self) -> Any:
        life = self._scaled("life")
        if life.is_random and not self._section("life").number("independent", 0):
            self._approximate(
                "the lifetime is sampled for each particle; libGDX samples it once a run"
            )
        if any(self._scaled("life offset").extreme(1)):
            self._drop("the life offset is dropped: particles begin at age 0")
        return self.cycle.random_between(life, 0.001, limits.MIN_LIFETIME)

    def _spawn_shape(self) -> tuple[dict[str, Any], bool]:
        """Return where particles are born, and whether that is an ellipse's edge."""
        spawn = self._section("spawn shape")
        kind, on_edge = spawn.word("shape", "point"), bool(spawn.number("edges", 0))
        if kind not in ("point", "line", "square", "ellipse"):
            raise self._document.fatal(
                spawn.line, f'shape "{kind}": use point, line, square or ellipse'
            )
        (left, right), (bottom, top) = (span_of(self._section(f"{axis} offset")) for axis in "xy")
        offset = range_or_constant([left, bottom, 0], [right, top, 0])
        if kind == "point":
            return {"offset": offset}, False
        sides = [self._scaled(f"spawn {name}") for name in ("width", "height")]
        if any(side.is_random for side in sides):
            self._approximate(
                "the spawn width and height are random for each run; their means are used"
            )
        times = tuple(sorted({*sides[0].times, *sides[1].times}))
        widths, heights = (
            np.interp(times, s.times, np.add(s.extreme(0), s.extreme(1)) / 2) for s in sides
        )
        width, height = (float(side[abs(side).argmax()]) for side in (widths, heights))
        shape: dict[str, Any] = {"type": "box", "size": [abs(width), abs(height), 0]}
        if kind == "line":
            degrees, middle = math.degrees(math.atan2(height, width)), [width / 2, height / 2, 0]
            shape = {
                "type": "line",
                "length": math.hypot(width, height),
                "position": middle,
                "rotation": [0, 0, degrees],
            }
        elif kind == "ellipse":
            if not (width and height):
                return {"offset": offset}, False
            # libGDX's `top` is the half with y below 0. A circle's -z is turned to +y.
            side = spawn.word("side", "both") if on_edge else "both"
            shape = {"type": "circle", "radius": 0.5, "scale": [abs(width), 1, abs(height)]}
            shape |= {"rotation": [-90 if side == "top" else 90, 0, 0]}
            shape |= without_defaults(
                {},
                {"emit_from": "edge" if on_edge else None, "arc": None if side == "both" else 179},
            )
        scales = [
            [
                max(abs(w / (width or 1)), 1e-6) if width else 1,
                max(abs(h / (height or 1)), 1e-6) if height else 1,
                1,
            ]
            for w, h in zip(widths.tolist(), heights.tolist(), strict=True)
        ]
        scale = self.cycle.keys(times, scales)
        if scale != [1, 1, 1] and offset != [0, 0, 0]:
            self._approximate("the x and y offsets grow and shrink with the spawn shape")
        return {"shape": shape, "scale": scale, "offset": offset}, kind == "ellipse" and on_edge

    def _forces(self, on_edge: bool) -> list[dict[str, Any]]:
        if not self._section("velocity").is_active:  # then wind and gravity are ignored too
            return []
        angle = self._scaled("angle")
        outwards = on_edge and len(angle.times) == 1
        steer = {
            "type": "steer",
            "strength": self._scaled("velocity").random_keyed_or_over_life(),
            "heading": None if outwards else angle.random_keyed_or_over_life(),
            "drift_x": self._scaled("wind").random_keyed_or_over_life(),
            "drift_y": self._scaled("gravity").random_keyed_or_over_life(),
            "align": self._is("aligned") and not outwards,
            "keep_heading": outwards or None,
        }
        if outwards and self._is("aligned"):
            self._drop("aligned is dropped for particles on the ellipse's edge")
        return [without_defaults({"drift_x": 0, "drift_y": 0, "align": False}, steer)]

    def _resting_angle(self) -> Any:
        """Without a velocity, libGDX aligns a sprite once, and only if its rotation is constant."""
        angle, rotation = self._scaled("angle"), self._scaled("rotation")
        is_still = not self._section("velocity").is_active and self._section("rotation").is_active
        is_constant = len(angle.times) == len(rotation.times) == 1
        if not (self._is("aligned") and is_still and is_constant):
            return None
        return range_or_constant(angle.extreme(0)[0], angle.extreme(1)[0]) or None

    def _appearance(self, aspect: float) -> dict[str, Any]:
        tint = self._section("tint")
        colors = tint.numbers("colors")
        if len(colors) % 3 or not 0 <= min(colors) <= max(colors) <= 1:
            raise self._document.fatal(
                tint.line, "a tint is three channels from 0 to 1, not to 255"
            )
        times = timeline_of(tint, len(colors) // 3)
        keys = [[time, colors[3 * n : 3 * n + 3]] for n, time in enumerate(times)]
        wide, high = self._scaled("x scale"), self._scaled("y scale")
        over_life = {
            "color": keys if len(keys) > 1 else keys[0][1],
            "alpha": clamped(replace(self._scaled("transparency"), is_relative=False), 1.0),
            "angle": self._scaled("rotation").over_life() or None,
        }
        stretch = None if self._section("y scale").is_active else [1, aspect]
        if stretch is None:
            over_life["stretch"] = paired(wide, high)
        elif min(wide.extreme(0)) < 0:
            if wide.is_random:
                self._approximate(
                    "with a negative scale, width and height are sampled independently"
                )
            over_life["stretch"] = paired(wide, wide)  # unlike a size, it can mirror
        else:
            over_life["size"] = clamped(wide, limits.NUMBER)
        return without_defaults(
            {},
            {
                "angle": self._resting_angle(),
                "stretch": stretch,
                "over_life": without_defaults({"alpha": 1}, over_life),
            },
        )

    def _material(self) -> tuple[dict[str, Any], float]:
        """Return the material, and the first image's aspect ratio (height / width)."""
        section, mode = self._section("image paths"), self._options.word("spriteMode", "single")
        if mode not in ("single", "random", "animated"):
            raise self._document.fatal(
                self._options.line, f'spriteMode "{mode}": use single, random or animated'
            )
        names = section.paths[: 1 if mode == "single" else MAX_IMAGES]
        if not names:
            raise self._document.fatal(
                section.line, f'"{self._source.name}" names no image; add one'
            )
        additive = self._is("additive")
        form = ("_light" if additive else "_straight") * self._is("premultipliedAlpha")
        images = [self._images.found(name, section.line) for name in names]
        if form:
            images = [image_io.unpremultiply(image, not additive) for image in images]
        material: dict[str, Any] = {"texture": self._assets.image(names[0], images[0], form)}
        if len({image.shape for image in images}) > 1:
            self._approximate("the images differ in size; all are drawn in the shape of the first")
        if len(names) > 1 and mode == "animated":
            sheet, grid = image_io.as_flipbook(images)
            texture = self._assets.image(names[0], sheet, f"{form}_frames")
            material = {"texture": texture, "flipbook": {"grid": grid, "frames": len(names)}}
        elif len(names) > 1:
            textures = (
                self._assets.image(name, image, form)
                for name, image in zip(names, images, strict=True)
            )
            material = {"texture": {"choose": list(textures)}}
        height, width = images[0].shape[:2]
        return material | {"blend": "additive" if additive else "alpha"}, height / width

    def translated(self, order: int) -> dict[str, Any]:
        (spawn_shape, on_edge), (material, aspect) = self._spawn_shape(), self._material()
        emitter = {"emit": self._emit(), **spawn_shape, "lifetime": self._lifetime(), "speed": 0}
        emitter |= {"forces": self._forces(on_edge), "size": 1, **self._appearance(aspect)}
        emitter["material"] = without_defaults({"order": 0}, material | {"order": order})
        return without_defaults(
            {"offset": [0, 0, 0], "scale": [1, 1, 1], "forces": [], "stretch": [1, 1]}, emitter
        )


def translate(data: bytes, path: Path) -> Document:
    document = Document(str(path))
    sources = parse(decode_text(data, path), document)
    images, assets = GdxImages(document, path.parent), image_io.Assets()
    if len(sources) > limits.IMPORTED_EMITTERS:
        raise document.fatal(
            0, f"has more emitters than the limit of {limits.IMPORTED_EMITTERS}; use fewer"
        )
    emitters: dict[str, Any] = {}
    seconds, ends = 0.0, True
    for order, source in enumerate(sources):
        emitter, name = _Emitter(source, document, images, assets), source.name or "particles"
        while name in emitters:
            name += f"_{order + 1}"
        emitters[name], cycle = emitter.translated(order), emitter.cycle
        seconds = max(seconds, cycle.delay + cycle.duration + emitter.max_lifetime)
        ends = ends and not cycle.repeats
    document.data = effect_2d(emitters, seconds, ends)
    return document


def own_values(data: bytes, path: Path) -> OwnValues:
    found: OwnValues = {}
    for source in parse(decode_text(data, path), Document(str(path))):
        values = found[unused_name(source.name, found)] = {}
        for section in source.sections.values():
            heading = section.name.title()
            values |= {f"{heading} {key}": brief(text) for key, text in section.written.items()}
            values |= {heading: brief(", ".join(section.paths))} if section.paths else {}
    return found
