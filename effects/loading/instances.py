"""`effects`: loads the files that an effect places in itself, and adds their parts to it."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from fxreel.effects import limits
from fxreel.effects.files import roots
from fxreel.effects.files.document import SECTIONS, Document, Verbatim, leaves_of, map_leaves
from fxreel.effects.files.paths import Inherited, folder_of
from fxreel.effects.loading import placing
from fxreel.effects.loading.locating import find_effect
from fxreel.effects.loading.overrides import ANIMATION, Override
from fxreel.effects.schema.effect import Effect, LoadContext
from fxreel.effects.validation.problems import SchemaError
from fxreel.errors import EffectError, InputError

Loaded = tuple[Effect, Document]


class Tree(Struct, frozen=True):
    """The files round the one that is being loaded, and what has been loaded for any of them."""

    around: tuple[Path, ...] = ()
    loaded: dict[tuple[Path, str], Loaded] = field(default_factory=dict)
    sizes: dict[Path, Counter[str]] = field(default_factory=dict)

    def inside(self, file: Path) -> "Tree":
        return Tree((*self.around, file), self.loaded, self.sizes)


LoadInner = Callable[[Path, list[Override], Tree], Loaded]


class _Passed(Inherited, Verbatim):
    """Text for an inner file's parameter. As an asset's name, it starts at the outer's folder."""


def _passed(value: Any, folder: Path) -> Any:
    if isinstance(value, str):
        value, start = _Passed(value), folder_of(value, folder)
        value.folder = start
    return value


def _check_depth(files: tuple[Path, ...], inner_depth: int) -> None:
    if len(files) + inner_depth > limits.INSTANCE_DEPTH + 1:
        raise InputError(
            f"passes the limit of {limits.INSTANCE_DEPTH} effects inside each other; merge some"
        )


def _check_size(files: list[Path], tree: Tree) -> None:
    """A file counts as large as it was when it was first loaded, whatever its parameters."""
    total = sum((tree.sizes.get(file, Counter(effects=1)) for file in files), Counter[str]())
    for what, limit in (("effects", limits.INSTANCES), ("values", limits.INSTANCE_VALUES)):
        if total[what] > limit:
            raise SchemaError(
                f"would expand to {total[what]:,} {what} or more, and the limit is {limit:,}; "
                "place fewer, or start one at a particle's events",
                "effects",
            )


def _count(data: Any) -> int:
    return sum(1 for _ in leaves_of(data))


def _values_in(effect: Effect) -> int:
    own = _count(effect.loading.written)
    return own + sum(map(_values_in, effect.loading.inner.values()))


def _located(document: Document, context: LoadContext, tree: Tree) -> Iterator[tuple[str, Path]]:
    for name, written in document.data["effects"].items():
        try:
            path = find_effect(written["file"], context.folder)
            chain = *tree.around, path
            if any(path.samefile(outer) for outer in tree.around if outer.is_file()):
                cycle = " -> ".join(each.name for each in chain)
                raise InputError(f"puts an effect inside itself ({cycle}); remove it")
            _check_depth(chain, 0)
            yield str(name), path
        except InputError as error:
            document.report(("effects", name, "file"), str(error))


def _adopt(name: str, inner: Loaded, document: Document, context: LoadContext) -> None:
    """Take over the inner file's inputs, its warnings, and the lines of its keys."""
    effect, source = inner
    context.inner[name] = effect
    context.files += (file for file in effect.loading.files if file not in context.files)
    context.assets += effect.assets
    context.embedded |= {f"{name}/{key}": data for key, data in effect.embedded.items()}
    document.warnings += (each for each in effect.warnings if each not in document.warnings)
    for section in SECTIONS:
        document.options |= {
            (section, f"{name}/{part}"): effect.origin for part in getattr(effect, section)
        }
    for path, location in source.locations().items():
        if len(path) > 1 and path[0] in SECTIONS:
            document.options[path[0], f"{name}/{path[1]}", *path[2:]] = location


def with_instances(
    effect: Effect, document: Document, context: LoadContext, tree: Tree, load: LoadInner
) -> Effect:
    """Return the effect with the parts of all that it places."""
    files = dict(_located(document, context, tree))
    _check_size([*files.values()], tree)
    for name, path in files.items() if not document.problems else ():
        written, at = document.data["effects"][name]["file"], ("effects", name, "params")
        given = map_leaves(effect.effects[name].params, lambda v: _passed(v, context.folder))
        changes = [
            Override(f"params.{param}", value, document.location_of((*at, param)))
            for param, value in given.items()
        ]
        if (animation := effect.effects[name].animation) is not None:
            changes.append(Override(ANIMATION, animation, f"effects.{name}.animation"))
        settings = given, animation, context.folder if given else None
        key = Path(os.path.realpath(path)), repr(settings)
        is_named = roots.is_named(written, folder_of(written, context.folder))
        try:
            if key not in tree.loaded:
                with roots.widened_by(roots.default_roots(path) if is_named else ()):
                    tree.loaded[key] = load(path, changes, tree.inside(path))
            inner = tree.loaded[key][0]
            depth = max((each.count("/") + 1 for each in inner.effects), default=0)
            _check_depth((*tree.around, path), depth)
        except InputError as error:
            for problem in error.problems if isinstance(error, EffectError) else [str(error)]:
                document.report(("effects", name), problem)
            break
        if path not in tree.sizes:
            tree.sizes[path] = Counter(effects=1 + len(inner.effects), values=_values_in(inner))
            _check_size([*files.values()], tree)
        _adopt(name, tree.loaded[key], document, context)
    if document.problems:
        raise document.error()
    return placing.with_parts_of(effect, context.inner, document.warn)
