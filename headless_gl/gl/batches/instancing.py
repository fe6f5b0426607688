"""Draws the instances of one mesh with mesh.vert and mesh.frag."""

from collections.abc import Iterable
from functools import partial

import moderngl

from fxreel.headless_gl.draw_list.attributes import Packed
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.gl.backend import GlBackend
from fxreel.headless_gl.gl.draw import Geometry, draw
from fxreel.headless_gl.gl.programs import Shader
from fxreel.headless_gl.gl.resources import Resources
from fxreel.headless_gl.gl.uniforms import lit_uniforms
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.shading import NO_VARIANT, Blend, Variant
from fxreel.headless_gl.pipeline.uniforms import light_features, occlusion_uniforms, view_uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_includes, user_uniforms

_SHADER = Shader(("meshes/mesh.vert", "meshes/mesh.frag"))

Buffers = dict[tuple[str, ...], tuple[moderngl.Buffer, str]]


def _upload(arrays: dict[str, Packed], resources: Resources, instanced: bool = False) -> Buffers:
    def layout(array: Packed) -> str:
        return f"{array.shape[1]}f" + (("/i" if len(array) > 1 else "/r") if instanced else "")

    return {
        (name,): (resources.own(resources.gl.buffer(a)), layout(a)) for name, a in arrays.items()
    }


def draw_instances(
    instances: MeshInstances,
    target: moderngl.Framebuffer,
    view: View,
    context: PassContext,
    backend: GlBackend,
    *,
    occluded: bool = False,
    silhouette: bool = False,
    facings: Iterable[int] = (0,),
) -> None:
    """An `occluded` mesh is blended behind `depth`; any other uses the target's depth buffer.

    `facings` are drawn in turn: 1 for front faces, -1 for back faces, 0 for both.
    """
    mesh, features = instances.mesh, context.draw_list.features & ~Feature.OCCLUDED
    uniforms = view_uniforms(view)
    uniforms |= backend.uploaded(
        user_uniforms(instances.shading, instances.features, view, context)
    )
    if occluded:
        features |= Feature.OCCLUDED
        uniforms |= backend.uploaded(occlusion_uniforms(context))
    if not silhouette:
        features |= light_features(instances.features, context)
        uniforms |= lit_uniforms(instances.features, context, backend)
    buffers = backend.cached(mesh, partial(_upload, mesh.vertex_arrays)) | backend.cached(
        (mesh, "pose"), partial(_upload, instances.skinned_arrays), instances
    )
    variant, left_out = (
        Variant.SILHOUETTE if silhouette else NO_VARIANT,
        Feature.LIT.when(silhouette),
    )
    if instances.later_vertices is not None:
        variant |= Variant.DEFORMS
    if Feature.MOTION_LAYER in features and (variant or instances.surface.wireframe):
        left_out |= Feature.LAYER_2 | Feature.LAYER_3  # a vertex has only sixteen attributes
    with Resources(backend.gl) as scratch:
        buffers |= _upload(instances.instance_arrays(view), scratch, instanced=True)
        for facing in facings:
            for submesh in mesh.submeshes:
                own = instances.material_values(submesh, view) | {"facing": facing}
                draw(
                    target,
                    _SHADER.with_user(user_includes(instances.shading, "triangles")),
                    uniforms | own | backend.uploaded({"textures": submesh.textures}),
                    (features | submesh.features) & ~left_out,
                    variant,
                    geometry=Geometry(
                        count=3 * submesh.part.count,
                        buffers=buffers,
                        first=3 * submesh.part.first,
                        instances=instances.count,
                    ),
                    blend=Blend.OVER if occluded else Blend.REPLACE,
                    depth="ignore" if occluded else "write",
                )
