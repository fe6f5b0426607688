"""Rebuilds the corpus that `compare`'s default is calibrated on, and counts each rule's errors.

Every preset must pass under other drivers, and must fail after each small change that shows.
Whether a change shows is decided by NVIDIA's FLIP, not by any of the rules.
"""

import argparse
import dataclasses
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

import flip_evaluator
import numpy as np
from msgspec.structs import replace

import fxreel
from fxreel.core.images import COLOR, Frame
from fxreel.drawing.frames import draw
from fxreel.effects import presets
from fxreel.effects.analysis.identity import resolved
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.renderer.renderer import Renderer
from fxreel.media.comparing.metrics import Tolerance, measure
from fxreel.media.writing.previews import spread
from fxreel.regression.choosing import DEFAULT_FRAME_COUNT
from fxreel.sim.simulation import Simulation

SHOWS_FROM = 0.1  # FLIP's largest error, for frames seen at 30 pixels a degree
Clip = list[Frame]


def times_of(effect: fxreel.Effect, shift: int = 0) -> list[float]:
    return [
        effect.frame_time(n + shift) for n in spread(range(effect.frame_count), DEFAULT_FRAME_COUNT)
    ]


def clip_of(effect: fxreel.Effect, shift: int = 0) -> Clip:
    return [images[COLOR] for images in draw(effect, times_of(effect, shift), False, [])]


def drivers(mesa: str | None) -> dict[str, dict[str, str]]:
    found = {"llvmpipe": {}, "llvmpipe, 128 bits": {"LP_NATIVE_VECTOR_WIDTH": "128"}}
    found["softpipe"] = {"GALLIUM_DRIVER": "softpipe"}
    if mesa:
        vendor = f"{mesa}/share/glvnd/egl_vendor.d/50_mesa.json"
        found["newer Mesa"] = {
            "LD_LIBRARY_PATH": f"{mesa}/lib",
            "__EGL_VENDOR_LIBRARY_FILENAMES": vendor,
        }
    return found


def under(driver: dict[str, str], names: list[str], size: str) -> dict[str, Clip]:
    with tempfile.TemporaryDirectory() as folder:
        # Two versions of Mesa corrupt each other's cache.
        environment = os.environ | driver | {"MESA_SHADER_CACHE_DIR": folder}
        command = [sys.executable, __file__, *names, "--size", size, "--save", folder]
        subprocess.run(command, env=environment, check=True)
        return {name: list(np.load(f"{folder}/{name}.npy")) for name in names}


def scaled(value: Any, factor: float) -> Any:
    if isinstance(value, dict) and "keys" in value:
        return {"keys": [[time, level * factor] for time, level, *_ in value["keys"]]}
    if isinstance(value, dict):
        return {key: scaled(part, factor) for key, part in value.items()}
    return [scaled(part, factor) for part in value] if isinstance(value, list) else value * factor


