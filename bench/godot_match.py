"""Plays Godot 3 scenes in Godot and in fxreel, and compares the frames. Needs godot3 and xvfb-run.

The random numbers differ, so it compares the mean of all frames: how much is covered, where that
lies, how far it spreads, and its colour.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import fxreel

WIDTH, HEIGHT, FPS, SECONDS, EVERY = 480, 270, 60, 4, 6
BACKGROUND = 64
SCRIPT = """extends SceneTree
func vec(v): return Vector3(v[0], v[1], v[2])

func without_scripts(node):
    node.set_script(null)
    for child in node.get_children():
        if child is WorldEnvironment or child is Camera2D:
            child.free()
        else:
            without_scripts(child)
    if node is Label:
        node.hide()

func _initialize():
    yield(self, "idle_frame")  # until now the time step reads as one second
    var s = parse_json(OS.get_environment("MATCH"))
    var view = Viewport.new()
    view.size = Vector2(s.width, s.height)
    view.own_world = true
    view.render_target_v_flip = true
    view.render_target_update_mode = Viewport.UPDATE_ALWAYS
    VisualServer.set_default_clear_color(Color8(s.grey, s.grey, s.grey))
    root.add_child(view)
    if s.ortho_height:
        var zoom = s.height / s.ortho_height
        var origin = view.size / 2 - Vector2(s.target[0], -s.target[1]) * zoom
        view.canvas_transform = Transform2D(Vector2(zoom, 0), Vector2(0, zoom), origin)
    else:
        var camera = Camera.new()
        view.add_child(camera)
        camera.fov = s.fov
        camera.look_at_from_position(vec(s.eye), vec(s.target), Vector3.UP)
    var scene = load(s.scene).instance()
    without_scripts(scene)
    view.add_child(scene)
    for i in range(s.frames):
        yield(VisualServer, "frame_post_draw")
        if i % int(s.every) == 0:
            view.get_texture().get_data().save_png("res://.frames/%04d.png" % i)
    quit()
"""


def in_godot(scene: Path, effect: fxreel.Effect) -> np.ndarray:
    top = next(each for each in scene.parents if (each / "project.godot").exists())
    camera = effect.camera
    settings = {"scene": f"res://{scene.relative_to(top)}", "grey": BACKGROUND, "every": EVERY}
    settings |= {"width": WIDTH, "height": HEIGHT, "frames": FPS * SECONDS, "fov": camera.fov}
    settings |= {"eye": camera.position, "target": camera.look_at}
    settings |= {"ortho_height": camera.ortho_height}
    with tempfile.TemporaryDirectory() as name:
        project = Path(shutil.copytree(top, Path(name, "project"), copy_function=shutil.copyfile))
        (project / ".frames").mkdir()
        (project / "project.godot").write_text("config_version=4")
        (project / "match.gd").write_text(SCRIPT)
        env = os.environ | {"MATCH": json.dumps(settings)}
        env |= dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), name)
        godot = ["xvfb-run", "-a", "godot3", "--path", str(project), "--audio-driver", "Dummy"]
        importing = ["--export-pack", "none", "none.pck"]  # fails, after it has imported the images
        for arguments in (importing, ["--script", "match.gd", "--fixed-fps", str(FPS)]):
            subprocess.run([*godot, *arguments], env=env, capture_output=True, timeout=300)
        paths = sorted((project / ".frames").iterdir())
        return np.array([Image.open(path).convert("RGB") for path in paths])


def summary(frames: np.ndarray) -> list[Any]:
    """Return the pixels covered, their middle, their spread and their colour."""
    covered = abs(frames.astype(int) - BACKGROUND).max(axis=3) > 8
    places = np.argwhere(covered)[:, :0:-1]
    return [len(places) / len(frames), places.mean(0), places.std(0), frames[covered].mean(0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="+", type=Path)
    parser.add_argument("--picture", type=Path, help="write Godot's frames beside ours")
    arguments, rows = parser.parse_args(), []
    warnings.simplefilter("ignore")
    print("| scene | area, ours / Godot's | middle off, px | spread x, y | colour off, of 255 |")
    print("|---|---|---|---|---|")
    for scene in arguments.scenes:
        grey = {"background": [BACKGROUND / 255] * 3, "output.antialias": False}
        effect = fxreel.load(
            scene, size=(WIDTH, HEIGHT), fps=FPS / EVERY, duration=SECONDS, set=grey
        )
        ours = np.array([*fxreel.frames(effect)])
        theirs = in_godot(scene.resolve(), effect)
        area, middle, spread, color = zip(summary(ours), summary(theirs), strict=True)
        wide, tall = spread[0] / spread[1]
        print(
            f"| {scene.stem} | {area[0] / area[1]:.2f} | {abs(middle[0] - middle[1]).max():.1f} "
            f"| {wide:.2f}, {tall:.2f} | {abs(color[0] - color[1]).max():.0f} |"
        )
        rows.append(np.hstack([theirs[4], ours[4], theirs[18], ours[18]]))
    if arguments.picture:
        Image.fromarray(np.vstack(rows)).save(arguments.picture)


if __name__ == "__main__":
    main()
