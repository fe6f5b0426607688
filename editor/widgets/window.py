"""The window: its panels, menus and shortcuts, and the questions about saving."""

import os
import signal
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from imgui_bundle import hello_imgui, imgui, implot

from fxreel.editor import fields
from fxreel.editor.session import Session
from fxreel.editor.storage import Conflict
from fxreel.editor.widgets import curve, gradient, style, timeline
from fxreel.editor.widgets.assets import AssetPicker
from fxreel.editor.widgets.dialogs import Dialog, Question, SaveAs
from fxreel.editor.widgets.export import Exporter
from fxreel.editor.widgets.inspector import Inspector
from fxreel.editor.widgets.menus import Entry, MenuBar
from fxreel.editor.widgets.outline import Outline
from fxreel.editor.widgets.style import ACCENT, DIM, WARNING, draw_text, em, label, panel
from fxreel.editor.widgets.viewport import Viewport
from fxreel.errors import MachineError

SIZE = 1500, 900

Action = Callable[[], object]


class Window:
    def __init__(self, session: Session) -> None:
        self.session, self._document = session, session.document
        self._assets, self._exporter = AssetPicker(), Exporter(session)
        self._outline, self._viewport = Outline(session), Viewport(session)
        self._inspector = Inspector(session, self._assets)
        self._curve, self._gradient = curve.CurveEditor(), gradient.GradientEditor()
        self._menu_bar = MenuBar()
        self._dialog: Dialog | None = None
        self._params = hello_imgui.RunnerParams()
        self._has_opened = False
        self._failure: BaseException | None = None

    def run(self) -> None:
        """Return when the window is closed."""
        params, callbacks = self._params, self._params.callbacks
        params.app_window_params.window_title = (
            f"{style.safe_label(self._document.path.stem)} - fxreel"
        )
        params.app_window_params.window_geometry.size = SIZE
        no_samples = hello_imgui.OpenGlOptions(anti_aliasing_samples=0)  # costly without a GPU
        params.renderer_backend_options.open_gl_options = no_samples
        params.imgui_window_params.background_color = style.grey(0.115)
        params.fps_idling.time_active_after_last_event = 0.2
        params.ini_disable, params.fps_idling.fps_max = True, 60
        callbacks.load_additional_fonts, callbacks.post_init = style.load_fonts, self._opened
        callbacks.show_gui, callbacks.confirm_exit = self._frame, self._may_quit
        callbacks.before_exit = self._closing
        # An exception that passes through the runner crashes it, so signals and faults wait.
        handlers = {
            n: signal.signal(n, self._interrupt)
            for n in signal.valid_signals()
            if callable(signal.getsignal(n))
        }
        try:
            hello_imgui.run(params)
        except RuntimeError as error:
            if self._has_opened:
                raise
            display = os.environ.get("DISPLAY", "the display")
            raise MachineError(
                f"cannot open an OpenGL window on {display}; check DISPLAY and the graphics "
                "driver, or use fxreel render --watch"
            ) from error
        finally:
            self._assets.close()
            self._exporter.worker.close(seconds=10)
            for number, handler in handlers.items():
                signal.signal(number, handler)
        if self._failure is not None:
            raise self._failure

    def _interrupt(self, *_: object) -> None:
        self._failure = KeyboardInterrupt()
        self._quit()

    def _frame(self) -> None:
        try:
            self._draw()
        except Exception as error:
            imgui.get_io().config_error_recovery_enable_assert = False  # panels were left open
            traceback.clear_frames(error.__traceback__)  # they may hold textures
            self._failure = error
            self._quit()

    def _opened(self) -> None:
        self._has_opened = True
        implot.create_context()

    def _closing(self) -> None:
        self._viewport.close()  # textures must go before their context
        self._assets.close()
        implot.destroy_context()

    def _draw(self) -> None:
        if imgui.get_frame_count() <= 2:  # the runner sets its own theme after `_opened`
            style.apply_theme()
        session = self.session
        # Without a GPU the window competes with the preview, so it waits for that.
        io = imgui.get_io()
        session.tick(wait=0.03 if any(io.mouse_delta) or imgui.is_any_item_active() else 0.1)
        self._assets.tick()
        self._menus()
        flags = imgui.TableFlags_.resizable | imgui.TableFlags_.no_borders_in_body
        if imgui.begin_table("columns", 3, flags):
            height = imgui.get_content_region_avail().y - imgui.get_frame_height_with_spacing()
            fixed, stretch = (
                imgui.TableColumnFlags_.width_fixed,
                imgui.TableColumnFlags_.width_stretch,
            )
            for column_flags, width in ((fixed, em(14)), (stretch, 1), (fixed, em(28))):
                imgui.table_setup_column("", column_flags, width)
            self._columns(height)
            imgui.end_table()
        self._status()
        self._ask()
        if not (imgui.is_any_item_active() or imgui.is_mouse_down(0)):
            self._document.commit()
        session.tick()
        is_waiting = session.is_playing or self._assets.is_busy or not session.is_idle
        self._params.fps_idling.fps_idle = (
            60 if is_waiting and not session.is_current else 20 if is_waiting else 5
        )

    def _columns(self, height: float) -> None:
        imgui.table_next_column()
        with panel("outline", height):
            self._outline.draw()
        imgui.table_next_column()
        strip, keys, gaps = em(5.2), em(13), 2 * imgui.get_style().item_spacing.y
        with panel("viewport", max(height - strip - keys - gaps, em(5))):
            self._viewport.draw()
        with panel("timeline", strip):
            timeline.draw(self.session)
        with panel("keys", keys):
            self._keys()
        imgui.table_next_column()
        with panel("inspector", height):
            self._inspector.draw()

    def _keys(self) -> None:
        session = self.session
        if (keys := session.keys()) is None or session.curve is None:
            draw_text("No curve is open. The arrow beside a value turns it into one.", DIM)
            return
        is_gradient = isinstance(keys.kind.item, fields.Color)
        draw_text(".".join(map(str, session.curve[len(session.selection) :])), ACCENT)
        imgui.same_line(0, em(1))
        draw_text(gradient.HINT if is_gradient else curve.HINT, DIM)
        (self._gradient if is_gradient else self._curve).draw(session, session.curve, keys)

    def _menus(self) -> None:
        session, document = self.session, self._document
        can_export = not self._exporter.worker.is_busy
        menus = {
            "File": [
                Entry("Save", "Ctrl+S", self._save),
                Entry("Save as...", "Ctrl+Shift+S", self._save_as),
                Entry("Export...", "Ctrl+E", partial(self._open, self._exporter), can_export),
                Entry("Quit", "Ctrl+Q", self._close),
            ],
            "Edit": [
                Entry("Undo", "Ctrl+Z", document.undo, document.can_undo),
                Entry("Redo", "Ctrl+Shift+Z", document.redo, document.can_redo),
                *self._outline.actions(),
            ],
            "Time": [
                Entry("Play or pause", "Space", session.toggle_play),
                Entry("One frame back", "Left", lambda: session.go_to(session.frame - 1)),
                Entry("One frame on", "Right", lambda: session.go_to(session.frame + 1)),
                Entry("First frame", "Home", lambda: session.go_to(0)),
            ],
        }
        self._menu_bar.draw(menus, self._dialog is None and not imgui.is_any_item_active())
        imgui.same_line(0, em(1))
        label(f"{document.path.stem}, a template" if document.is_template else document.path, DIM)
        draw_text("unsaved" if document.is_dirty else "", ACCENT)

    def _status(self) -> None:
        session = self.session
        self._exporter.draw_progress()
        if session.has_disk_conflict:
            if imgui.button("Read it again"):
                self._reload()
            imgui.same_line()
            label("The file changed on disk, and you have unsaved changes.", WARNING)
        label(session.notice.replace("\n", " "))
        imgui.new_line()

    def _open(self, dialog: Dialog) -> None:
        self._dialog = dialog

    def _ask(self) -> None:
        if (dialog := self._dialog) is None:
            return
        if not imgui.is_popup_open(dialog.title):
            imgui.open_popup(dialog.title)
        imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), 0, (0.5, 0.5))
        imgui.set_next_window_size((em(32), 0))
        if imgui.begin_popup_modal(dialog.title, None, imgui.WindowFlags_.no_resize)[0]:
            if dialog.draw():
                imgui.close_current_popup()
                self._dialog = None if self._dialog is dialog else self._dialog
            imgui.end_popup()

    def _reload(self) -> None:
        with self.session.showing_errors():
            self._document.reload()
            self.session.notice = "Read again. Undo brings back your changes."

    def _write(self, path: Path, then: Action | None, overwrite: bool = False) -> None:
        try:
            self._document.save_as(path, overwrite)
        except Conflict as conflict:
            answers: dict[str, Action] = {
                "Replace it": self.session.showing_errors()(partial(self._write, path, then, True)),
                "Save as...": partial(self._save_as, then),
            }
            self._open(Question("Replace the file?", str(conflict), answers))
            return
        self.session.notice = f"Saved {path}"
        if then is not None:
            then()

    def _save(self, then: Action | None = None) -> None:
        if self._document.is_template:
            self._save_as(then)
        else:
            with self.session.showing_errors():
                self._write(self._document.path, then)

    def _save_as(self, then: Action | None = None) -> None:
        path = self._document.path
        suggested = Path(f"my_{path.name}") if self._document.is_template else path
        self._open(SaveAs(suggested.absolute(), lambda chosen: self._write(chosen, then)))

    def _quit(self) -> None:
        self._params.app_shall_exit = True

    def _close(self) -> None:
        if self._may_quit():
            self._quit()

    def _may_quit(self) -> bool:
        if self._document.is_dirty:
            answers: dict[str, Action] = {
                "Save": partial(self._save, self._close),
                "Discard them": self._quit,
            }
            text = f"{self._document.path.name} has unsaved changes."
            self._open(Question("Save before closing?", text, answers))
        elif self._exporter.worker.is_busy:
            self._open(
                Question("Stop the export?", "An export is under way.", {"Stop it": self._quit})
            )
        return not (self._document.is_dirty or self._exporter.worker.is_busy)
