"""A widget for each kind of constant. Each returns the new value, or None if there is none."""

import math
from typing import Any

from imgui_bundle import imgui

from fxreel.editor import fields
from fxreel.editor.widgets.style import choice
from fxreel.effects.files.yaml_writer import inline
from fxreel.effects.loading.overrides import parse_value

_typed: dict[int, str] = {}  # by widget, until it is left


def _per_pixel(kind: fields.Number, value: float, in_degrees: bool) -> float:
    if kind.high - kind.low <= 2:
        return 0.005
    least = 0.5 if in_degrees else 0.01 if kind.low < 0 or not value else 1e-5
    return max(abs(value) / 100, 0.1 if kind.is_whole else least)


def number(name: str, kind: fields.Number, value: float, hint: str = "") -> Any:
    """A typed number may pass the limits; the loader then says so."""
    speed = _per_pixel(kind, value, "degrees" in hint.lower())
    low, high = max(kind.low, -2e9), min(kind.high, 2e9)
    if kind.is_whole:
        changed, whole = imgui.drag_int(name, round(value), speed, int(low), int(high))
        return whole if changed else None
    flags = imgui.SliderFlags_.no_round_to_format
    changed, new = imgui.drag_float(name, value, speed, low, high, "%.6g", flags)
    if not (changed and math.isfinite(new)):
        return None
    if not imgui.is_mouse_dragging(0, 0):
        return float(f"{new:.7g}")
    return kind.clamped(round(new, max(math.ceil(-math.log10(speed) - 1e-9), 0)) + 0.0)


def numbers(kind: fields.Number, values: list[float], hint: str = "") -> list[float] | None:
    """Share the width among several."""
    gap, result = 3, None
    width = (imgui.calc_item_width() - gap * (len(values) - 1)) / len(values)
    for index, value in enumerate(values):
        if index:
            imgui.same_line(0, gap)
        imgui.set_next_item_width(width)
        if (new := number(f"##{index}", kind, value, hint)) is not None:
            result = [*values[:index], new, *values[index + 1 :]]
    return result


def color(kind: fields.Color, value: Any) -> Any:
    flags = imgui.ColorEditFlags_
    edit_flags = flags.display_hex | flags.alpha_bar | flags.alpha_preview_half | flags.no_options
    changed, channels = imgui.color_edit4("##color", kind.spread(value), edit_flags)
    return kind.written(list(channels), value) if changed else None


def text(name: str, value: str, hint: str = "") -> str | None:
    """The text counts when Enter is pressed or the field is left."""
    changed, now = imgui.input_text_with_hint(name, hint, value.encode(errors="replace").decode())
    if changed:
        _typed[imgui.get_item_id()] = now
    return _typed.pop(imgui.get_item_id(), None) if imgui.is_item_deactivated() else None


def yaml(value: Any) -> Any:
    """Edit any value as it is written. Raises InputError for text that is no YAML."""
    written = text("##yaml", "" if value is None else inline(value), "YAML, or $parameter")
    return parse_value(written, "the text") if written else None


def word(words: tuple[str, ...], value: str, name: str = "##word") -> str | None:
    index = choice(name, value, words)
    return None if index is None else words[index]


def constant(kind: fields.Kind, value: Any, hint: str = "") -> Any:
    match kind:
        case fields.Number():
            return number("##number", kind, value, hint)
        case fields.Vector():
            if not isinstance(value, list) and imgui.get_io().key_shift:  # all components as one
                new = numbers(kind.item, kind.spread(value), hint)
                return new and next((each for each in new if each != value), None)
            return numbers(kind.item, kind.spread(value), hint)
        case fields.Color():
            return color(kind, value)
        case fields.Switch():
            changed, is_on = imgui.checkbox("##switch", value)
            return is_on if changed else None
        case fields.Words():
            return word(kind.words, value.lower())
    return text("##text", value)
