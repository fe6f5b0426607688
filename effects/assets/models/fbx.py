"""Imports FBX through ufbx, in a child process.

ufbx 0.0.5 reads files well, but crashes the interpreter when its wrappers are released. The child
never releases one, and a crash that happens all the same becomes an error message.
"""

import subprocess
import sys
from functools import partial
from importlib.util import find_spec

from msgspec.structs import replace

from fxreel.effects.assets.models import packed
from fxreel.effects.assets.models.builder import Builder
from fxreel.effects.assets.models.model import Model
from fxreel.effects.assets.models.sources import Sources
from fxreel.errors import MachineError

EXTERNAL = b"file:"  # begins an image that is only the name of a file
REFUSED = 2  # the child's exit code when it has printed what is wrong
TIMEOUT = 600  # seconds


def ask_child(data: bytes, *task: str) -> bytes:
    if find_spec("ufbx") is None:
        raise MachineError(
            "reading FBX needs ufbx, which installs on Python up to 3.14; run "
            "pip install ufbx==0.0.5 there, or use a .fxm file"
        )
    command = [sys.executable, "-P", "-m", "fxreel.effects.assets.models.fbx_child", *task]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=TIMEOUT)
    except subprocess.TimeoutExpired:
        raise ValueError(f"the FBX reader gave no answer in {TIMEOUT} s") from None
    if child.returncode == REFUSED:
        raise ValueError(child.stdout.decode(errors="replace"))
    if child.returncode:
        raise ValueError(f"the FBX reader crashed on it, with code {child.returncode}")
    return child.stdout


def read_mesh(data: bytes, name: str, is_in_metres: bool) -> Model:
    """Return one mesh in its own space, without materials. If none has that name, it is the first,
    and the model's nodes are named after all of them."""
    return packed.unpack(ask_child(data, "mesh", name, "metres" * is_in_metres))[0]


def read_fbx(sources: Sources) -> Model:
    model, _ = packed.unpack(ask_child(sources.main))

    def whole(image: bytes) -> bytes:
        is_name = image.startswith(EXTERNAL)
        return sources.read(image[len(EXTERNAL) :].decode()) if is_name else image

    builder, parts = Builder(), []
    for part in model.parts:
        image = builder.image(whole(model.images[part.image])) if part.image >= 0 else -1
        normals = b""
        if part.normal_image >= 0:
            normals = sources.normal_map(partial(whole, model.images[part.normal_image]))
        parts.append(replace(part, image=image, normal_image=builder.normal_map(normals)))
    return replace(model, parts=tuple(parts), images=tuple(builder.images))
