"""A scene's mesh as an obstacle: a rigid frame, and the triangles within it."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats
from fxreel.effects.schema.looks.mesh import SceneMesh
from fxreel.effects.schema.motion.colliders import MeshCollider
from fxreel.effects.values.forms import evaluate, varies
from fxreel.sim.jumps import Jumps
from fxreel.sim.scene.meshes import MeshSnapshot, Scene
from fxreel.sim.transforms import IDENTITY, Transform


class MeshObstacle:
    """Its scale is in its vertices, so that a particle stays a sphere in its frame."""

    def __init__(self, collider: MeshCollider, scene: Scene) -> None:
        self._offset, self._transform = collider.position, scene.mesh_transform(collider.mesh)
        self._rig, self._scene, self._name = scene.rigs[collider.mesh], scene, collider.mesh
        mesh: SceneMesh = scene.effect.meshes[collider.mesh]
        self.triangles = mesh.model.triangles
        self.jumps = Jumps(collider, inherited=[self._transform.jumps])
        self.deforms = mesh.animation is not None or varies(mesh.scale)
        is_timed = mesh.start is not None or mesh.stop is not None
        self.changes = bool(self.deforms or is_timed or mesh.orbit or self._transform.parent)
        self.changes |= varies((collider, mesh.position, mesh.rotation))
        self._posed = lru_cache(4)(self._vertices)

    def __deepcopy__(self, _: object) -> "MeshObstacle":
        return self

    def shows_at(self, time: float) -> bool:
        return self._scene.effect.meshes[self._name].is_visible_at(time)

    def frame(self, times: ArrayLike) -> Transform:
        placed = self._transform.at(times).flattened()
        origin = placed.origin + evaluate(self._offset, times)
        return Transform(origin, placed.rotation, np.ones((1, 1)))

    def _vertices(self, time: float) -> Floats:
        posed = MeshSnapshot(self._rig.model, IDENTITY, self._rig.nodes(time)).posed
        return posed * self._transform.at(time).flattened().scale

    def vertices(self, time: float) -> Floats:
        """In its frame."""
        return self._posed(time if self.deforms else 0.0)
