"""The export dialog. The render runs in a worker, so that editing can go on."""

from imgui_bundle import ImVec2, imgui

from fxreel.changes import QUALITIES
from fxreel.core.workers import Worker
from fxreel.editor import exporting, fields
from fxreel.editor.session import Session
from fxreel.editor.widgets import inputs
from fxreel.editor.widgets.dialogs import cancelled
from fxreel.editor.widgets.style import DIM, WARNING, draw_text, em, label, safe_label, tooltip
from fxreel.effects import limits


def _line(name: str) -> None:
    label(name, DIM)
    imgui.same_line(em(6))


class Exporter:
    title = "Export"

    def __init__(self, session: Session) -> None:
        self._session, self.worker = session, Worker()
        self._wanted = exporting.Export(
            next(iter(exporting.EXPORTS)), f"out/{safe_label(session.document.path.stem)}"
        )
        self._output = ""

    def draw(self) -> bool:
        session, wanted = self._session, self._wanted
        imgui.push_item_width(-1)
        _line("format")
        wanted.kind = inputs.word(tuple(exporting.EXPORTS), wanted.kind, "##format") or wanted.kind
        _line("name")
        wanted.stem = imgui.input_text("##stem", wanted.stem)[1]
        _line("size")
        size = wanted.size or session.document.look_up(("output", "size"))[1]
        sides = fields.Vector(fields.Number(1, limits.FRAME_SIDE, is_whole=True), 2)
        if new := inputs.numbers(sides.item, [*size] if sides.fits([*size]) else [1280, 720]):
            wanted.size = int(new[0]), int(new[1])
        _line("quality")
        wanted.quality = (
            inputs.word(tuple(QUALITIES), wanted.quality, "##quality") or wanted.quality
        )
        if wanted.writer.supports_crf:
            _line("crf")
            wanted.crf = imgui.slider_int("##crf", wanted.crf, 0, 51)[1]
            tooltip("0 is the best quality, and 51 the smallest file.")
        if wanted.writer.supports_alpha:
            _line("")
            wanted.transparent = imgui.checkbox("transparent##export", wanted.transparent)[1]
        imgui.pop_item_width()
        replaces = wanted.would_replace
        draw_text(
            f"{'replaces' if replaces else 'writes'} {wanted.output}",
            WARNING if replaces else DIM,
            True,
        )
        if imgui.button("Replace###export" if replaces else "Export###export"):
            self._output, document = wanted.output, session.document
            time = session.frame / session.preview.fps if session.preview else 0.0
            self.worker.start(exporting.export, document.text, document.path, wanted, time)
            return True
        imgui.same_line()
        return cancelled()

    def draw_progress(self) -> None:
        if (outcome := self.worker.poll()) is not None:
            lines = outcome.result and [
                f"Wrote {', '.join(outcome.result.outputs)}",
                *outcome.result.warnings,
            ]
            self._session.notice = ". ".join(
                lines or [str(outcome.error or "The export was stopped.")]
            )
            self.worker.close()
        if self.worker.is_busy:
            imgui.progress_bar(self.worker.progress, ImVec2(em(14), 0))
            imgui.same_line()
            if imgui.button("Stop"):
                self.worker.cancel()
            imgui.same_line()
            label(f"Exporting {self._output}")
