"""The scene in which the shaders of tests/headless_gl/godot are held to Godot's pixels.

Run as a program, it has Godot 3 draw them anew. That needs godot3 and xvfb-run.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from fxreel.effects.assets.models.primitives import primitive
from helpers import ROOT, decoded, encoded

FOLDER = ROOT / "tests/headless_gl/godot"
SIDE, GREY, EYE, SUN = 48, 102, [0.8, 1, 3], [-0.5, -0.6, -0.62]
IMAGE = np.random.RandomState(1).randint(0, 256, (8, 8, 3)).astype(np.uint8)
IN_GODOT_3 = {
    r"(sampler2D \w+) : source_color": r"\1 : hint_albedo",
    "source_color": "hint_color",
    r"( :|,) (filter_linear|repeat_enable)": "",
    "MODEL_MATRIX": "WORLD_MATRIX",
    "INV_VIEW_MATRIX": "CAMERA_MATRIX",
    r"\bVIEW_MATRIX": "INV_CAMERA_MATRIX",
    "NORMAL_MAP": "NORMALMAP",
}
SCRIPT = """extends SceneTree
func vec(v): return Vector3(v[0], v[1], v[2])

func ball(s, view, material):
    var maker = SurfaceTool.new()
    maker.begin(Mesh.PRIMITIVE_TRIANGLES)
    for c in s.corners:
        maker.add_normal(Vector3(c[3], c[4], c[5]).normalized())
        maker.add_uv(Vector2(c[6], 1 - c[7]))
        maker.add_vertex(vec(c))
    maker.generate_tangents()
    var mesh = MeshInstance.new()
    mesh.mesh = maker.commit(null, 0)
    mesh.material_override = material
    mesh.scale = Vector3(2, 2, 2)
    mesh.rotation_degrees.z = 20
    var camera = Camera.new()
    var sun = DirectionalLight.new()
    for each in [mesh, camera, sun]: view.add_child(each)
    camera.fov = 45
    camera.environment = Environment.new()
    camera.environment.background_mode = Environment.BG_COLOR
    camera.environment.background_color = Color8(s.grey, s.grey, s.grey)
    camera.environment.ambient_light_energy = 0
    camera.environment.background_energy = 0
    camera.look_at_from_position(vec(s.eye), Vector3.ZERO, Vector3.UP)
    sun.look_at_from_position(Vector3.ZERO, vec(s.sun), Vector3.UP)

func _initialize():
    yield(self, "idle_frame")
    var file = File.new()
    file.open("res://scene.json", File.READ)
    var s = parse_json(file.get_as_text())
    VisualServer.set_default_clear_color(Color8(s.grey, s.grey, s.grey))
    var image = Image.new()
    image.load("res://image.png")
    for name in s.shaders:
        var texture = ImageTexture.new()  # a shared one would stay sRGB after a hint has said so
        texture.create_from_image(image, Texture.FLAG_FILTER | Texture.FLAG_REPEAT)
        var material = ShaderMaterial.new()
        material.shader = Shader.new()
        material.shader.code = s.shaders[name]
        material.set_shader_param("image", texture)
        material.set_shader_param("tint", Color(0.3, 0.6, 1))  # Godot 3 decodes no default
        var view = Viewport.new()
        view.own_world = true
        view.render_target_v_flip = true
        view.render_target_update_mode = Viewport.UPDATE_ALWAYS
        root.add_child(view)
        if "spatial" in s.shaders[name]:
            view.size = Vector2(s.side, s.side) * 2
            ball(s, view, material)
        else:
            view.size = Vector2(s.side, s.side)
            var square = ColorRect.new()
            square.rect_size = view.size
            square.material = material
            view.add_child(square)
        for _i in range(3): yield(VisualServer, "frame_post_draw")
        view.get_texture().get_data().save_png("res://%s.png" % name)
        view.queue_free()
    quit()
"""


def scene_of(shader):
    text, keys = shader.read_text(), {"shader": str(shader)}
    if "sampler2D" in text:
        Image.fromarray(IMAGE).save("image.png")
        keys["uniforms"] = {"image": "image.png"}
    effect = {"output": {"size": [SIDE, SIDE]}, "background": [GREY / 255] * 3}
    if "spatial" not in text:
        return effect | {"blending": "srgb", "sprites": {"a": keys | {"height": 1}}}
    return effect | {
        "camera": {"position": EYE, "fov": 45},
        "lights": {"sun": {"type": "directional", "direction": SUN}},
        "meshes": {"a": keys | {"shape": "sphere", "scale": 2, "rotation": [0, 0, 20]}},
    }


def main():
    texts = {each.stem: each.read_text() for each in FOLDER.glob("*.gdshader")}
    for word, older in IN_GODOT_3.items():
        texts = {name: re.sub(word, older, text) for name, text in texts.items()}
    ball = primitive("sphere")
    corners = np.vstack([ball.vertices[:, ball.corners], ball.corner_looks[:5]]).T
    clockwise = corners.reshape(-1, 3, 8)[:, ::-1].reshape(-1, 8).tolist()
    scene = {"shaders": texts, "corners": clockwise, "side": SIDE, "grey": GREY}
    with tempfile.TemporaryDirectory() as name:
        Path(name, "project.godot").write_text("config_version=4")
        Path(name, "scene.json").write_text(json.dumps(scene | {"eye": EYE, "sun": SUN}))
        Path(name, "main.gd").write_text(SCRIPT)
        Image.fromarray(IMAGE).save(Path(name, "image.png"))
        homes = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), name)
        godot = ["godot3", "--path", name, "--audio-driver", "Dummy", "--script", "main.gd"]
        subprocess.run(["xvfb-run", "-a", *godot], env=os.environ | homes, timeout=300)
        for shader in texts:
            pixels = np.asarray(Image.open(Path(name, f"{shader}.png")).convert("RGB"))
            zoom = len(pixels) // SIDE  # meshes have 2x2 samples in a pixel
            light = decoded(pixels).reshape(SIDE, zoom, SIDE, zoom, 3).mean(axis=(1, 3))
            Image.fromarray(np.rint(encoded(light)).astype(np.uint8)).save(FOLDER / f"{shader}.png")


if __name__ == "__main__":
    main()
