"""Exports a moving camera in each format that fxreel reads, with where Blender sees some markers.

blender --background --python scripts/blender_track.py -- tests/effects/assets/track
"""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Matrix, Vector

vars(np)["bool"] = bool  # which Blender 3.4's glTF exporter still uses
SIZE, FPS, FIRST, LAST = (320, 180), 25, 1001, 1012
MARKERS = [(0, 0, 0), (1.2, 0.4, 0.6), (-1.1, 1.5, -0.3), (0.3, -1, 0.8)]
Y_UP = Matrix.Rotation(-math.pi / 2, 4, "X")

folder = Path(sys.argv[-1]).absolute()
folder.mkdir(parents=True, exist_ok=True)
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.resolution_x, scene.render.resolution_y = SIZE
scene.render.fps, scene.frame_start, scene.frame_end = FPS, FIRST, LAST
rig = bpy.data.objects.new("rig", None)
camera = scene.camera = bpy.data.objects.new("shot", bpy.data.cameras.new("shot"))
camera.parent = rig
for each in (rig, camera):
    scene.collection.objects.link(each)
for frame, turn, place, angles in (
    (FIRST, 0, (0.5, -8, 2), (76, -8, 3)),
    (LAST, 50, (-0.5, -9, 1), (85, 20, -4)),
):
    rig.rotation_euler.z, camera.location = math.radians(turn), place
    camera.rotation_euler = [*map(math.radians, angles)]
    rig.keyframe_insert("rotation_euler", frame=frame)
    for key in ("location", "rotation_euler"):
        camera.keyframe_insert(key, frame=frame)


def seen() -> list[list[list[float]]]:
    """Return each marker's pixel in each frame."""
    frames = []
    for frame in range(FIRST, LAST + 1):
        scene.frame_set(frame)
        places = (world_to_camera_view(scene, camera, Vector(each)) for each in MARKERS)
        frames.append([[round(x * SIZE[0], 3), round((1 - y) * SIZE[1], 3)] for x, y, _ in places])
    return frames


camera.data.lens = 40
bpy.ops.export_scene.gltf(filepath=str(folder / "shot.glb"), export_cameras=True)
pixels = {"shot.glb": seen()}  # this exporter leaves a changing lens out

for frame, lens in ((FIRST, 30), (LAST, 52)):
    camera.data.lens = lens
    camera.data.keyframe_insert("lens", frame=frame)
pixels["shot.chan"], lines = seen(), []
for frame in range(FIRST, LAST + 1):
    scene.frame_set(frame)
    matrix = Y_UP @ camera.matrix_world
    fov = 2 * math.atan(math.tan(camera.data.angle_x / 2) * SIZE[1] / SIZE[0])
    numbers = *matrix.translation, *map(math.degrees, (*matrix.to_euler("ZXY"), fov))
    lines.append("\t".join([str(frame), *(f"{each:.6f}" for each in numbers)]) + "\n")
(folder / "shot.chan").write_text("".join(lines))

camera.data.shift_x, camera.data.shift_y = 0.04, -0.02
pixels["shot.fbx"] = seen()
bpy.ops.export_scene.fbx(
    filepath=str(folder / "shot.fbx"),
    bake_anim_use_all_actions=False,
    bake_anim_use_nla_strips=False,
    bake_anim_simplify_factor=0,
)
markers = [[*(Y_UP @ Vector(each))] for each in MARKERS]
record = {"size": SIZE, "fps": FPS, "markers": np.round(markers, 6).tolist(), "pixels": pixels}
(folder / "markers.json").write_text(json.dumps(record) + "\n")
