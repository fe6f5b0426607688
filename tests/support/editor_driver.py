"""Drives the real editor under Xvfb with real mouse and key events.

Run as a program, it is `fxreel`, and also writes down where each widget is drawn.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ImageGrab


class Editor:
    def __init__(self, process, display, notes):
        self.process, self._display, self._notes = process, display, notes

    def _state(self):
        return json.loads(self._notes.read_text()) if self._notes.exists() else {}

    def until(self, condition):
        deadline = time.monotonic() + 30
        while not ((state := self._state()) and condition(state)):
            assert self.process.poll() is None, self.process.stderr.read()
            assert time.monotonic() < deadline, state | {"boxes": None}
            time.sleep(0.02)
        return state

    def _do(self, *arguments, waits=True):
        subprocess.run(
            ["xdotool", *map(str, arguments)],
            env={**os.environ, "DISPLAY": self._display},
            check=True,
        )
        if waits:
            frame = self.until(bool)["frame"]
            self.until(lambda state: state["frame"] > frame + 2)

    def box(self, name):
        return np.reshape(self.until(lambda state: name in state["boxes"])["boxes"][name], (2, 2))

    def _point(self, target):
        point = self.box(target).mean(axis=0) if isinstance(target, str) else target
        return np.round(point).astype(int)

    def click(self, target, button=1, times=1, waits=True):
        for _ in range(5):  # a popup takes a few frames to find its place
            self._do("mousemove", *(point := self._point(target)))
            if (self._point(target) == point).all():
                break
        self._do("click", "--repeat", times, "--delay", 30, button, waits=waits)

    def drag(self, target, by, button=1):
        start = self._point(target)
        self._do("mousemove", *start)
        self._do("mousedown", button)
        for fraction in (0.5, 1):
            self._do("mousemove", *self._point(start + np.multiply(by, fraction)))
        self._do("mouseup", button)

    def keys(self, *names, waits=True):
        for name in names:
            self._do("key", name, waits=waits)

    def type(self, text):
        self._do("type", "--", text)
        self.keys("Return")

    def screen(self):
        frame = self.until(lambda state: state["is_idle"])["frame"]
        self.until(lambda state: state["frame"] > frame + 1)
        return ImageGrab.grab(xdisplay=self._display).convert("RGB")

    def viewport_pixels(self):
        """Return the viewport's pixels as they are on the screen."""
        screen, (low, high) = np.asarray(self.screen()), self.box("image")
        height, width = self.until(bool)["size"]
        left, top = (low + (high - low - (width, height)) // 2).astype(int)
        return screen[top : top + height, left : left + width]


@contextmanager
def editing(effect):
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1500x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as xvfb:
        try:
            display, notes = f":{int(xvfb.stdout.readline())}", Path(".widgets.json").absolute()
            notes.unlink(missing_ok=True)
            with subprocess.Popen(
                [sys.executable, __file__, notes, "edit", effect, "--debug"],
                env={**os.environ, "DISPLAY": display},
                stderr=subprocess.PIPE,
                text=True,
            ) as process:
                try:
                    (editor := Editor(process, display, notes)).until(
                        lambda state: state["is_idle"]
                    )
                    yield editor
                finally:
                    process.kill()
        finally:
            xvfb.terminate()


def _record_widgets(notes):
    from imgui_bundle import imgui, implot

    from fxreel.editor.widgets.window import Window

    boxes, ids = {}, []

    def after(owner, name, note):
        original = getattr(owner, name)

        def wrap_time(*arguments):
            result = original(*arguments)
            note(*arguments)
            return result

        setattr(owner, name, wrap_time)

    def widget(label, *_):
        name = "/".join([*ids, label.split("###")[-1].split("##")[0] or label.lstrip("#")])
        boxes[name] = [*imgui.get_item_rect_min(), *imgui.get_item_rect_max()]

    def point(number, x, y, *_):
        boxes[f"key {number // 4}" if number >= 0 else f"handle {-number}"] = [
            *implot.plot_to_pixels(x, y)
        ] * 2

    def frame(window):
        session, draft = window.session, notes.with_suffix(".new")
        state = {"frame": imgui.get_frame_count(), "boxes": boxes, "text": session.document.text}
        state |= {name: getattr(session, name) for name in ("is_idle", "problem", "notice")}
        state["size"] = session.preview and session.preview.pixels.shape[:2]
        draft.write_text(json.dumps(state))
        draft.replace(notes)
        boxes.clear()

    for name in (
        "button",
        "invisible_button",
        "image_button",
        "selectable",
        "menu_item_simple",
        "drag_float",
        "begin_combo",
        "checkbox",
        "input_text_with_hint",
    ):
        after(imgui, name, widget)
    after(imgui, "push_id", ids.append)
    after(imgui, "pop_id", ids.pop)
    after(implot, "drag_point", point)
    after(Window, "_draw", frame)


if __name__ == "__main__":
    from fxreel.cli.main import main

    _record_widgets(Path(sys.argv.pop(1)))
    main()
