"""Times expressions and shaders beside what they restate, and edits of a shader.

python bench/programs.py [expressions|shaders|edits|neighbours ...]
"""

import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, closing
from pathlib import Path
from typing import Any

import fxreel
from editor import PANEL, settle
from fxreel.editor.document import EffectDocument
from fxreel.editor.session import Session
from fxreel.effects import presets
from fxreel.sim.neighbours import near_pairs
from simulation import seconds_a_step

TURNS = 3
FORCES = {
    "gravity": ({"type": "gravity"}, "vec3(0, -9.81, 0)"),
    "drag": ({"type": "drag"}, "-velocity"),
    "attractor": (
        {"type": "attractor"},
        "-position / (dot(position, position) + 0.01) / sqrt(dot(position, position) + 0.01)",
    ),
    "radial": ({"type": "radial"}, "normalize(position)"),
}
TEXTURED = """shader_type spatial;
render_mode unshaded;
uniform sampler2D image : source_color, repeat_disable;
void fragment() {
    vec4 color = COLOR * texture(image, UV);
    ALBEDO = color.rgb;
    ALPHA = color.a;
}"""
DISC = """shader_type spatial;
render_mode unshaded, blend_add;
void fragment() {
    vec2 at = UV * 2.0 - 1.0;
    float inside = max(1.0 - dot(at, at), 0.0);
    ALBEDO = COLOR.rgb;
    ALPHA = COLOR.a * inside * inside;
}"""
LIT = "shader_type spatial;\nvoid fragment() { ALBEDO = COLOR.rgb; ROUGHNESS = 0.5; }"
NOISE = """shader_type spatial;
render_mode unshaded;
float corner(ivec2 cell) {
    uint bits = uint(cell.x) * 0x9E3779B1u ^ uint(cell.y) * 0x85EBCA77u;
    return float((bits ^ bits >> 15u) * 0x2C1B3C6Du >> 8u) / 16777216.0;
}
float noise(vec2 at) {
    ivec2 cell = ivec2(floor(at));
    vec2 t = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(corner(cell), corner(cell + ivec2(1, 0)), t.x),
               mix(corner(cell + ivec2(0, 1)), corner(cell + 1), t.x), t.y);
}
void fragment() {
    float fade = 1.0 - 2.0 * length(UV - 0.5), sum = 0.0;
    if (fade <= 0.0) discard;
    for (int octave = 0; octave < 3; octave++)
        sum += noise(UV * float(4 << octave) + TIME + NODE_POSITION_WORLD.xy) / float(2 << octave);
    ALBEDO = COLOR.rgb;
    ALPHA = COLOR.a * sum * fade;
}"""


def in_turns(*timers: Any) -> list[float]:
    return [
        min(each)
        for each in zip(*([timer() for timer in timers] for _ in range(TURNS)), strict=True)
    ]


def row(label: str, first: float, second: float) -> None:
    print(
        f"| {label} | {1000 * first:.1f} | {1000 * second:.1f} | {second / first:.2f} |", flush=True
    )


def expressions() -> None:
    print("| a step of a million particles | the force, ms | as a field, ms | ratio |")
    for name, (force, text) in FORCES.items():
        both = force, {"type": "field", "acceleration": {"expr": text}}
        cloud = ({"shape": {"type": "sphere"}, "forces": [each]} for each in both)
        row(name, *in_turns(*(lambda e=e: seconds_a_step(e, 1_000_000, 0.25) for e in cloud)))


def frame_timer(effect: dict[str, Any], rasterizer: str = "splat") -> Any:
    loaded = fxreel.load(effect, size=(1920, 1080), rasterizer=rasterizer)

    def timer() -> float:
        ends = [time.perf_counter() for _ in fxreel.frames(loaded, frames=range(4))]
        return (ends[-1] - ends[0]) / 3

    return timer


def shaded(text: str, **uniforms: Any) -> dict[str, Any]:
    Path(name := f"{abs(hash(text))}.gdshader").write_text(text)
    return {"shader": name, "uniforms": uniforms}


