"""The cameras of a glTF file. A lens changes through KHR_animation_pointer."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from fxreel.core.exact import Floats, sin_cos
from fxreel.effects import limits
from fxreel.effects.assets.cameras.track import MOST_KEYS, Track
from fxreel.effects.assets.models import poses
from fxreel.effects.assets.models.gltf import linearized, node_pose
from fxreel.effects.assets.models.gltf_data import GltfData

Keys = tuple[Floats, Floats]  # times, and a row of values for each


class _Animated:
    """All animations play together, since exporters write one for each object."""

    def __init__(self, data: GltfData) -> None:
        self._data, self._samplers = data, dict[str, Any]()
        for animation in data.json.get("animations", []):
            for channel in animation["channels"]:
                target = channel["target"]
                pointer = target.get("extensions", {}).get("KHR_animation_pointer", {})
                path = pointer.get("pointer", f"/nodes/{target.get('node')}/{target['path']}")
                self._samplers.setdefault(path, animation["samplers"][channel["sampler"]])

    def keys(self, path: str) -> Keys | None:
        if (sampler := self._samplers.get(path)) is None:
            return None
        times, values = (self._data.accessor(sampler[key]) for key in ("input", "output"))
        return linearized(times[:, 0], values, sampler.get("interpolation", ""))


def _sampled(keys: Keys, times: Floats, is_rotation: bool = False) -> Floats:
    before, after, share = poses.bracket(keys[0], times)
    first, second = keys[1][before].T, keys[1][after].T
    if is_rotation:
        return poses.slerp(poses.normalised(first), poses.normalised(second), share)
    blended: Floats = first + (second - first) * share
    return blended


def _track(data: GltfData, animated: _Animated, chain: list[int]) -> Track:
    node = data.item("nodes", chain[0])
    camera = data.item("cameras", node["camera"])
    is_orthographic = camera["type"] == "orthographic"
    kind, key = ("orthographic", "ymag") if is_orthographic else ("perspective", "yfov")
    zoom = animated.keys(f"/cameras/{node['camera']}/{kind}/{key}")
    moves = {
        (index, channel): keys
        for index in chain
        for channel in poses.CHANNELS
        if (keys := animated.keys(f"/nodes/{index}/{channel}"))
    }
    times = np.unique(np.concatenate([e[0] for e in (*moves.values(), zoom) if e] or [np.zeros(1)]))
    if len(times) > MOST_KEYS:
        raise ValueError(f"a camera passes the limit of {MOST_KEYS:,} keys")
    if len(times) > 1:  # between keys that lie far apart, a turn is no straight line
        step = max(1 / 60, np.ptp(times) / MOST_KEYS)
        times = np.union1d(times, np.arange(times[0], times[-1], step))
    matrices = np.eye(3, 4)[..., None]
    for index in chain:
        pose = np.repeat(node_pose(data.item("nodes", index))[:, None], len(times), axis=1)
        for channel, rows in poses.CHANNELS.items():
            if keys := moves.get((index, channel)):
                pose[rows] = _sampled(keys, times, channel == "rotation")
        matrices = poses.compose(poses.matrices(pose), matrices)
    lens = np.zeros((3, len(times)))
    lens[0] = _sampled(zoom, times)[0] if zoom else camera[kind][key]
    sine, cosine = sin_cos(np.degrees(lens[0]) / 2)
    lens[0] = 2 * (lens[0] if is_orthographic else sine / cosine)
    name = str(node.get("name", camera.get("name", chain[0])))
    return Track(name, times - times[0], matrices, lens, is_orthographic)


def gltf_tracks(data: GltfData) -> Iterator[Track]:
    nodes, animated = data.json.get("nodes", []), _Animated(data)
    parents = {child: n for n, node in enumerate(nodes) for child in node.get("children", [])}
    for chain in ([index] for index, node in enumerate(nodes) if "camera" in node):
        while chain[-1] in parents:
            if len(chain) > limits.NESTING:
                raise ValueError(f"a camera has more than {limits.NESTING} parents")
            chain.append(parents[chain[-1]])
        yield _track(data, animated, chain)
