"""An effect's meshes and their attachment points. All are functions of time alone."""

from copy import copy
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from fxreel.core.exact import Floats, column, cross, normalize
from fxreel.effects.assets.models import poses
from fxreel.effects.assets.models.model import Model
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.shapes import BeamShape, Mesh, Shape
from fxreel.effects.schema.placed import Anchor, Attachment, Place, Placed
from fxreel.effects.values.forms import Value, evaluate
from fxreel.effects.values.scalars import ORIGIN, UNSCALED
from fxreel.sim.scene.animation import Rig
from fxreel.sim.scene.beams import BeamPath
from fxreel.sim.scene.spaces import Frame, frame_of, space_of
from fxreel.sim.transforms import IDENTITY, AnimatedTransform, ParentTransform, Transform


class MeshSnapshot(Struct, frozen=True, dict=True):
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
    """In the world; or, with `owner`, in the space in which that instance is simulated."""

    def __init__(self, effect: Effect, owner: str = "", world: "Scene | None" = None) -> None:
        self.effect, self._owner, self._world = effect, owner, world or self
        self.space = space_of(effect, owner)  # to the world
        self.rigs: dict[str, Rig] = (
            world.rigs
            if world
            else {
                name: Rig(mesh.model, mesh.animation, mesh.start or 0.0, effect.step_rate)
                for name, mesh in sorted(effect.meshes.items())
            }
        )
        self._anchors: dict[tuple[Anchor, bool], AnimatedTransform] = {}
        self._transforms: dict[str, AnimatedTransform] = {}
        self._beams: dict[str, BeamPath] = {}
        self._spaces = {owner: self}

    def __deepcopy__(self, _: object) -> "Scene":
        return self

    def round(self, part: str) -> "Scene":
        """Return the scene in the space in which a part is simulated."""
        owner, spaces = self.effect.owner_of(part), self._world._spaces
        if owner not in spaces:
            spaces[owner] = Scene(self.effect, owner, self._world)
        return spaces[owner]

    def in_space(self, space: Transform) -> "Scene":
        """Return one whose `upright` holds in another space, or in one for each particle."""
        scene = copy(self)
        scene.space = space
        return scene

    def way_to(self, other: "Scene") -> Transform | None:
        """Return the transform from this one's space to the other's, if they differ."""
        if self.space is other.space:
            return None
        return (self.space or IDENTITY).within((other.space or IDENTITY).inverse())

    def from_event(self, points: Floats, event: Floats | None) -> Floats:
        """Return points that count from the place of an event, which is in the world's terms."""
        if event is None:
            return points
        offset = event if self.space is None else self.space.inverse().vector_to_world(event)
        return points + (offset if points.ndim == 2 else offset[:, None])

    def upright(self, direction: Floats) -> Floats:
        """Return a direction of the world's in this space, as gravity needs it."""
        return direction if self.space is None else self.space.direction_to_local(direction)

    def frame_of(self, part: str, with_moves: bool = False) -> Frame | None:
        return frame_of(self.effect, self.effect.owner_of(part), self._owner, with_moves)

    def placed(
        self,
        name: str,
        part: Placed,
        rotation: Value = ORIGIN,
        scale: Value = UNSCALED,
        with_moves: bool = False,
    ) -> AnimatedTransform:
        """Return the transform of a part that only its instances carry."""
        if (frame := self.frame_of(name, with_moves)) is None:
            return AnimatedTransform(part, rotation, scale)
        return AnimatedTransform(part, rotation, scale, frame.at, frame.jumps)

    def mesh_transform(self, name: str) -> AnimatedTransform:
        if name not in self._transforms:
            mesh = self.effect.meshes[name]
            self._transforms[name] = self.placed(name, mesh, mesh.rotation, mesh.scale)
        return self._transforms[name]

    def beam(self, name: str) -> BeamPath:
        if name not in self._beams:
            self._beams[name] = BeamPath(self.effect, name, self.locate, self.frame_of(name))
        return self._beams[name]

    def anchored(self, anchor: Anchor, is_exact: bool = False) -> AnimatedTransform:
        """With `is_exact`, bones are posed at each time, and not only at the steps."""
        if (anchor, is_exact) not in self._anchors:
            if anchor.emitter is not None:
                transform = self.transform_of(anchor.emitter, is_exact)
                parent: ParentTransform | None = transform.at
                jumps = transform.jumps
            else:
                assert anchor.mesh is not None
                attachment = Attachment.model_construct(mesh=anchor.mesh, bone=anchor.bone)
                parent, jumps = (
                    self.attachment_transform(attachment, is_exact),
                    self.mesh_transform(attachment.mesh).jumps,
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
            name: MeshSnapshot(
                rig.model, self.mesh_transform(name).at(time).flattened(), rig.nodes(time)
            )
            for name, rig in self.rigs.items()
        }

    def source_of(self, shape: Shape) -> Rig | BeamPath | None:
        """Return the model or the beam that a shape lies on, if any."""
        if isinstance(shape, BeamShape):
            return self.beam(shape.beam)
        if not isinstance(shape, Mesh):
            return None
        if shape.file is None:
            return self.rigs[str(shape.mesh)]
        return Rig(shape.file, shape.animation, shape.delay, self.effect.step_rate)

    def placement_of(self, shape: Shape) -> ParentTransform | None:
        """Return the transform of the scene's mesh that a shape names, if it does."""
        return (
            self.mesh_transform(shape.mesh).at if isinstance(shape, Mesh) and shape.mesh else None
        )

    def transform_of(self, name: str, is_exact: bool = False) -> AnimatedTransform:
        """Return an emitter's. A sub-emitter's starts at each parent particle."""
        emitter = self.effect.emitters[name]
        if emitter.is_carried:
            return self.placed(name, emitter, emitter.rotation, emitter.scale, with_moves=True)
        anchor = emitter.anchor
        jumps = () if anchor is None else (self.mesh_transform(anchor.mesh).jumps,)
        parent = self.attachment_transform(anchor, is_exact)
        return AnimatedTransform(emitter, emitter.rotation, emitter.scale, parent, jumps)

    def attachment_transform(
        self, attachment: Attachment | None, is_exact: bool = False
    ) -> ParentTransform | None:
        if attachment is None:
            return None
        transform, rig = self.mesh_transform(attachment.mesh), self.rigs[attachment.mesh]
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
