"""An effect's meshes and their attachment points. All are functions of time alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column, cross, normalize
from fxreel.effects.assets.models import poses
from fxreel.effects.assets.models.model import Model
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.emitter import Emitter
from fxreel.effects.schema.motion.shapes import BeamShape, Mesh, Shape
from fxreel.effects.schema.placed import Anchor, Attachment, Place, Placed
from fxreel.effects.values.forms import evaluate
from fxreel.sim.scene.animation import Rig
from fxreel.sim.scene.beams import BeamPath
from fxreel.sim.transforms import AnimatedTransform, ParentTransform, Transform


@dataclass(frozen=True)
class MeshSnapshot:
    model: Model
    placement: Transform
    nodes: Floats  # (3, 4, nodes), in the model's space

    @cached_property
    def skin(self) -> Floats | None:
        """Each vertex's skinning matrix, or None if the model is not animated."""
        return self.model.skin(self.nodes) if len(self.model.joints) else None

    @cached_property
    def posed(self) -> Floats:
        """The vertices in the model's space."""
        vertices = self.model.vertices
        return vertices if self.skin is None else poses.transform_points(self.skin, vertices)

    @property
    def vertices(self) -> Floats:
        """The vertices in the world."""
        return self.placement.to_world(self.posed)


class Scene:
    def __init__(self, effect: Effect) -> None:
        self._step_rate, meshes = effect.step_rate, sorted(effect.meshes.items())
        self._transforms = {
            name: AnimatedTransform(mesh, mesh.rotation, mesh.scale) for name, mesh in meshes
        }
        self._rigs = {
            name: Rig(mesh.model, mesh.animation, mesh.start or 0.0, effect.step_rate)
            for name, mesh in meshes
        }
        self._emitters = effect.emitters
        self._carrier = AnimatedTransform(effect.carrier) if effect.carrier else None
        self._anchors: dict[tuple[Anchor, bool], AnimatedTransform] = {}
        self.beams = {name: BeamPath(effect, name, self.locate) for name in effect.beams}

    def anchored(self, anchor: Anchor, is_exact: bool = False) -> AnimatedTransform:
        """With `is_exact`, bones are posed at each time, and not only at the steps."""
        if (anchor, is_exact) not in self._anchors:
            if anchor.emitter is not None:
                transform = self.transform_of(self._emitters[anchor.emitter], is_exact)
                parent: ParentTransform | None = transform.at
                jumps = transform.jumps
            else:
                assert anchor.mesh is not None
                attachment = Attachment.model_construct(mesh=anchor.mesh, bone=anchor.bone)
                parent, jumps = (
                    self.attachment_transform(attachment, is_exact),
                    self._transforms[attachment.mesh].jumps,
                )
            offset = Placed.model_construct(position=anchor.offset)
            self._anchors[anchor, is_exact] = AnimatedTransform(
                offset, parent=parent, parent_jumps=(jumps,)
            )
        return self._anchors[anchor, is_exact]

    def locate(self, place: Place, times: ArrayLike) -> Floats:
        return (
            self.anchored(place).origin(times)
            if isinstance(place, Anchor)
            else evaluate(place, times)
        )

    def meshes_at(self, time: float) -> dict[str, MeshSnapshot]:
        return {
            name: MeshSnapshot(rig.model, self._transforms[name].at(time), rig.nodes(time))
            for name, rig in self._rigs.items()
        }

    def source_of(self, shape: Shape) -> Rig | BeamPath | None:
        """Return the model or the beam that a shape lies on, if any."""
        if isinstance(shape, BeamShape):
            return self.beams[shape.beam]
        if not isinstance(shape, Mesh):
            return None
        if shape.file is None:
            return self._rigs[str(shape.mesh)]
        return Rig(shape.file, shape.animation, 0.0, self._step_rate)

    def placement_of(self, shape: Shape) -> ParentTransform | None:
        """Return the transform of the scene's mesh that a shape names, if it does."""
        return self._transforms[shape.mesh].at if isinstance(shape, Mesh) and shape.mesh else None

    def transform_of(self, emitter: Emitter, is_exact: bool = False) -> AnimatedTransform:
        anchor = emitter.anchor
        jumps = () if anchor is None else (self._transforms[anchor.mesh].jumps,)
        parent = self.attachment_transform(anchor, is_exact)
        if self._carrier is not None and emitter.is_carried:
            parent, jumps = self._carrier.at, (self._carrier.jumps,)
        return AnimatedTransform(emitter, emitter.rotation, emitter.scale, parent, jumps)

    def attachment_transform(
        self, attachment: Attachment | None, is_exact: bool = False
    ) -> ParentTransform | None:
        if attachment is None:
            return None
        transform, rig = self._transforms[attachment.mesh], self._rigs[attachment.mesh]
        if attachment.bone is None:
            return transform.at
        node = rig.model.node_names.index(attachment.bone)

        def bone_at(times: ArrayLike) -> Transform:
            matrix = rig.bone(node, np.atleast_1d(times).astype(np.float64), is_exact)
            # A bone's scale is left out: it often holds only the file's unit of length.
            x = normalize(matrix[:, 0], column((1, 0, 0)))
            z = normalize(cross(x, matrix[:, 1]), column((0, 0, 1)))
            rotation = np.stack([x, cross(z, x), z], axis=1)
            return Transform(matrix[:, 3], rotation, np.ones((3, 1)), transform.at(times))

        return bone_at
