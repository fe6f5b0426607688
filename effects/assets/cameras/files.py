"""Opens a camera's file of any format."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fxreel.effects.assets.cameras.chan import read_chan
from fxreel.effects.assets.cameras.gltf import gltf_tracks
from fxreel.effects.assets.cameras.track import CameraFile, Track
from fxreel.effects.assets.models.fbx import ask_child
from fxreel.effects.assets.models.gltf_data import GltfData
from fxreel.effects.assets.models.library import MALFORMED
from fxreel.effects.assets.models.sources import Sources
from fxreel.effects.files.text import decode_text
from fxreel.errors import InputError


def _fbx_tracks(data: bytes) -> Iterator[Track]:
    for camera in json.loads(ask_child(data, "cameras")):
        arrays = {key: np.array(camera[key], float) for key in ("times", "matrices", "lens")}
        yield Track(**camera | arrays)


def open_cameras(name: str, path: Path) -> tuple[CameraFile, list[Path]]:
    """Return its cameras, and all the files that they were read from."""
    if (ending := path.suffix.lower()) not in (".chan", ".fbx", ".gltf", ".glb"):
        raise InputError(f"{path}: unknown camera format; use .chan, .fbx, .gltf or .glb")
    sources = Sources(path)
    try:
        if ending == ".chan":
            return read_chan(name, decode_text(sources.main, path)), sources.paths
        with np.errstate(all="ignore"):  # a track refuses bad numbers
            is_fbx = ending == ".fbx"
            tracks = [*(_fbx_tracks(sources.main) if is_fbx else gltf_tracks(GltfData(sources)))]
    except (ValueError, *MALFORMED) as error:
        cause = error if isinstance(error, ValueError) else f"it is malformed ({error!r})"
        raise InputError(f"{path}: {cause}; export the camera again") from error
    if not tracks:
        raise InputError(f"{path}: has no camera; export it with its cameras")
    return CameraFile(name, tracks), sources.paths
