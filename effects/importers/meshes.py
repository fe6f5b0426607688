"""The models that an imported effect draws or emits from."""

from pathlib import Path

from msgspec.structs import replace

from fxreel.core.exact import Floats
from fxreel.effects.files.document import Document, Dropped
from fxreel.errors import FxreelError


def packed_model(path: Path, document: Document, scale: Floats | float = 1.0) -> bytes | None:
    """Return a model's file as one .fxm, or None with a warning."""
    from fxreel.effects.assets.models import library, packed

    try:
        model, files = library.open_model(path.name, path)
    except FxreelError as error:
        document.warn((), Dropped(error))
        return None
    document.files += files
    model = replace(model, vertices=(model.vertices.T * scale).T)
    return packed.pack(model) if len(model.corners) else None
