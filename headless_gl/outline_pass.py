"""Outlines and highlights, from a mask of what shows of a mesh."""

import math

from fxreel.effects.schema.mesh import SceneMesh
from fxreel.headless_gl.actors import Actor, rgba_at
from fxreel.headless_gl.context import Resources, fill
from fxreel.headless_gl.mesh_pass import MeshPass, box_round
from fxreel.headless_gl.shot import Shot


class OutlinePass:
    def __init__(self, resources: Resources, size: tuple[int, int], linear: bool) -> None:
        self._rows, self._row_target = resources.layer(size)
        self._features = ["LINEAR"] if linear else []

    def draw(self, actor: Actor, shot: Shot, meshes: MeshPass) -> None:
        mesh = actor.surface
        if not isinstance(mesh, SceneMesh) or not (mesh.outline or mesh.highlight):
            return
        width = mesh.outline.width * shot.view.zoom if mesh.outline else 0.0
        reach = math.ceil(width) + 1
        box, wider = (box_round([actor], shot, margin) for margin in (reach, 2 * reach))
        if not all(box[2:]):
            return
        meshes.draw_silhouette(actor, shot, wider)
        meshes.colors.use(0)
        self._row_target.clear(viewport=wider)
        fill(self._row_target, "outline_rows.frag", box=box, layer=0, reach=reach)
        self._rows.use(0)
        outline, highlight = (
            tuple(rgba_at(tint, shot.snapshot.time)[:, 0]) if tint else (0, 0, 0, 0)
            for tint in (mesh.outline, mesh.highlight)
        )
        settings = {
            "rows": 0,
            "reach": reach,
            "width": width,
            "outline": outline,
            "highlight": highlight,
        }
        fill(shot.target, "outline.frag", self._features, over=True, box=box, **settings)
