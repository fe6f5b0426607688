"""Chooses what each AnimationPlayer plays, and ties its tracks to the properties that they set."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from fxreel.effects.files.document import Dropped
from fxreel.effects.importers.godot.files.project import Project, Resource
from fxreel.effects.importers.godot.files.scene_tree import Node
from fxreel.effects.importers.godot.files.text_format import Call, Packed
from fxreel.effects.importers.godot.files.timeline import LINEAR, Track
from fxreel.effects.importers.translation import expected, listing
from fxreel.effects.validation.problems import suggestion

# By a track's type, each property that it sets, with its columns after the time and the ease.
_POSES = {
    "position_3d": {"position": ("Vector3", 0, 3)},
    "rotation_3d": {"quaternion": ("Quaternion", 0, 4)},
    "scale_3d": {"scale": ("Vector3", 0, 3)},
    "transform": {
        "position": ("Vector3", 0, 3),
        "quaternion": ("Quaternion", 3, 7),
        "scale": ("Vector3", 7, 10),
    },
}
_METHODS = {
    "restart": ("emitting", True),
    "show": ("visible", True),
    "hide": ("visible", False),
    "queue_free": ("visible", False),
}
_COMPONENTS = {letter: n for letters in ("xyzw", "rgba") for n, letter in enumerate(letters)}
_BEZIER_STEPS = np.arange(16)[:, None] / 16


class _Keys(Struct, frozen=True):
    property: str  # below the track's node
    times: list[float]
    values: list[Any]
    transitions: list[float] | None = None
    interpolation: int | None = None


def _floats(keys: dict[str, Any], name: str) -> list[float]:
    return [*expected(keys[name], Packed, name).numbers().tolist()]


def _bezier(keys: dict[str, Any]) -> tuple[list[float], list[float]]:
    """Each key has its value, and the offsets of the handles before it and after it."""
    rows, s = np.reshape(_floats(keys, "points"), (-1, 5)), _BEZIER_STEPS
    points = np.column_stack([_floats(keys, "times"), rows[:, 0]])
    basis = np.hstack([(1 - s) ** 3, 3 * s * (1 - s) ** 2, 3 * s * s * (1 - s), s**3])
    handles = points[:-1], points[:-1] + rows[:-1, 3:], points[1:] + rows[1:, 1:3], points[1:]
    times, values = np.vstack([*basis @ np.stack(handles, axis=1), points[-1:]]).T
    return np.maximum.accumulate(times).tolist(), values.tolist()


def _keys_of(animation: Resource, prefix: str, inner: str) -> Iterator[_Keys]:
    kind, keys = animation.raw(f"{prefix}type"), animation.raw(f"{prefix}keys")
    interpolation = int(animation.number(f"{prefix}interp", LINEAR))
    if kind in _POSES and not inner and isinstance(keys, Packed):  # with `inner`, a bone's
        rows = keys.numbers().reshape(-1, 2 + max(each[2] for each in _POSES[kind].values()))
        for name, (type, first, last) in _POSES[kind].items():
            values = [Call(type, row) for row in rows[:, 2 + first : 2 + last].tolist()]
            yield _Keys(name, rows[:, 0].tolist(), values, rows[:, 1].tolist(), interpolation)
    if not isinstance(keys, dict):
        return
    if kind == "value":
        times, eases = _floats(keys, "times"), _floats(keys, "transitions")
        is_discrete = keys.get("update") == 1 or (keys.get("update") == 2 and animation.version < 4)
        values = expected(keys["values"], list, "values")
        yield _Keys(inner, times, values, eases, None if is_discrete else interpolation)
    elif kind == "bezier":
        yield _Keys(inner, *_bezier(keys), None, LINEAR)
    elif kind == "method":
        calls = [
            expected(each, dict, "values") for each in expected(keys["values"], list, "values")
        ]
        for time, call in zip(_floats(keys, "times"), calls, strict=True):
            name, value = _METHODS.get(str(call.get("method")), (f"{call.get('method')}()", None))
            yield _Keys(name, [time], [value])
    elif kind == "animation":
        yield _Keys("play()", _floats(keys, "times")[:1], [None])


def _holder(node: Node, path: str) -> tuple[Resource, str]:
    """Return what has the property at the end of a path such as `material:albedo_color:a`."""
    holder: Resource = node
    parts = path.split(":")
    while parts[1:] and (inner := holder.resource(parts[0])) is not None:
        holder, parts = inner, parts[1:]
    return holder, ":".join([parts[0], *(str(_COMPONENTS.get(each, each)) for each in parts[1:])])


def _merged(track: Track, more: Track) -> Track:
    """Two discrete tracks may set one property, as a key and a method do."""
    if track.interpolation is None and more.interpolation is None:
        both = zip(track.times + more.times, track.values + more.values, strict=True)
        pairs = sorted(both, key=lambda pair: pair[0])
        more.times, more.values = [time for time, _ in pairs], [value for _, value in pairs]
        more.transitions = [1.0] * len(pairs)
    return more


class Playing(Struct, frozen=True):
    player: Node
    animation: Resource
    tracks: list[tuple[Node, Track]]

    @property
    def seconds(self) -> float:
        return max((track.length / track.pace for _, track in self.tracks), default=0.0)

    @property
    def loops(self) -> bool:
        return any(track.period for _, track in self.tracks)


def _played(player: Node, animation: Resource, project: Project) -> Playing:
    root = player.find(player.node_path("root_node") or "..")
    pace = abs(player.number("speed_scale", 1, "playback_speed"))
    loop_mode = int(min(max(animation.number("loop_mode", 0, "loop"), 0), 2))
    timing = max(animation.number("length", 1), 1e-3), loop_mode, pace if pace > 1e-3 else 1.0
    tracks: dict[tuple[Resource, str], tuple[Node, Track]] = {}
    for prefix in (key[:-4] for key in [*animation.values] if key.endswith("/path")):
        path, _, inner = animation.node_path(f"{prefix}path").partition(":")
        if not (
            root and (node := root.find(path)) and animation.flag(f"{prefix}enabled", default=True)
        ):
            continue
        for keys in (each for each in _keys_of(animation, prefix, inner) if each.times):
            eases = keys.transitions or [1.0] * len(keys.times)
            if not len(keys.times) == len(keys.values) == len(eases):
                raise ValueError("a track has more times than values, or fewer")
            if not np.isfinite(keys.times).all():
                raise ValueError("a track has a time that is not finite")
            holder, key = _holder(node, keys.property)
            parts = keys.times, keys.values, eases, keys.interpolation
            track = Track(keys.property, project.timeline, *parts, *timing)
            track = _merged(holder.tracks[key], track) if (holder, key) in tracks else track
            holder.tracks[key], tracks[holder, key] = track, (node, track)
    return Playing(player, animation, [*tracks.values()])


def _animations_of(player: Node) -> dict[str, Resource]:
    found = {key[6:]: player.resource(key) for key in player.values if key.startswith("anims/")}
    libraries = dict(expected(player.raw("libraries") or {}, dict, "libraries"))
    libraries |= {key[10:]: player.raw(key) for key in player.values if key[:10] == "libraries/"}
    for prefix, library in libraries.items():
        own = library.raw("_data") if isinstance(library, Resource) else None
        for name, animation in expected(own or {}, dict, "_data").items():
            found[f"{prefix}/{name}".lstrip("/")] = animation
    return {name: each for name, each in found.items() if isinstance(each, Resource)}


def _switches_all_off(animation: Resource) -> bool:
    tracks = [animation.raw(key) for key in animation.values if key.endswith("/keys")]
    return all(isinstance(keys, dict) and keys.get("values") == [False] for keys in tracks)


def play(every: list[Node], chosen: str | None, project: Project) -> list[Playing]:
    """Scripts are not run, so a player that waits for one plays its first animation."""
    players = {node: _animations_of(node) for node in every if node.type == "AnimationPlayer"}
    known = project.document.animations = (*dict.fromkeys(n for e in players.values() for n in e),)
    if chosen is not None and known and chosen not in known:
        hint = suggestion(chosen, known)
        raise project.document.fatal(0, f'animation: there is no "{chosen}"; {hint}')
    playing = []
    for player, animations in players.items():
        others = [name for name in animations if name != "RESET"]
        names = (
            chosen,
            str(player.raw("autoplay")),
            *sorted(others, key=lambda n: _switches_all_off(animations[n])),
        )
        if name := next((each for each in names if each in animations), None):
            playing.append(_played(player, animations[name], project))
        if others := [each for each in others if each != name]:
            how = "--animation, or under `effects` the key `animation`"
            message = f'plays "{name}"; {how}, can choose {listing(others)}'
            project.notes.add(player.name, message)
    return playing


def name_what_is_held(playing: list[Playing], drawn: list[Node], project: Project) -> None:
    """Call this last, once all keys have been written."""
    matter = {outer for node in drawn for outer in node.lineage()}
    for node, track in (pair for each in playing for pair in each.tracks):
        is_idle = track.is_carried or not track.varies
        if not is_idle and (node in matter or track.name == "play()"):
            project.notes.add(node.name, Dropped(f"the animation of {track.name} is dropped"))
