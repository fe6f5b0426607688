"""The effects that ship with fxreel: one commented YAML file each."""

from pathlib import Path

FOLDER = Path(__file__).parent


def files() -> dict[str, Path]:
    """Return each preset's file by its name, in alphabetical order."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}
