"""Turns output names into writers, and checks that none overwrites an input or another output."""

import os
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations
from pathlib import Path

from msgspec import Struct, field
from msgspec.structs import replace

from fxreel import __version__
from fxreel.core.color import ACESCG, SRGB
from fxreel.drawing.frames import frame_numbers
from fxreel.effects import limits
from fxreel.effects.analysis.identity import effect_hash
from fxreel.effects.analysis.recorded_timing import first_frame_of, soundtrack_of
from fxreel.effects.schema.effect import Effect
from fxreel.errors import InputError
from fxreel.media.files.staging import AnyPath, identity
from fxreel.media.writing.formats import DISCARD, FORMATS, companion, writer_for, writers_of
from fxreel.media.writing.options import OUTPUT_OPTIONS, OutputOptions, flag_of
from fxreel.media.writing.previews import ContactSheetWriter
from fxreel.media.writing.sheet import SheetWriter
from fxreel.media.writing.size_limit import SizeLimitedWriter
from fxreel.media.writing.writer import Clip, Writer, angle_name

MAX_ANGLES = 64


class Plan(Struct, frozen=True):
    clip: Clip
    angles: list[list[Writer]]  # the writers for each camera angle
    discards: bool  # every frame is drawn, though no writer may want it
    warnings: list[str] = field(default_factory=list)
    typed: set[Path] = field(default_factory=set)  # the names that the user gave; none by default

    @property
    def writers(self) -> list[Writer]:
        return list(dict.fromkeys(writer for writers in self.angles for writer in writers))

    def files(self) -> list[Path]:
        return [path for writer in self.writers for path in writer.files()]


def plan_outputs(
    effect: Effect,
    outputs: Sequence[AnyPath],
    options: OutputOptions,
    frames: Sequence[int] | None = None,
    sheet: AnyPath | None = None,
    contact_sheet: AnyPath | None = None,
    angles: int = 1,
    provenance: str | None = None,
) -> Plan:
    if not isinstance(angles, int) or not 1 <= angles <= MAX_ANGLES:
        raise InputError(f"--angles {angles}: give 1 to {MAX_ANGLES}")
    for name, option in OUTPUT_OPTIONS.items() if sheet is None else ():
        if "sheet" in option.needs and options.get(name):
            raise InputError(
                f"{flag_of(name)} shapes a sprite sheet; add --sheet FILE.png, or in a batch "
                "--format sheet"
            )
    width, height = (side * int(options["enlarge"]) for side in effect.output.size)
    if max(width, height) > limits.FRAME_SIDE:
        raise InputError(
            f"--enlarge {options['enlarge']}: passes the limit of "
            f"{limits.FRAME_SIDE:,} pixels a side; lower it"
        )
    clip = Clip(
        (width, height),
        effect.output.rate,
        frame_numbers(effect, frames),
        frames is None,
        options,
        effect.name,
        provenance or f"fxreel {__version__} seed={effect.seed} effect={effect_hash(effect)}",
        angles,
        soundtrack_of(effect),
        palette=b"" if effect.footage and not options["transparent"] else effect.post.colors,
        loops=effect.loop,
        first_frame=first_frame_of(effect),
        primaries=ACESCG if effect.output.color_space == "acescg" else SRGB,
        has_two_alphas=effect.post.alpha_threshold is not None,
    )
    if effect.footage is not None and not options["transparent"]:
        # With another tag, players would show it lighter or darker than it went in.
        is_video = effect.footage.file.video.tags.get("trc") in ("bt709", "smpte170m")
        clip = replace(clip, transfer="bt709") if is_video else clip
    kinds = [writer_for(name) for name in outputs if os.fspath(name) != DISCARD]
    sheets = [] if sheet is None else writers_of(SheetWriter, Path(sheet), clip)
    plan = Plan(clip, [], len(kinds) < len(outputs))
    for index in range(angles):

        def angle_path(kind: type[Writer], path: Path, index: int = index) -> Path:
            return companion(kind, path, angle_name(index, angles)) if angles > 1 else path

        writers = [
            w for kind, path in kinds for w in writers_of(kind, angle_path(kind, path), clip)
        ]
        if contact_sheet is not None:
            writers.append(ContactSheetWriter(angle_path(Writer, Path(contact_sheet)), clip))
        plan.angles.append(writers + sheets)
    if options["bit_depth"] == 16 and all(
        writer.image.dtype == "uint8" or writer.image.is_pass for writer in plan.writers
    ):
        raise InputError("--bit-depth 16 is for PNG, APNG and sheets; write one, or leave it out")
    if options["multilayer"] and not any(writer.layers for writer in plan.writers):
        raise InputError(
            "--multilayer is for OpenEXR stills and sequences; write one, or leave it out"
        )
    if options["crf"] is not None and not any(writer.supports_crf for writer in plan.writers):
        supported = ", ".join(
            f".{extension}" for extension, kind in FORMATS.items() if kind.supports_crf
        )
        plan.warnings.append(f"--crf does nothing here; it is for {supported}")
    for writer in (w for w in plan.writers if w.is_still and "###" in w.path.name):
        plan.warnings.append(f"{writer.path}: is one still; for a sequence, write %04d for ####")
    if options["max_size"] and not any(isinstance(w, SizeLimitedWriter) for w in plan.writers):
        raise InputError(
            "--max-size lowers the quality of MP4, WebM, WebP, and GIF without a palette; write "
            "one, or leave it out"
        )
    check_inputs_safe(effect.inputs, plan.writers)
    for first, second in combinations(plan.writers, 2):
        if any(map(first.touches, second.paths)) or any(map(second.touches, first.paths)):
            raise InputError(f"{second.path}: is written twice; give each output its own name")
    return plan


def check_inputs_safe(inputs: Iterable[Path], writers: Sequence[Writer]) -> None:
    by_place = defaultdict[Hashable, list[Writer]](list)
    for writer in writers:
        for place in writer.places():
            by_place[identity(place)].append(writer)
    for path in inputs:
        places = {*map(identity, (path, path.parent, path.resolve().parent))}
        if any(writer.touches(path) for place in places for writer in by_place[place]):
            raise InputError(
                f"{path}: is an input, which the output would replace; write elsewhere"
            )


def described_outputs() -> str:
    clips = [f".{extension}" for extension, kind in FORMATS.items() if not kind.is_still]
    stills = " or ".join(f".{extension}" for extension, kind in FORMATS.items() if kind.is_still)
    return (
        f"NAME{', '.join(clips[:-1])} or {clips[-1]}; NAME{stills} for a still; "
        f"DIR/ or DIR/%04d{stills} for a sequence; or {DISCARD}"
    )
