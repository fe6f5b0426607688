"""Chooses the writers for an output's name."""

import os
from pathlib import Path

from msgspec.structs import replace

from fxreel.core.images import ImageRequest, pass_requests
from fxreel.errors import InputError
from fxreel.media.files.ownership import check_inside
from fxreel.media.files.pattern import DEFAULT_NAME, Pattern
from fxreel.media.writing.apng import ApngWriter
from fxreel.media.writing.gif import GifWriter
from fxreel.media.writing.images import SequenceWriter, StillWriter
from fxreel.media.writing.passes import PassWriter
from fxreel.media.writing.sheet import SheetWriter
from fxreel.media.writing.size_limit import SizeLimitedWriter
from fxreel.media.writing.video import (
    DataVideoWriter,
    MovWriter,
    Mp4Writer,
    VideoWriter,
    WebmWriter,
)
from fxreel.media.writing.webp import WebpWriter
from fxreel.media.writing.writer import Clip, Writer

FORMATS: dict[str, type[Writer]] = {
    "mp4": Mp4Writer,
    "gif": GifWriter,
    "png": StillWriter,
    "webm": WebmWriter,
    "mov": MovWriter,
    "webp": WebpWriter,
    "apng": ApngWriter,
    "exr": StillWriter,
}
DISCARD = "null"


def writer_for(output: str | os.PathLike[str]) -> tuple[type[Writer], Path]:
    name, path = os.fspath(output), Path(output)
    kind = FORMATS.get(path.suffix.lower()[1:])
    if name.endswith(("/", os.sep)) or (name and kind is None and os.path.isdir(path)):
        return SequenceWriter, path / DEFAULT_NAME
    if kind is None:
        extensions = ", ".join(f".{extension}" for extension in FORMATS)
        raise InputError(
            f'"{name}": unknown output format; end the name with {extensions}, '
            f"or with / for a folder of PNG frames, or give {DISCARD}"
        )
    return SequenceWriter if kind is StillWriter and Pattern.parse(path) else kind, path


def companion(kind: type[Writer], path: Path, word: str) -> Path:
    """Return the path of an extra output beside this one: for a sequence, in a subfolder."""
    if kind is SequenceWriter:
        beside = path.parent / word / path.name
    else:
        beside = path.with_name(f"{path.stem}_{word}{path.suffix}")
    check_inside(beside, path.parent)
    return beside


def writers_of(kind: type[Writer], path: Path, clip: Clip) -> list[Writer]:
    """Return the writers of one output: its picture's, and those of the passes."""
    first, *_ = writers = _picture_writers(kind, path, clip)
    if isinstance(limit := clip.options["max_size"], int) and first.qualities():
        writers = [SizeLimitedWriter(each, limit) for each in writers]
    requests = pass_requests(clip.options["passes"])
    if clip.options["multilayer"] and first.image.dtype == "float16" and kind is not SheetWriter:
        first.layers = requests
        return writers
    passes = [_pass_writer(kind, first, clip, request) for request in requests]
    if isinstance(first, SheetWriter):
        first.passes = passes
    return writers + passes


def _pass_writer(kind: type[Writer], picture: Writer, clip: Clip, request: ImageRequest) -> Writer:
    path, is_six_way = picture.path, request.name.startswith("six_way")
    if kind in (GifWriter, WebpWriter) or (is_six_way and kind in (Mp4Writer, WebmWriter)):
        raise InputError(
            f"{path}: this format cannot hold the pass {request.name}; "
            "use .png, .apng, .mov or .exr"
        )
    # Emission is light over black, which only OpenEXR's alpha can stand beside.
    has_alpha = clip.options["transparent"] and (
        request.name != "emission" or picture.image.dtype == "float16"
    )
    options = clip.options | {"transparent": has_alpha or is_six_way, "alpha": None}
    said = f"{clip.provenance} pass={request.name}"
    plain, path = (
        replace(clip, options=options, provenance=said),
        companion(kind, path, request.name),
    )
    if isinstance(picture, SheetWriter):
        return PassWriter(SheetWriter(path, plain, picture), request)
    return PassWriter(
        (DataVideoWriter if issubclass(kind, VideoWriter) else kind)(path, plain), request
    )


def _picture_writers(kind: type[Writer], path: Path, clip: Clip) -> list[Writer]:
    """Return one writer, or two for a colour and matte pair."""
    options = clip.options
    if options["transparent"] and options["alpha"] != "matte":  # `compare` needs to know which
        clip = replace(clip, provenance=f"{clip.provenance} alpha={options['alpha'] or 'straight'}")
    writer = kind(path, clip)
    if writer.image.dtype == "float16":  # OpenEXR knows one kind of alpha
        writer.clip = replace(clip, provenance=clip.provenance.partition(" alpha=")[0])
        if options["alpha"] and not clip.is_premultiplied:
            writer.warnings.append(
                f"{path}: OpenEXR is always premultiplied, whatever --alpha says"
            )
        return [writer]
    if options["alpha"] == "matte":
        if options["trim"] or options["bleed"]:
            raise InputError("--trim and --bleed need an alpha channel; leave out --alpha matte")
        solid = replace(clip, options=options | {"transparent": False, "alpha": None})
        color, matte = kind(path, solid), kind(companion(kind, path, "matte"), solid)
        color.image = color.image._replace(alpha="opaque")
        matte.image = matte.image._replace(name="matte")
        return [color, matte]
    if options["transparent"] and not kind.supports_alpha:
        supported = ", ".join(
            f".{extension}" for extension, each in FORMATS.items() if each.supports_alpha
        )
        raise InputError(
            f"{path}: this format cannot hold --transparent's alpha; use {supported}, or add "
            "--alpha matte for a colour and matte pair"
        )
    if clip.is_premultiplied:
        if options["bleed"]:
            raise InputError("--bleed would add light to premultiplied colour; leave one out")
        is_coverage = options["alpha"] == "coverage"
        writer.image = writer.image._replace(alpha="coverage" if is_coverage else "premultiplied")
    return [writer]
