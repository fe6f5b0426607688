"""A model with its skeleton and clips, in metres with y up. Arrays run over their last axis."""

from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from fxreel.core.exact import Floats
from fxreel.effects.assets import textures
from fxreel.effects.assets.models import poses

Indices = NDArray[np.int32]
REPEAT, CLAMP, MIRROR = range(3)


class Part(Struct, frozen=True, eq=False):
    """A run of triangles that share a material. Colours are linear."""

    first: int
    count: int
    color: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    emissive: tuple[float, ...] = (0.0, 0.0, 0.0)
    metallic: float = 0.0
    roughness: float = 1.0
    cutoff: float = 0.0  # alpha test threshold, when drawn opaque
    image: int = -1  # its index in the model's images, if it has one
    emissive_image: int = -1
    alpha_mode: str = ""  # glTF's opaque, mask or blend; other formats have none
    one_sided: bool = False
    unlit: bool = False
    wrap: tuple[int, ...] = (REPEAT, REPEAT)  # of its images, along u and v
    nearest: bool = False
    normal_image: int = -1  # in tangent space, with green up
    normal_scale: float = 1.0


class ModelLight(Struct, frozen=True):
    """A light at a node, which shines along the node's -z."""

    node: int
    type: str  # point, spot or directional
    color: tuple[float, ...]  # linear
    intensity: float  # candela, or lux
    range: float  # 0 has no end
    cone: tuple[float, ...]  # the inner and the outer angle, in radians


class Clip(Struct, frozen=True, eq=False):
    name: str
    times: Floats  # rising, from 0
    poses: Floats  # (10, nodes, times): translation, quaternion, scale

    @property
    def duration(self) -> float:
        return float(self.times[-1])


class Model(Struct, frozen=True, eq=False, dict=True):
    name: str  # as the effect file wrote it
    vertices: Floats  # (3, v), in the file's order
    normals: Floats  # (3, v), of any length; zero where nothing gives one
    corners: Indices  # (3t,): each triangle's three vertices
    corner_looks: NDArray[np.float32]  # (9, 3t): normal, uv with v up, linear colour and alpha
    parts: tuple[Part, ...]
    images: tuple[bytes, ...]  # as image files
    node_names: tuple[str, ...]
    parents: Indices  # a parent comes before its children; -1 for a root
    rest: Floats  # (10, nodes)
    bound_nodes: Indices  # each skin binding's node...
    bindings: Floats  # (3, 4, bindings): ...and its inverse bind matrix
    joints: Indices  # (influences, v) bindings; no rows if nothing moves
    weights: Floats
    clips: tuple[Clip, ...]
    lights: tuple[ModelLight, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def triangles(self) -> Indices:
        return self.corners.reshape(-1, 3).T

    @cached_property
    def textures(self) -> list[textures.Texture]:
        return [textures.from_bytes(self.name, image) for image in self.images]

    def node_matrices(self, pose: Floats) -> Floats:
        """Return each node's (3, 4) matrix to the model's space."""
        matrices = poses.matrices(pose)
        for nodes in self._nodes_by_depth:
            matrices[..., nodes] = poses.compose(
                matrices[..., self.parents[nodes]], matrices[..., nodes]
            )
        return matrices

    @cached_property
    def rest_nodes(self) -> Floats:
        matrices = self.node_matrices(self.rest)
        matrices.flags.writeable = False
        return matrices

    @cached_property
    def _nodes_by_depth(self) -> list[NDArray[np.intp]]:
        depth = np.zeros(len(self.parents), int)
        for node, parent in enumerate(self.parents):
            depth[node] = depth[parent] + 1 if parent >= 0 else 0
        return [np.flatnonzero(depth == level) for level in range(1, depth.max(initial=0) + 1)]

    def skin(self, nodes: Floats, rows: NDArray[np.integer] | slice = slice(None)) -> Floats:
        """Linear blend skinning: return each vertex's (3, 4) matrix, given the nodes' matrices."""
        bones = poses.compose(nodes[..., self.bound_nodes], self.bindings)
        blended: Floats = np.zeros((3, 4, 1))
        for joints, weights in zip(self.joints[:, rows], self.weights[:, rows], strict=True):
            blended = blended + bones.take(joints, axis=2) * weights
        return blended

    @cached_property
    def rest_vertices(self) -> Floats:
        if not len(self.joints):
            return self.vertices
        return poses.transform_points(self.skin(self.rest_nodes), self.vertices)

    def find_clip(self, clip: str | int) -> Clip | None:
        named = [each for each in self.clips if each.name == str(clip)]
        if not named and isinstance(clip, int) and 0 <= clip < len(self.clips):
            return self.clips[clip]
        return named[0] if named else None


def face_normals(vertices: Floats, triangles: Indices) -> Floats:
    """Return each triangle's unnormalised normal, whose length is twice its area."""
    a, b, c = (vertices[:, corner] for corner in triangles)
    normals: Floats = np.cross(b - a, c - a, axis=0)
    return normals