def edits(effect: fxreel.Effect) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield changes to the two emitters that cover most of the frame, and to the whole image."""
    cover = {name: sum(h.overdraw) for name, h in fxreel.inspect(effect).emitters.items()}
    for name in sorted(cover, key=lambda name: -cover[name])[:2]:
        emitter, path = effect.emitters[name], f"emitters.{name}"
        written = resolved(effect)["emitters"][name]
        for key in ("alpha", "size", "speed"):
            value = written.get(key, getattr(emitter, key))
            yield f"{key} off by a tenth", {f"{path}.{key}": scaled(value, 0.9)}
        yield "a tint", {f"{path}.by_speed.color": [0.95, 0.95, 1]}
        if emitter.mesh is None:
            blend = "alpha" if emitter.material.blend == "additive" else "additive"
            yield "another blend mode", {f"{path}.material.blend": blend}
            yield "another draw order", {f"{path}.material.order": -9 if blend == "alpha" else 9}
    haze = {"height": 9, "color": "#3060ff", "alpha": 0.004, "blend": "additive"}
    yield "a tint", {"sprites.haze": haze}


def with_one_sprite_moved(effect: fxreel.Effect, pixels: float) -> Clip | None:
    """In the middle frame, move the strongest of the sprites that are under 12 pixels wide."""
    time = times_of(effect)[DEFAULT_FRAME_COUNT // 2]
    snapshot, view, best = Simulation(effect).at(time), View.of(effect, time), (0.0, "", 0)
    for name, particles in snapshot.emitters.items():
        depth, place = view.points(particles.position)[2], view.pixels(particles.position)
        width = particles.appearance.size * view.pixels_per_unit(depth)
        inside = ((place > 8) & (place < np.array(view.size)[:, None] - 8)).all(axis=0)
        strength = (
            particles.appearance.color[3] * width * (width < 12) * inside * (depth > view.near)
        )
        if particles.alive and effect.emitters[name].mesh is None:
            best = max(best, (float(strength.max()), name, int(strength.argmax())))
    if not best[0]:
        return None
    _, name, row = best
    position = snapshot.emitters[name].position.copy()
    scale = view.pixels_per_unit(view.points(position[:, row : row + 1])[2]).item()
    position[:, row] += view.axes[0] * pixels / scale
    moved = snapshot.emitters | {
        name: dataclasses.replace(snapshot.emitters[name], position=position)
    }
    with Renderer(effect, False, [COLOR]) as renderer:
        return [
            renderer.frame(
                snapshot.time,
                lambda _: replace(snapshot, states={("emitters", n): e for n, e in moved.items()}),
            )[COLOR]()
        ]


def changed(name: str, size: tuple[int, int], clip: Clip) -> Iterator[tuple[str, Clip, Clip]]:
    effect = fxreel.load(name, size=size)
    yield "a frame's shift in time", clip, clip_of(effect, shift=1)
    for kind, pixels in (("one sprite moved", 3), ("one sprite removed", 1e5)):
        if moved := with_one_sprite_moved(effect, pixels):
            yield kind, [clip[DEFAULT_FRAME_COUNT // 2]], moved
    for kind, settings in edits(effect):
        yield kind, clip, clip_of(fxreel.load(name, size=size, set=settings))


def shows(first: Clip, second: Clip) -> bool:
    for a, b in zip(first, second, strict=True):
        rows, columns = np.nonzero((a != b).any(axis=2))
        if not len(rows):
            continue
        box = tuple(slice(max(axis.min() - 16, 0), axis.max() + 17) for axis in (rows, columns))
        pair = [frame[box][..., :3] / np.float32(255) for frame in (a, b)]
        errors = flip_evaluator.evaluate(*pair, "LDR", applyMagma=False, parameters={"ppd": 30.0})
        if errors[0].max() >= SHOWS_FROM:
            return True
    return False


def scores(first: Clip, second: Clip) -> tuple[float, ...]:
    """Return what each rule looks at, in the worst frame."""
    rows = []
    for a, b in zip(first, second, strict=True):
        found, errors = measure(a, b, Tolerance()), abs(a[..., :3].astype(float) - b[..., :3])
        outliers = errors.max(axis=2)
        rows.append(
            (
                not found.passes,
                np.sqrt((errors**2).mean()),
                (outliers > 8).mean(),
                found.local.value,
                found.bias.value,
            )
        )
    return tuple(np.max(rows, axis=0).tolist())


def table(passing: Any, failing: Any) -> None:
    tight = passing.max(axis=0)
    rules = (
        ("fxreel's default", 0, 0.5),
        ("mean error: RMS above 2", 1, 2.0),
        (f"mean error, tuned on this corpus: RMS above {tight[1]:.2f}", 1, tight[1]),
        ("pixel count: 0.1% off by more than 8", 2, 0.001),
        (f"pixel count, tuned on this corpus: {tight[2]:.4%}", 2, tight[2]),
    )
    print(f"\n| rule | false alarms of {len(passing)} | misses of {len(failing)} |\n|---|---|---|")
    for label, column, limit in rules:
        alarms, misses = (passing[:, column] > limit).sum(), (failing[:, column] <= limit).sum()
        print(f"| {label} | {alarms} | {misses} |")
    print(f"\nBetween drivers, local error reached {tight[3]:.2f} and bias {tight[4]:.2f}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(presets.files()))
    parser.add_argument("--size", default="480x270")
    parser.add_argument("--mesa", metavar="PREFIX", help="where conda-forge's mesalib is installed")
    parser.add_argument("--save", help=argparse.SUPPRESS)
    options = parser.parse_args()
    width, height = map(int, options.size.split("x"))
    if options.save:
        for name in options.presets:
            np.save(f"{options.save}/{name}", clip_of(fxreel.load(name, size=(width, height))))
        return 0

    passing, failing, kinds = [], [], Counter[str]()
    others = {k: under(v, options.presets, options.size) for k, v in drivers(options.mesa).items()}
    for name in options.presets:
        clip = clip_of(fxreel.load(name, size=(width, height)))
        for label, clips in others.items():
            passing.append(score := scores(clip, clips[name]))
            if score[0]:
                print(f"false alarm: {name}, {label}: {score[3:]}", flush=True)
        for kind, first, second in changed(name, (width, height), clip):
            visible = shows(first, second)
            kinds[kind if visible else "left out, as they do not show"] += 1
            failing += [scores(first, second)] if visible else []
            if visible and not failing[-1][0]:
                print(f"miss: {name}, {kind}: {failing[-1][3:]}", flush=True)
    table(np.array(passing), np.array(failing))
    print(*(f"{kind}: {count}" for kind, count in kinds.items()), sep="\n")
    return int(any(score[0] for score in passing) or not all(score[0] for score in failing))


if __name__ == "__main__":
    sys.exit(main())
