"""What the curve and the gradient editor share: the axis, and the selected key's numbers."""

from typing import Any

from imgui_bundle import imgui
from msgspec import Struct

from fxreel.editor import fields
from fxreel.editor.keys import Keys
from fxreel.editor.session import Session
from fxreel.editor.widgets import inputs
from fxreel.editor.widgets.style import DIM, choice, em, label
from fxreel.effects.files.document import KeyPath

EASES = {"linear": "linear", "smooth": "smooth", "step": "step", "bezier": [0.3, 0, 0.3, 1]}
WIDTH = 16  # ems


class Axis(Struct, frozen=True):
    name: str
    low: float
    high: float

    @classmethod
    def of(cls, session: Session, path: KeyPath, *curves: Keys) -> "Axis":
        """Return a stretch that shows all the keys."""
        name, end = session.document.keys_run_over(path), 1.0
        if name == "time" and session.preview is not None:
            end = session.preview.frame_count / session.preview.fps
        times = [0, end, *(keys.time(index) for keys in curves for index in (0, -1))]
        return cls(name, min(times), max(times))

    @property
    def limits(self) -> fields.Number:
        ends = {"time": (-1e9, 1e9), "speed": (0, 1e9)}.get(self.name, (0, 1))
        return fields.Number(*ends)


def _line(name: str) -> None:
    label(name, DIM)
    imgui.same_line(em(4))


def draw(keys: Keys, index: int, axis: Axis) -> Any:
    """Show one key, and return the new curve if it was changed."""
    new, ease = None, keys.ease(index)
    imgui.push_item_width(-1)
    _line(axis.name)
    if (time := inputs.number("##time", axis.limits, keys.time(index))) is not None:
        new = keys.moved(index, time)
    _line("value")
    if (value := inputs.constant(keys.kind.item, keys.entries[index][1])) is not None:
        new = keys.moved(index, value=value)
    _line("ease")
    if (
        picked := choice("##ease", ease if isinstance(ease, str) else "bezier", [*EASES])
    ) is not None:
        new = keys.eased(index, [*EASES.values()][picked])
    if isinstance(ease, list):
        imgui.push_id("handles")
        if handles := inputs.numbers(fields.Number(-10, 10), ease):
            handles[::2] = map(fields.Number(0, 1).clamped, handles[::2])
            new = keys.eased(index, handles)
        imgui.pop_id()
    imgui.pop_item_width()
    changed, repeats = imgui.checkbox("loop", keys.setting("loop", False) is True)
    imgui.same_line()
    imgui.begin_disabled(len(keys.entries) < 2)
    if imgui.button("Delete key", (-1, 0)):
        new = keys.without(index)
    imgui.end_disabled()
    return keys.looping(repeats) if changed else new
