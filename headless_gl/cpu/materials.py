"""The kernels and the uniforms that draw each submesh."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from fxreel.compiler.kernels import Kernel
from fxreel.effects.assets.models.primitives import CLOSED
from fxreel.headless_gl.cpu.atlas import Atlas
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.cpu.triangles import Draw
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.instances.materials import Submesh
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.uniforms import light_features, view_uniforms
from fxreel.headless_gl.pipeline.user_shaders import user_includes, vertex_uniforms

_CUT_OUT = Feature.ALPHA_TEST | Feature.WIREFRAME
_BY_THE_RASTERIZER = Feature.OCCLUDED | Feature.CLIPPED | Feature.ONE_SIDED | Feature.CULL_FRONT
_VARYINGS = "meshes/varyings.glsl"
# The depth pass is drawn in the layer of motion, even where nobody wants that.
_NO_NEXT_FRAME = {f"later_{row}": np.zeros((1, 4), np.float32) for row in "xyw"}
# A triangle's pixels are shaded once each while its normal turns by less than these between
# samples: radians, and a fraction of the width of its highlight.
_MOST_TURN, _MOST_TURN_IN_LOBE = 0.02, 0.1


class Material(Struct, frozen=True):
    instances: MeshInstances
    submesh: Submesh
    view: View  # in which a sample is a pixel
    camera: View
    features: Feature  # with those of the view and the lights
    is_silhouette: bool
    atlas: Atlas

    @property
    def is_cut_out(self) -> bool:
        return bool(self.features & _CUT_OUT)

    @property
    def is_forward(self) -> bool:
        return self.is_cut_out or Feature.OPAQUE not in self.features

    @property
    def is_two_sided(self) -> bool:
        """Its back faces are drawn before its front faces."""
        return self.instances.surface.blend == "alpha" and not self.is_silhouette

    @property
    def most_turn(self) -> float:
        """With 0, every sample is shaded."""
        if Feature.LINEAR not in self.features or self.features & (
            _CUT_OUT | Feature.SAMPLE_SHADING
        ):
            return 0.0
        shading = self.instances.shading
        roughness = (
            0.3 if shading and "ROUGHNESS" in shading.program.written else self.submesh.roughness
        )
        lobe = max(roughness**2, 0.01) if Feature.LIT in self.features else 1.0
        return min(_MOST_TURN, _MOST_TURN_IN_LOBE * lobe)

    def vertex_kernel(self, is_depth_only: bool = False) -> Kernel:
        features, shading = self.features, self.instances.shading
        if is_depth_only:
            shading = shading if self.instances.is_displaced else None
            features = Feature.DEPTH_ONLY | features.when(shading)
        return kernel(
            "triangles/mesh_setup.comp",
            "set_up",
            features,
            "DEFORMS",
            *(self.atlas.switches if shading else ()),
            user=user_includes(shading, "triangles"),
            shader=_VARYINGS,
            is_relaxed=False,
            perspective=float(self.view.perspective),
        )

    def fragment_kernel(self) -> Kernel:
        return kernel(
            "triangles/mesh_shading.comp",
            "shade",
            self.features | Feature.CLIPPED.when(self.is_two_sided),  # which lets it discard
            *self.atlas.switches,
            *["PIXEL_SHADING"] * (self.most_turn > 0),
            *["SILHOUETTE"] * self.is_silhouette,
            user=user_includes(self.instances.shading, "triangles"),
            shader=_VARYINGS,
            perspective=float(self.view.perspective),
        )


def materials_of(
    meshes: Sequence[MeshInstances],
    view: View,
    context: PassContext,
    backend: CpuBackend,
    is_silhouette: bool = False,
) -> list[Material]:
    """Those that go through the visibility buffer come first."""
    left_out = _BY_THE_RASTERIZER | Feature.LIT.when(is_silhouette)
    found = [
        Material(
            each,
            submesh,
            view,
            context.draw_list.view,
            own | light_features(own, context),
            is_silhouette,
            backend.atlas(submesh.textures),
        )
        for each in meshes
        for submesh in each.mesh.submeshes
        for own in [(submesh.features | context.draw_list.features) & ~left_out]
    ]
    return sorted(found, key=lambda material: material.is_forward and not is_silhouette)


def draws_of(materials: Sequence[Material], is_depth_only: bool = False) -> list[Draw]:
    placed = {each.instances: each.view for each in materials}
    instance_arrays = {each: each.instance_arrays(view) for each, view in placed.items()}
    draws = []
    for material in materials:
        each, part, view = material.instances, material.submesh.part, material.view
        own = material.submesh.features
        arrays = each.mesh.vertex_arrays | each.skinned_arrays
        arrays = {"later_position": arrays["position"]} | arrays
        uniforms = {
            **{name: array[3 * part.first :][: 3 * part.count] for name, array in arrays.items()},
            **_NO_NEXT_FRAME,
            **instance_arrays[each],
            **view_uniforms(view),
            "instance_triangles": part.count,
            "shown_side": (Feature.ONE_SIDED in own) - 2 * (Feature.CULL_FRONT in own),
            "is_closed": each.surface.shape in CLOSED
            and not (material.is_forward or view.is_mirrored or each.shading),
            "most_turn": material.most_turn,
        }
        if each.shading is not None:
            uniforms |= (
                vertex_uniforms(each.shading, view, material.camera) | material.atlas.uniforms
            )
            uniforms |= each.material_values(material.submesh, view)
        draws.append(Draw(material.vertex_kernel(is_depth_only), uniforms, part.count * each.count))
    return draws
