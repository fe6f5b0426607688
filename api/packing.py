"""Writing a model in fxreel's own format."""

from pathlib import Path
from typing import Any

from fxreel.effects.assets.models import library, packed
from fxreel.effects.files import roots
from fxreel.errors import InputError
from fxreel.media.files.staging import atomic_write, check_not_input


def pack_model(source: str, output: str | None = None) -> dict[str, Any]:
    """Write the packed model, and return what it holds."""
    with roots.confined_to(roots.default_roots(Path(source))):
        roots.check_links(Path(source))
        model, inputs = library.open_model(source, Path(source))
    target = Path(output) if output else Path(source).with_suffix(library.PACKED)
    if target.suffix.lower() != library.PACKED:
        raise InputError(f"{target}: end the name with {library.PACKED}")
    check_not_input(target, inputs)
    with atomic_write(target, "anything" if output else "packed model") as file:
        file.write_bytes(packed.pack(model))
    return {
        "output": str(target),
        "vertices": model.vertices.shape[1],
        "triangles": len(model.corners) // 3,
        "bones": list(model.node_names),
        "clips": [{"name": clip.name, "duration": clip.duration} for clip in model.clips],
    }
