"""The kernels and the uniforms that draw each submesh."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fxreel.compiler.kernels import Kernel
from fxreel.headless_gl.cpu.backend import CpuBackend
from fxreel.headless_gl.cpu.programs import kernel
from fxreel.headless_gl.cpu.triangles import Draw
from fxreel.headless_gl.draw_list.features import Feature
from fxreel.headless_gl.draw_list.instances.materials import Submesh
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.view import View
from fxreel.headless_gl.pipeline.context import PassContext
from fxreel.headless_gl.pipeline.uniforms import light_features, view_uniforms

_CLOSED_SHAPES = "cube", "sphere", "cylinder", "cone", "torus"
_CUT_OUT = Feature.ALPHA_TEST | Feature.WIREFRAME
_BY_THE_RASTERIZER = Feature.OCCLUDED | Feature.CLIPPED | Feature.ONE_SIDED
_VARYINGS = "meshes/varyings.glsl"
# The depth pass is drawn in the layer of motion, even where nobody wants that.
_NO_NEXT_FRAME = {f"later_{row}": np.zeros((1, 4), np.float32) for row in "xyw"}
# A triangle's pixels are shaded once each while its normal turns by less than these between
# samples: radians, and a fraction of the width of its highlight.
_MOST_TURN, _MOST_TURN_IN_LOBE = 0.02, 0.1


@dataclass(frozen=True)
class Material:
    instances: MeshInstances
    submesh: Submesh
    view: View  # in which a sample is a pixel
    features: Feature  # with those of the view and the lights
    is_silhouette: bool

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
        lobe = max(self.submesh.roughness**2, 0.01) if Feature.LIT in self.features else 1.0
        return min(_MOST_TURN, _MOST_TURN_IN_LOBE * lobe)

    def vertex_kernel(self, is_depth_only: bool = False) -> Kernel:
        return kernel(
            "triangles/mesh_setup.comp",
            "set_up",
            Feature.DEPTH_ONLY if is_depth_only else self.features,
            "DEFORMS",
            shader=_VARYINGS,
            is_relaxed=False,
            perspective=float(self.view.perspective),
        )

    def fragment_kernel(self, backend: CpuBackend) -> Kernel:
        return kernel(
            "triangles/mesh_shading.comp",
            "shade",
            self.features | Feature.CLIPPED.when(self.is_two_sided),  # which lets it discard
            *backend.atlas(self.submesh.textures).switches,
            *["PIXEL_SHADING"] * (self.most_turn > 0),
            *["SILHOUETTE"] * self.is_silhouette,
            shader=_VARYINGS,
            perspective=float(self.view.perspective),
        )


def materials_of(
    meshes: Sequence[MeshInstances], view: View, context: PassContext, is_silhouette: bool = False
) -> list[Material]:
    """Those that go through the visibility buffer come first."""
    left_out = _BY_THE_RASTERIZER | Feature.LIT.when(is_silhouette)
    found = [
        Material(each, submesh, view, own | light_features(own, context), is_silhouette)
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
        arrays = each.mesh.vertex_arrays | each.skinned_arrays
        arrays = {"later_position": arrays["position"]} | arrays
        uniforms = {
            **{name: array[3 * part.first :][: 3 * part.count] for name, array in arrays.items()},
            **_NO_NEXT_FRAME,
            **instance_arrays[each],
            **view_uniforms(view),
            "instance_triangles": part.count,
            "is_one_sided": Feature.ONE_SIDED in material.submesh.features,
            "is_closed": each.surface.shape in _CLOSED_SHAPES
            and not (material.is_forward or view.is_mirrored),
            "most_turn": material.most_turn,
        }
        draws.append(Draw(material.vertex_kernel(is_depth_only), uniforms, part.count * each.count))
    return draws
