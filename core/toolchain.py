"""Identifies the code that shapes a picture: fxreel's own, whatever its version says, and its
libraries."""

import hashlib
import re
from contextlib import suppress
from functools import cache
from importlib import metadata, util
from pathlib import Path

_PARTS = "core", "compiler", "effects", "sim", "shaders", "headless_gl", "media"
_WITHOUT_PICTURES = "cli", "editor"
_SOURCES = ".py", ".lark", ".glsl", ".comp", ".vert", ".geom", ".frag"
_INDIRECT = ("glcontext",)  # which our libraries require


def _folder_of(package: str) -> Path:
    spec = util.find_spec(package)
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


@cache
def code_digest() -> str:
    """It is the same for a checkout and for its wheel, on every system."""
    top, files = _folder_of("fxreel"), dict[Path, Path]()
    for part, folder in [("", top), *((part, _folder_of(f"fxreel.{part}")) for part in _PARTS)]:
        files |= {Path(part, path.relative_to(folder)): path for path in folder.rglob("*.*")}
    digest = hashlib.sha256()
    for name in sorted(files, key=Path.as_posix):
        if name.suffix in _SOURCES and name.parts[0] not in _WITHOUT_PICTURES:
            digest.update(files[name].read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()[:16]


@cache
def library_versions() -> dict[str, str]:
    required: list[str] = []
    with suppress(metadata.PackageNotFoundError):
        required = [line for line in metadata.requires("fxreel") or () if "extra ==" not in line]
    versions = {}
    for name in sorted([*_INDIRECT, *(re.split(r"[^\w.-]", line)[0] for line in required)]):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def toolchain() -> dict[str, str]:
    return {"fxreel's code": code_digest(), **library_versions()}
