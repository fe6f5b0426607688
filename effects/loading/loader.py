"""From a file, a preset's name or a mapping to a validated Effect."""

import copy
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fxreel.effects import importers, limits, presets
from fxreel.effects.analysis import output_timing, recorded_timing, workload
from fxreel.effects.analysis.unused_settings import unused_settings
from fxreel.effects.analysis.variables import expressions_in, misplaced_names
from fxreel.effects.files import roots
from fxreel.effects.files.document import Document, Unresolved, leaves_of, texts_in
from fxreel.effects.files.json_reader import parse_json
from fxreel.effects.files.text import decode, plain_newlines, read_bytes
from fxreel.effects.files.yaml_reader import parse_yaml
from fxreel.effects.loading import extending, overrides, params, typed_text
from fxreel.effects.loading.locating import ENDINGS, find_effect
from fxreel.effects.schema.effect import FORMAT_VERSION, Effect, LoadContext
from fxreel.effects.validation.problems import SchemaError, ValidationError
from fxreel.effects.values.expressions import Expr
from fxreel.errors import InputError

if TYPE_CHECKING:
    from fxreel.effects.loading.instances import Tree

PARSERS = dict.fromkeys(ENDINGS, parse_yaml) | {".json": parse_json}
_NO_EFFECTS = {
    ".godot": "is a Godot project; name one of its scenes, or give its folder to batch or check",
    ".gdshader": "is a shader; name it in an effect, as in `material: {shader: FILE}`",
}
_OF_THE_SHOT = "camera", "background", "audio", "output", "post", "check", "budget"


@contextmanager
def reading_once() -> Iterator[None]:
    """Within this, a file that is loaded many times in a row is read only the first time."""
    token = _read_file.set(lru_cache(1)(_with_roots))
    try:
        yield
    finally:
        _read_file.reset(token)


def _with_roots(path: Path, animation: str | None = None) -> tuple[Document, tuple[Path, ...]]:
    with roots.confined_to(allowed := roots.default_roots(path)):
        roots.check_links(path)
        return _read(path, animation), allowed


_read_file = ContextVar[Callable[..., tuple[Document, tuple[Path, ...]]]](
    "read", default=_with_roots
)


def _animation_in(changes: list[overrides.Override]) -> str | None:
    chosen = (each for each in reversed(changes) if each.path == overrides.ANIMATION)
    return next((str(each.value) for each in chosen), None)


def load_file(path: Path, changes: Iterable[overrides.Override] = ()) -> Effect:
    changes = list(changes)
    document, allowed = _read_file.get()(path, _animation_in(changes))
    context = LoadContext(document.origin, path.parent, [path], roots=allowed)
    effect = _validated(document.copy(), changes, context)
    effect.loading.recipe = path, changes
    return effect


def load_text(text: str, path: Path, changes: Iterable[overrides.Override] = ()) -> Effect:
    """Validate a text as if it were saved at `path`."""
    return load_document(parse_text(text, path), path, changes)


def load_document(
    document: Document, path: Path, changes: Iterable[overrides.Override] = ()
) -> Effect:
    """Validate what was read from `path`. This modifies the document."""
    context = LoadContext(document.origin, path.parent, [path], roots=roots.default_roots(path))
    return _validated(document, list(changes), context)


def load_mapping(data: Mapping[str, Any], changes: Iterable[overrides.Override] = ()) -> Effect:
    """Validate data that a program made. Its assets are relative to the working folder, and it
    may name any. A file that it extends is confined to its own project."""
    document = Document("effect", copy.deepcopy(dict(data)))
    recipe = copy.deepcopy(document.data), list(changes)
    context = LoadContext(document.origin, Path(), recipe=recipe, named=texts_in(document.data))
    if isinstance(base := document.data.get("extend"), str) and os.path.isfile(base):
        context.roots = roots.default_roots(Path(base))
    return _validated(document, recipe[1], context)


