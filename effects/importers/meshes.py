"""The models that an imported effect draws or emits from."""

from pathlib import Path

from fxreel.effects.files.document import Document
from fxreel.errors import FxreelError


def packed_model(path: Path, document: Document) -> bytes | None:
    """Return a model's file as one .fxm, or None with a warning."""
    from fxreel.effects.assets.models import library, packed

    try:
        model, files = library.open_model(path.name, path)
    except FxreelError as error:
        document.warn((), str(error))
        return None
    document.files += files
    return packed.pack(model) if len(model.corners) else None
