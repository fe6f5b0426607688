"""Runs mypy and import-linter on the source.

Neither can follow the mapping of top-level folders into one package, so they get a folder of links.
"""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def link_package(view: Path) -> None:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = settings["tool"]["setuptools"]["package-dir"]
    (view / "fxreel").mkdir()
    for file in (ROOT / folders.pop("fxreel")).iterdir():
        (view / "fxreel" / file.name).symlink_to(file)
    for package, folder in folders.items():
        view.joinpath(*package.split(".")).symlink_to(ROOT / folder)


def main() -> int:
    tools = [file for top in ("bench", "scripts") for file in (ROOT / top).rglob("*.py")]
    programs = Path(sys.executable).parent
    mypy = "--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache", "fxreel"
    linter = ROOT / "imports.toml", "--no-cache", "--no-logo"
    with tempfile.TemporaryDirectory() as view:
        link_package(Path(view))
        return max(
            subprocess.call([programs / "lint-imports", *linter], cwd=view),
            subprocess.call([programs / "mypy", *mypy, *tools], cwd=view),
        )


if __name__ == "__main__":
    sys.exit(main())