def load_like(data: Mapping[str, Any], other: Effect) -> Effect:
    """Validate stored data, which may read only what another effect may."""
    like = other.loading
    context = LoadContext(like.origin, like.folder, roots=like.roots, named=like.named)
    return _validated(Document(like.origin, data), [], context)


def read(path: Path, animation: str | None = None) -> Document:
    """Read a file that the user named, or that lies in a folder that they named."""
    return _with_roots(path, animation)[0]


def _read(path: Path, animation: str | None = None) -> Document:
    data = read_bytes(path, importers.size_limit(path))
    if importer := importers.importer_of(path, data):
        return importer.translate(data, path, animation)
    if path.suffix.lower() in _NO_EFFECTS:
        raise InputError(f"{path}: {_NO_EFFECTS[path.suffix.lower()]}")
    text, _, doubt = decode(data, path)
    document = parse_text(plain_newlines(text), path)
    if doubt and not all(map(str.isascii, texts_in(document.data))):
        document.warn((), f"{doubt}; if that is wrong, save it as UTF-8")
    return document


def is_foreign(path: Path) -> bool:
    """Tell whether a file is another engine's."""
    if path.suffix.lower() in importers.BY_ENDING:
        return True
    with suppress(OSError), path.open("rb") as file:
        return importers.importer_of(path, file.read(importers.SNIFFED_BYTES)) is not None
    return False


def parse_text(text: str, path: Path) -> Document:
    parser = PARSERS.get(path.suffix.lower(), parse_yaml)
    return parser(text, path.name if path.parent == presets.FOLDER else str(path))


def _check_kind(document: Document) -> None:
    if not isinstance(document.data, dict):
        problem = "is empty" if document.data is None else "is not a mapping of keys to values"
        raise document.fatal(
            1, f"{problem}; `fxreel new NAME --from torch` writes a file to start from"
        )
    version = document.data.get("version")
    if isinstance(version, int | float) and version > FORMAT_VERSION:
        message = f"is {version}, and this fxreel reads up to {FORMAT_VERSION}; upgrade fxreel"
        document.report(("version",), message)
        raise document.error()


def _expand_auto_camera(document: Document) -> None:
    if str(document.data.get("camera")).lower() == "auto":  # so that keys can be added to it
        document.data["camera"] = {"auto": True}


def complete(document: Document, folder: Path, chain: list[Path]) -> None:
    """Add what the document inherits. `chain` holds the files so far, and gains those read."""
    _check_kind(document)
    _inherit(document, folder, chain)
    _expand_auto_camera(document)


def _inherit(document: Document, folder: Path, chain: list[Path]) -> None:
    if not isinstance(name := document.data.get("extend"), str):
        return
    try:
        path = find_effect(name, folder)
        if any(path.samefile(earlier) for earlier in chain):
            cycle = " -> ".join(map(str, [*chain, path]))
            raise InputError(f"the files extend each other in a cycle ({cycle}); break it")
        if len(chain) >= limits.NESTING:
            raise InputError(f"passes the limit of {limits.NESTING} files in a chain; merge some")
    except InputError as error:
        document.report(("extend",), str(error))
        raise document.error() from error
    chain.append(path)
    complete(base := _read(path), path.parent, chain)
    if base.problems:
        raise base.error()
    extending.inherit(document, base, path.parent)


def _validated(
    document: Document, changes: list[overrides.Override], context: LoadContext
) -> Effect:
    with roots.confined_to(context.roots, context.named, context.folder):
        complete(document, context.folder, context.files)
        _apply_changes(document, changes, context)
        return _effect_of(document, changes, context)


