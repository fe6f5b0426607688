"""The uniforms that both back ends give to the shaders of the scene."""

import numpy as np

from fxreel.headless_gl.draw_list.features import NO_FEATURES, Feature
from fxreel.headless_gl.draw_list.lighting.lights import Lighting
from fxreel.headless_gl.draw_list.meshes.water import WaterSurface
from fxreel.headless_gl.draw_list.ribbons.batches import Ribbons
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import Uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_uniforms


def attributes_of(thing: object, names: str) -> Uniforms:
    return {name: getattr(thing, name) for name in names.split()}


def view_uniforms(view: View) -> Uniforms:
    near, far = view.near, view.far
    to_clip = (far + near, -2 * far * near) if view.perspective else (2, -(far + near))
    return {
        "viewport": view.size,
        "principal_point": view.principal_point,
        "focal": view.focal,
        "lens": (view.lens_radius * view.focal, 1 / view.focus_depth),
        "perspective": float(view.perspective),
        "depth_range": (near, far),
        "depth_to_clip": (to_clip[0] / (far - near), to_clip[1] / (far - near)),
        "clip_plane": view.clip_plane,
    }


def occlusion_uniforms(context: PassContext) -> Uniforms:
    is_occluded = Feature.OCCLUDED in context.draw_list.features
    return {"scene_depth": context.read("depth")} if is_occluded else {}


def light_features(features: Feature, context: PassContext) -> Feature:
    """Return those of the lights, if these include LIT."""
    lighting = context.draw_list.lighting
    return lighting.features if lighting and Feature.LIT in features else NO_FEATURES


def light_uniforms(lighting: Lighting, context: PassContext) -> Uniforms:
    """All but the back end's lists of lights."""
    uniforms = {
        "lights": np.pad(lighting.table, ((0, 1), (0, 0))).reshape(-1, 3, 4),  # never empty
        "directional_count": lighting.directional,
        "ambient": lighting.ambient,
        "to_shadow": tuple(lighting.to_shadow.T.ravel()),
        "filter_radius": lighting.filter_radius,
    }
    if lighting.smoke is not None:
        uniforms |= {"smoke_map": lighting.smoke[0], "to_smoke": tuple(lighting.smoke[1].T.ravel())}
    maps = ("shadow_map", "shadow_bounds") if Feature.SHADOW in lighting.features else ()
    return uniforms | {name: context.read(name) for name in maps}


def ribbon_uniforms(batch: Ribbons, context: PassContext) -> Uniforms:
    own = "textures texture blend_mode soft erosion_softness ramp layer_textures layer_gain"
    uniforms = view_uniforms(batch.view) | occlusion_uniforms(context) | attributes_of(batch, own)
    return uniforms | user_uniforms(batch.shading, batch.features, batch.view, context)


def water_uniforms(water: WaterSurface, context: PassContext) -> Uniforms:
    """All but those of the lights and of the meshes' samples."""
    view = context.draw_list.view
    own = "textures texture color extinction reflectivity roughness uv_scale drift waves"
    return {
        **view_uniforms(view),
        **attributes_of(water, own),
        "water_plane": water.plane,
        "to_world": tuple(view.axes.ravel()),
        "eye": tuple(view.eye[:, 0]),
        "reflection": context.read("reflection"),
    }
