"""Confinement: the folders that an effect may read, so that a stranger's file can leak nothing."""

import os
import shlex
import subprocess
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from msgspec import Struct

from fxreel.effects import presets
from fxreel.errors import InputError

ROOT_VARIABLE = "FXREEL_ROOT"
_PROJECT_MARKERS = ".git", "project.godot", "ProjectSettings"
_UNITY_ENDINGS = ".prefab", ".unity"


class OutsideRoot(InputError):
    pass


class _Scope(Struct, frozen=True):
    """What may be read if no `--root` is given."""

    roots: tuple[Path, ...] = ()
    named: Collection[str] = ()  # the names that the user gave directly
    folder: Path | None = None  # at which those start


_NOTHING = _Scope()
_scope: ContextVar[_Scope] = ContextVar("scope", default=_NOTHING)


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


_PRESETS = _real(presets.FOLDER)


def default_roots(file: Path) -> tuple[Path, ...]:
    """Return a file's project, and the working folder if that encloses the file."""
    home, here = _real(os.path.expanduser("~")), Path.cwd()
    reals = {folder: _real(folder) for folder in Path(os.path.abspath(file)).parents}
    # The home folder, and those above it, hold far more than one project.
    around = [
        f for f, real in reals.items() if real != real.parent and not home.is_relative_to(real)
    ]
    marked = [f for f in around if any(os.path.exists(f"{f}/{name}") for name in _PROJECT_MARKERS)]
    if file.suffix.lower() in _UNITY_ENDINGS:  # an asset package comes without ProjectSettings
        marked += [folder for folder in around if folder.name == "Assets"]
    own = [folder for folder in around[:1] if folder == Path(os.path.abspath(file.parent))]
    working = [folder for folder in around if reals[folder] == here]
    return tuple(dict.fromkeys(reals[each] for each in (marked or own)[:1] + working[:1]))


@contextmanager
def confined_to(
    roots: Collection[Path], named: Collection[str] = (), folder: Path | None = None
) -> Iterator[None]:
    token = _scope.set(_Scope(tuple(roots), named, folder))
    try:
        yield
    finally:
        _scope.reset(token)


@contextmanager
def widened_by(roots: Collection[Path]) -> Iterator[None]:
    scope = _scope.get()
    with confined_to([*scope.roots, *roots], scope.named, scope.folder):
        yield


def current_roots() -> tuple[Path, ...]:
    return _scope.get().roots


def is_named(name: str, folder: Path) -> bool:
    """Tell whether the user gave this name directly, which then may lead anywhere."""
    scope = _scope.get()
    return folder == scope.folder and name in scope.named and not _given_roots()


def _given_roots() -> list[str]:
    given = os.environ.get(ROOT_VARIABLE, "")
    roots = [given] if os.path.isdir(given) else [*filter(None, given.split(os.pathsep))]
    for root in roots:
        if not os.path.isdir(root):
            raise OutsideRoot(f"--root {root}: there is no such folder; check the path")
    return roots


def _roots() -> list[Path]:
    return [*map(_real, _given_roots())] or [*current_roots()]


def is_readable(path: Path) -> bool:
    """Tell whether a path lies in a root once its links are resolved."""
    real = _real(path)
    return any(real.is_relative_to(root) for root in (*_roots(), _PRESETS))


def _quoted(word: str) -> str:
    return subprocess.list2cmdline([word]) if os.name == "nt" else shlex.quote(word)


def refusal(what: str, folder: Path) -> OutsideRoot:
    """Return the error for something that would be readable if `folder` were a root."""
    kept = [root for root in _roots() if not root.is_relative_to(_real(folder))]
    options = " ".join(f"--root {_quoted(str(root))}" for root in (*kept, _real(folder)))
    where = "--root" if _given_roots() else "the effect's project"
    return OutsideRoot(f"{what} outside {where}; move it inside, or allow it with {options}")


def check_readable(path: Path) -> None:
    if not is_readable(path):
        raise refusal(f"{path}: lies", _real(path).parent)


def check_links(path: Path) -> None:
    """A file that the user named may lie anywhere, but no link may lead from a root to it."""
    whole = Path(os.path.abspath(path))
    if whole.parent in (Path("/dev"), Path("/dev/fd")):  # such as /dev/stdin
        return
    if any(map(is_readable, whole.parents)) or (whole.is_symlink() and not _given_roots()):
        check_readable(path)
