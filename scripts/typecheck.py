"""Runs mypy on the source.

mypy cannot follow the mapping of top-level folders into one package, so it gets a folder of links.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def mypy(*arguments: str, folder: Path) -> int:
    options = ["--config-file", f"{ROOT}/pyproject.toml", "--cache-dir", f"{ROOT}/.mypy_cache"]
    return subprocess.call([sys.executable, "-m", "mypy", *options, *arguments], cwd=folder)


def main() -> int:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = settings["tool"]["setuptools"]["package-dir"]
    with tempfile.TemporaryDirectory() as name:
        view = Path(name)
        (view / "fxreel").mkdir()
        for file in (ROOT / folders.pop("fxreel")).iterdir():
            (view / "fxreel" / file.name).symlink_to(file)
        for package, folder in folders.items():
            view.joinpath(*package.split(".")).symlink_to(ROOT / folder)
        tools = [str(file) for top in ("bench", "scripts") for file in (ROOT / top).rglob("*.py")]
        return mypy("fxreel", *tools, folder=view)


if __name__ == "__main__":
    sys.exit(main())
