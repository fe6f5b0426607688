"""A model's file and the files that it names, read once and remembered by their content."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path, PurePath

from fxreel.effects import limits
from fxreel.effects.assets.textures import decode
from fxreel.effects.files.paths import find_asset
from fxreel.effects.files.roots import OutsideRoot
from fxreel.effects.files.text import read_bytes
from fxreel.errors import InputError


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Missing(InputError):
    pass


class Sources:
    def __init__(self, path: Path) -> None:
        self.path, self.main = path, read_bytes(path, limits.MODEL_BYTES)
        self.digests: dict[str, str] = {}  # of the other files, by the names that the model uses
        self.paths = [path]
        self.warnings: list[str] = []

    def normal_map(self, read: Callable[[], bytes]) -> bytes:
        """Return nothing if it cannot be used, since the model can do without."""
        try:
            red, _, blue, _ = decode(data := read(), "it", False).mean(axis=(0, 1))
        except (InputError, ValueError) as error:
            self.warnings.append(f"is drawn without a normal map: {error}")
            return b""
        return data if blue > 1.05 * red else b""  # exporters put heights in the same place

    def read(self, name: str, folder: PurePath | None = None) -> bytes:
        """Return a file that the model names: where it says, or else beside the model."""
        if re.match(r"[a-zA-Z][-+.\w]+:|//|\\\\", name):
            raise InputError(
                f"it refers to {name}, and fxreel opens no URL; put the file beside it"
            )
        name = str(folder / name) if folder and folder.parts else name
        try:
            path = find_asset(name, self.path.parent)
        except InputError as error:
            try:
                path = find_asset(re.split(r"[/\\]", name)[-1], self.path.parent)
            except InputError as beside:
                for refusal in (each for each in (error, beside) if isinstance(each, OutsideRoot)):
                    raise refusal from None
                raise Missing(f'it needs "{name}", which is missing; put it beside it') from None
        data = read_bytes(path, limits.MODEL_BYTES)
        self.digests[name] = digest(data)
        self.paths.append(path)
        return data
