"""The pose of an animated model at any time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from fxreel.core.exact import Floats, Indices
from fxreel.effects.models import poses
from fxreel.effects.models.model import Clip, Model
from fxreel.effects.schema.animation import Animation, Playing
from fxreel.effects.schema.values import evaluate


@dataclass(frozen=True)
class _Run:
    """A clip that plays from `start`, fading in."""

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
        before, after, share = poses.bracket(clip.times, np.array([played]))
        return poses.mixed(clip.poses[..., before[0]], clip.poses[..., after[0]], share[0])


class Rig:
    """A model with its animation. It has no state, so copies of a simulation share it."""

    def __init__(
        self, model: Model, animation: Animation | None, start: float, step_rate: float
    ) -> None:
        self.model, self._animation, self._step_rate = model, animation, step_rate
        self._runs = list(self._schedule(animation, start)) if animation else []
        self._at_step = lru_cache(4)(lambda step: self.nodes(step / step_rate))

    def __deepcopy__(self, _: object) -> "Rig":
        return self

    def _run(self, playing: Playing, start: float, fade: float = 0.0) -> _Run:
        clip = self.model.find_clip(playing.clip)
        assert clip is not None
        return _Run(clip, start, playing.loop, playing.speed, fade)

    def _schedule(self, animation: Animation, start: float) -> Iterator[_Run]:
        if animation.mix:
            yield from (self._run(share, start) for share in animation.mix)
            return
        cues = [
            self._run(
                cue, cue.time, animation.crossfade if cue.crossfade is None else cue.crossfade
            )
            for cue in animation.timeline
        ] or [self._run(animation, start)]
        fallback = None if animation.fallback is None else self.model.find_clip(animation.fallback)
        for cue, following in zip(cues, [*(cue.start for cue in cues[1:]), math.inf], strict=True):
            yield cue
            if fallback is not None and cue.end < following:
                yield _Run(fallback, cue.end, True, 1.0, animation.crossfade)

    def _pose(self, time: float) -> Floats:
        if self._animation is None:
            return self.model.rest
        if mix := self._animation.mix:
            weights = np.maximum([evaluate(share.weight, time).item() for share in mix], 0)
            shares = weights / np.maximum(np.cumsum(weights), 1e-100)  # of the mix so far
        else:
            elapsed = [(time - run.start, run.fade) for run in self._runs]
            shares = np.clip(
                [since / fade if fade else since >= 0 for since, fade in elapsed], 0, 1
            )
        last_whole = max((index for index, share in enumerate(shares) if share == 1), default=0)
        pose = self._runs[last_whole].pose(time)
        for run, share in list(zip(self._runs, shares, strict=True))[last_whole + 1 :]:
            if share:
                pose = poses.mixed(pose, run.pose(time), float(share))
        return pose

    def nodes(self, time: float) -> Floats:
        """Return each node's (3, 4) matrix to the model's space."""
        return self.model.node_matrices(self._pose(time))

    def _between_steps(self, times: Floats) -> Iterator[tuple[Indices, Floats, Floats, Floats]]:
        """Group times by step: their rows, the nodes at its two ends, and the share of the way.

        Posing a skeleton for every birth would cost far more than it shows.
        """
        steps = np.ceil(times * self._step_rate)
        for step in np.unique(steps):
            rows = np.flatnonzero(steps == step)
            share = times[rows] * self._step_rate - (step - 1)
            yield rows, self._at_step(step - 1), self._at_step(step), share

    def bone(self, node: int, times: Floats) -> Floats:
        """Return one node's matrix at each time."""
        matrices = np.empty((3, 4, len(times)))
        for rows, before, after, share in self._between_steps(times):
            first, second = before[..., node, None], after[..., node, None]
            matrices[..., rows] = first + (second - first) * share
        return matrices

    def vertices(self, vertices: Indices, times: Floats) -> tuple[Floats, Floats]:
        """Return the place and the normal of each vertex, at its own time."""
        model = self.model
        places, normals = model.vertices[:, vertices], model.normals[:, vertices]
        if not len(model.joints):
            return places, normals
        skin = np.empty((3, 4, len(times)))
        for rows, before, after, share in self._between_steps(times):
            first, second = (model.skin(nodes, vertices[rows]) for nodes in (before, after))
            skin[..., rows] = first + (second - first) * share
        return poses.move(skin, places), poses.turn_normals(skin, normals)
