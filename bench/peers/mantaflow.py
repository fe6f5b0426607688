"""Peer: Blender's gas solver on the box and source of scenes/fluid.yaml. Blender runs this file.

A bake always writes its cache, so that is part of the time.
"""

import sys
import tempfile
from importlib import import_module
from time import perf_counter
from typing import Any


def fluid_modifier(thing: Any, kind: str) -> Any:
    modifier = thing.modifiers.new(kind, "FLUID")
    modifier.fluid_type = kind
    return modifier


def seconds_a_step(steps: int, cache: str) -> float:
    bpy = import_module("bpy")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_uv_sphere_add(location=(0, 0, 0.5), radius=0.3)
    burner = fluid_modifier(bpy.context.object, "FLOW").flow_settings
    burner.flow_behavior = "INFLOW"
    burner.flow_type = "BOTH"
    bpy.ops.mesh.primitive_cube_add(location=(0, 0, 2), scale=(1, 1, 2))
    box = fluid_modifier(bpy.context.object, "DOMAIN").domain_settings
    gas = {"domain_type": "GAS", "resolution_max": 128, "vorticity": 0.1}
    one_step_a_frame = {"use_adaptive_timesteps": False, "timesteps_max": 1}
    baked = {"cache_type": "ALL", "cache_frame_end": steps, "cache_directory": cache}
    for key, value in (gas | one_step_a_frame | baked).items():
        setattr(box, key, value)
    started = perf_counter()
    bpy.ops.fluid.bake_all()
    return (perf_counter() - started) / steps


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print("seconds a step:", seconds_a_step(int(sys.argv[-1]), folder))