def _apply_changes(
    document: Document, changes: list[overrides.Override], context: LoadContext
) -> None:
    if context.files:
        stem = os.fsencode(context.files[0].stem).decode(errors="replace")
        document.data.setdefault("name", stem)
    context.files += document.files
    declared = params.declared(document)
    for change in changes:
        if change.path == "extend":
            raise InputError(f"{change.label}: only a file can extend another; write it there")
        if change.path == overrides.ANIMATION:
            if change.value not in document.animations:
                cure = "; a scene under `effects` takes the key `animation`"
                problem = f"has no animations, so {change.label} does nothing"
                document.warn((), problem + cure * ("effects" in document.data))
            continue
        value = overrides.apply(change, document)
        context.named |= texts_in(value) if change.is_direct else set()
        _expand_auto_camera(document)
    context.with_references = dict(document.data)
    takes_text = partial(typed_text.takes_text, data=context.with_references)
    context.references = params.substitute(document, declared, takes_text)
    document.data = typed_text.restored(document.data)


def _has_expression(data: Any) -> bool:
    if isinstance(data, dict):
        return "expr" in data or any(map(_has_expression, data.values()))
    return isinstance(data, list | tuple) and any(map(_has_expression, data))


def _placed_expressions(effect: Effect, document: Document) -> list[tuple[str, Expr]]:
    for error in misplaced_names(effect):
        document.report(error.path, str(error))
    if document.problems:
        raise document.error()
    found = [(document.place_of(path), each) for path, each in expressions_in(effect)]
    for place, expression in found:  # until the clip's true span is known
        expression.stand_at(place, (0.0, effect.duration))
    return found


@contextmanager
def _reporting(document: Document, context: LoadContext) -> Iterator[None]:
    """Raise what is wrong with the document, or else note its warnings and its lines."""
    try:
        yield
    except ValidationError as error:
        for each in error.problems:  # but those about a parameter that has been reported
            if not any(isinstance(leaf, Unresolved) for _, leaf in leaves_of(each.found)):
                document.report(each.path, each.message)
    except SchemaError as error:
        document.report(error.path, str(error))
    if document.problems:
        raise document.error()
    context.warnings += document.warnings
    context.locations = {
        ".".join(map(str, path)): location for path, location in document.locations().items()
    }


def _assembled(
    document: Document, context: LoadContext, tree: "Tree | None" = None
) -> tuple[Effect, list[tuple[str, Expr]]]:
    """Return the effect with all that it places in itself, and where its expressions stand."""
    context.written = document.data
    context.open_ended = str(document.data.get("duration")).lower() == "auto"
    effect = Effect.model_validate(document.data, context=context)
    expressions = _placed_expressions(effect, document) if _has_expression(document.data) else []
    if effect.effects:
        from fxreel.effects.loading.instances import Tree, with_instances

        tree = tree or Tree(tuple(context.files[:1]) or (Path(),))
        effect = with_instances(effect, document, context, tree, _load_inner)
        effect.check_references()
        expressions = _placed_expressions(effect, document)
    return effect.completed(), expressions


def _load_inner(
    path: Path, changes: list[overrides.Override], tree: "Tree"
) -> tuple[Effect, Document]:
    """Load a file that another places in itself. Only the whole is fitted, and held to limits."""
    document = _read(path, _animation_in(changes))
    context = LoadContext(document.origin, path.parent, [path])
    complete(document, context.folder, context.files)
    _apply_changes(document, changes, context)
    document.data = {key: value for key, value in document.data.items() if key not in _OF_THE_SHOT}
    with _reporting(document, context):
        effect, _ = _assembled(document, context, tree)
    return effect, document


def _effect_of(
    document: Document, changes: list[overrides.Override], context: LoadContext
) -> Effect:
    with _reporting(document, context):
        effect, expressions = _assembled(document, context)
        effect.check_motion()
        effect = output_timing.retimed(effect)
        if context.assets:
            effect = recorded_timing.fitted(effect, document.warn)
        effect = output_timing.with_frame_count(effect)
        for place, expression in expressions:
            expression.stand_at(place, workload.time_span(effect))
        may_blur = any(change.path == "output.motion_blur" for change in changes)
        for idle in unused_settings(effect, may_blur):
            document.warn(*idle)
        if effect.loop:
            from fxreel.effects.analysis import looping

            effect = looping.fitted(effect, document.warn)
        (workload.check_ending if context.open_ended else workload.check_clip)(effect)
    return effect