def sprites(count: int, size: float, material: dict[str, Any]) -> dict[str, Any]:
    cloud = {"emit": {"pool": count}, "lifetime": 99, "shape": {"type": "box", "size": [12, 7, 2]}}
    cloud |= {"size": size, "alpha": 0.3, "speed": 0.2, "material": material}
    return {"camera": {"position": [0, 0, 10]}, "emitters": {"a": cloud}}


def balls(surface: dict[str, Any]) -> dict[str, Any]:
    ball = {"shape": "sphere", "scale": 1.4} | surface
    return {
        "camera": {"position": [0, 0, 7], "orbit": {"speed": 5}},
        "lights": {"sun": {"type": "directional", "position": [1, 2, 3]}},
        "meshes": {
            str(n): ball | {"position": [1.5 * (n % 6) - 3.7, 1.5 * (n // 6) - 1.5, 0]}
            for n in range(18)
        },
    }


def shaders() -> None:
    print("| a frame at 1080p | the material, ms | as a shader, ms | ratio |")
    pairs = {
        "2,000 large textured sprites": (
            sprites(2000, 1, {"texture": "smoke"}),
            sprites(2000, 1, shaded(TEXTURED, image="smoke")),
        ),
        "100,000 small discs": (
            sprites(100_000, 0.06, {"blend": "additive"}),
            sprites(100_000, 0.06, shaded(DISC)),
        ),
        "18 lit balls": (balls({"roughness": 0.5}), balls(shaded(LIT))),
    }
    for label, effects in pairs.items():
        row(label, *in_turns(*map(frame_timer, effects)))
    print("| | on the CPU, ms | on OpenGL, ms | ratio |")
    noisy = sprites(2000, 1, shaded(NOISE))
    row("noise on 2,000 large sprites", *in_turns(frame_timer(noisy), frame_timer(noisy, "gl")))


def edit(file: Path) -> float:
    """Change a number in a shader to one that no cache has seen. Return when."""
    file.write_text(
        file.read_text().replace("ALBEDO = ", f"ALBEDO = 0.9{time.time_ns() % 10**6} * ", 1)
    )
    return time.perf_counter()


def watched(effect: Path, shader: Path) -> float:
    command = [sys.executable, "-m", "fxreel", "render", str(effect), "--watch", "-o", "a.png"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.stderr is not None
        runs, seconds = (line for line in process.stderr if line.startswith(b"watching")), []
        next(runs)
        for _ in range(TURNS):
            time.sleep(1)
            started = edit(shader)
            next(runs)
            seconds.append(time.perf_counter() - started)
        process.send_signal(signal.SIGINT)
    return statistics.median(seconds)


def edited(effect: Path, shader: Path) -> float:
    seconds = []
    with closing(Session(EffectDocument(effect))) as session:
        session.room = PANEL
        for _ in range(TURNS):
            settle(session)
            shown, started = session.preview, edit(shader)
            while session.preview is shown:
                session.tick(0.02)
            seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def edits() -> None:
    print("| a changed shader shows | with --watch, s | in the editor, s |")
    for name in ("shield", "rift"):
        command = [sys.executable, "-m", "fxreel", "new", name, "--from", name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        files = Path(presets.files()[name].name), Path(f"assets/{name}.gdshader")
        print(f"| {name} | {watched(*files):.2f} | {edited(*files):.2f} |", flush=True)


def neighbours() -> None:
    print("| particles, as dense | a flock's step, ms | finding links, ms |")
    for count in (5_000, 50_000, 200_000):
        box = {"shape": {"type": "box", "size": 0.5 * count ** (1 / 3), "random_direction": 1}}
        [step] = in_turns(
            lambda b=box, n=count: seconds_a_step(b | {"forces": [{"type": "flock"}]}, n, 0.05)
        )
        cloud = {"emitters": {"a": box | {"emit": {"pool": count}}}}
        points, started = fxreel.simulate(cloud, 0).emitters["a"].position.T.copy(), []
        for _ in range(TURNS + 1):
            near_pairs(points, 1, 4)
            started.append(time.perf_counter())
        print(
            f"| {count:,} | {1000 * step:.1f} | {1000 * (started[-1] - started[0]) / TURNS:.1f} |"
        )


def main() -> None:
    parts = {each.__name__: each for each in (expressions, shaders, edits, neighbours)}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()
