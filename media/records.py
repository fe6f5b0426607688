"""Tells the JSON files that fxreel writes from other JSON."""

import os
import re
from pathlib import Path


def is_fxreel_json(path: Path) -> bool:
    """Tell whether a file is JSON that fxreel wrote, such as a manifest, rather than an effect."""
    if path.suffix != ".json" or not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return bool(re.match(rb'\s*{\s*("meta":\s*{\s*"app":\s*)?"fxreel"', file.read(64)))
