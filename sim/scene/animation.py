"""The pose of an animated model at any time."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats, Indices
from fxreel.effects.assets.models import poses
from fxreel.effects.assets.models.model import Clip, Model
from fxreel.effects.schema.animation import Animation, Playing
from fxreel.effects.values.forms import evaluate


class _Playback(Struct, frozen=True):
    """One playback of a clip: it begins at `start` and cross-fades in over `fade` seconds."""

    clip: Clip
    start: float
    loop: bool
    speed: float
    fade: float = 0.0

    @property
    def end(self) -> float:
        runs_out = not self.loop and self.speed
        return self.start + self.clip.duration / abs(self.speed) if runs_out else math.inf

    def pose(self, time: float) -> Floats:
        clip = self.clip
        played = (time - self.start) * self.speed + clip.duration * (self.speed < 0)
        if self.loop and clip.duration:
            played %= clip.duration
        before, after, blend = poses.bracket(clip.times, np.array([played]))
        return poses.blend(clip.poses[..., before[0]], clip.poses[..., after[0]], blend[0])


class Rig:
    """A model with its animation. It has no state, so copies of a simulation share it."""

    def __init__(
        self, model: Model, animation: Animation | None, start: float, step_rate: float
    ) -> None:
        self.model, self._animation, self._step_rate = model, animation, step_rate
        self._playbacks = list(self._schedule(animation, start)) if animation else []
        self._at_step = lru_cache(4)(lambda step: self.nodes(step / step_rate))

    def __deepcopy__(self, _: object) -> "Rig":
        return self

    def _playback(self, playing: Playing, start: float, fade: float = 0.0) -> _Playback:
        clip = self.model.find_clip(playing.clip)
        assert clip is not None
        return _Playback(clip, start, playing.loop, playing.speed, fade)

    def _schedule(self, animation: Animation, start: float) -> Iterator[_Playback]:
        if animation.mix:
            yield from (self._playback(entry, start) for entry in animation.mix)
            return
        cues = [
            self._playback(
                cue, cue.time, animation.crossfade if cue.crossfade is None else cue.crossfade
            )
            for cue in animation.timeline
        ] or [self._playback(animation, start)]
        fallback = None if animation.fallback is None else self.model.find_clip(animation.fallback)
        for cue, following in zip(cues, [*(cue.start for cue in cues[1:]), math.inf], strict=True):
            yield cue
            if fallback is not None and cue.end < following:
                yield _Playback(fallback, cue.end, True, 1.0, animation.crossfade)

    def _pose(self, time: float, animation: Animation) -> Floats:
        if mix := animation.mix:
            weights = np.maximum([evaluate(entry.weight, time).item() for entry in mix], 0)
            factors = weights / np.maximum(np.cumsum(weights), 1e-100)  # of the mix so far
        else:
            elapsed = [(time - playback.start, playback.fade) for playback in self._playbacks]
            factors = np.clip(
                [since / fade if fade else since >= 0 for since, fade in elapsed], 0, 1
            )
        last_full = max((index for index, blend in enumerate(factors) if blend == 1), default=0)
        pose = self._playbacks[last_full].pose(time)
        for playback, blend in list(zip(self._playbacks, factors, strict=True))[last_full + 1 :]:
            if blend:
                pose = poses.blend(pose, playback.pose(time), float(blend))
        return pose

    def nodes(self, time: float) -> Floats:
        """Return each node's (3, 4) matrix to the model's space."""
        if self._animation is None:
            return self.model.rest_nodes
        return self.model.node_matrices(self._pose(time, self._animation))

    def _between_steps(self, times: Floats) -> Iterator[tuple[Indices, Floats, Floats, Floats]]:
        """Group times by step. Yield their rows, the node matrices at the step's two ends, and the
        interpolation factor.

        Posing the skeleton at every spawn time would cost far more, for no visible gain.
        """
        steps = np.ceil(times * self._step_rate)
        for step in np.unique(steps):
            rows = np.flatnonzero(steps == step)
            blend = times[rows] * self._step_rate - (step - 1)
            yield rows, self._at_step(step - 1), self._at_step(step), blend

    def bone(self, node: int, times: Floats, is_exact: bool = False) -> Floats:
        """Return one node's matrix at each time."""
        matrices = np.empty((3, 4, len(times)))
        if is_exact:
            for index, time in enumerate(times.tolist()):
                matrices[..., index] = self.nodes(time)[..., node]
            return matrices
        for rows, before, after, blend in self._between_steps(times):
            first, second = before[..., node, None], after[..., node, None]
            matrices[..., rows] = first + (second - first) * blend
        return matrices

    def vertices(self, vertices: Indices, times: Floats) -> tuple[Floats, Floats]:
        """Return each vertex's skinned position and normal, at its own time."""
        model = self.model
        positions, normals = model.vertices[:, vertices], model.normals[:, vertices]
        if not len(model.joints):
            return positions, normals
        skin = np.empty((3, 4, len(times)))
        for rows, before, after, blend in self._between_steps(times):
            first, second = (model.skin(nodes, vertices[rows]) for nodes in (before, after))
            skin[..., rows] = first + (second - first) * blend
        return poses.transform_points(skin, positions), poses.transform_normals(skin, normals)
