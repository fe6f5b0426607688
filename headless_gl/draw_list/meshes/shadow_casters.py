"""The batch that draws a shadow map."""

from typing import Self

from fxreel.headless_gl.draw_list.batch import Batch
from fxreel.headless_gl.draw_list.instances.meshes import (
    MeshInstances,
    batch_features,
    triangle_seconds,
)
from fxreel.headless_gl.draw_list.lighting.shadow_bounds import BOUNDS_CELL
from fxreel.headless_gl.draw_list.lighting.shadows import ShadowMap
from fxreel.headless_gl.draw_list.view import View


class ShadowCasters(Batch, frozen=True, eq=False, kw_only=True):
    pass_name = "shadow"
    source = None

    meshes: list[MeshInstances]
    view: View  # the light's

    @classmethod
    def of(cls, shadow_map: ShadowMap) -> Self:
        return cls(
            features=batch_features(shadow_map.meshes),
            content_key=(tuple(shadow_map.meshes), shadow_map.view.key),
            meshes=shadow_map.meshes,
            view=shadow_map.view,
        )

    @property
    def bounds_size(self) -> tuple[int, int]:
        side = -(-self.view.size[0] // BOUNDS_CELL)
        return side, side

    def software_seconds(self) -> float:
        return triangle_seconds(self.meshes) + self.view.size[0] ** 2 * 6e-9
