"""The editor's state and actions, independent of the widgets."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from fxreel.core.workers import Worker
from fxreel.editor.document import EffectDocument
from fxreel.editor.fields import Curve
from fxreel.editor.keys import Keys
from fxreel.editor.navigation import Viewpoint
from fxreel.editor.preview import Answer, Preview, Request, draw_preview
from fxreel.effects.files import stamps
from fxreel.effects.files.document import SECTIONS, KeyPath
from fxreel.errors import FxreelError

REFINE_AFTER = 0.4  # seconds without a change, after which a draft is drawn again in full
STALE_DRAFT_TIMEOUT = 1.0  # seconds before an outdated draft is cancelled
POLL_INTERVAL = 0.3  # seconds between checks for changed files


class Session:
    def __init__(self, document: EffectDocument) -> None:
        self.document = document
        self.selection: KeyPath = next(self.entries(), ())
        self.curve: KeyPath | None = None  # what the curve editor shows
        self.muted: set[KeyPath] = set()
        self.soloed: set[KeyPath] = set()
        self.viewpoint: Viewpoint | None = None
        self.room: tuple[int, int] | None = None
        self.transparent = False
        self.time, self.is_playing = 0.0, False

        self.preview: Preview | None = None  # the last good one
        self.counts: dict[int, int] = {}  # live particles, at the frames shown so far
        self.problem = ""  # why the preview is not of the present text
        self.notice = ""
        self.has_disk_conflict = False

        self._worker = Worker()
        self._asked: Request | None = None
        self._answered: Request | None = None
        self._saves = 0
        with stamps.recording() as self._files:
            document.refresh()
        self._asked_at = self._answered_at = self._ticked_at = self._polled_at = time.monotonic()

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Show an FxreelError as a notice instead of raising it."""
        try:
            yield
        except FxreelError as error:
            self.notice = str(error)

    def set(self, path: KeyPath, value: Any) -> None:
        with self.showing_errors():
            self.document.set(path, value)

    def entries(self) -> Iterator[KeyPath]:
        """Yield the key paths of the emitters, meshes, lights and sprites."""
        for section in SECTIONS:
            if isinstance(named := self.document.given((section,)), dict):
                yield from ((section, name) for name in named)

    def hidden(self) -> frozenset[KeyPath]:
        """A soloed light hides the other lights, and anything else hides all but lights."""
        entries = [*self.entries()]
        with_solo = {key_path[0] == "lights" for key_path in self.soloed.intersection(entries)}
        return frozenset(
            key_path
            for key_path in entries
            if (
                key_path not in self.soloed
                if (key_path[0] == "lights") in with_solo
                else key_path in self.muted
            )
        )

    def add(self, section: str, name: str, value: Any) -> None:
        with self.showing_errors():
            self.selection = section, self.document.add(section, name, value)

    def duplicate(self) -> None:
        if self.selection:
            section, name = map(str, self.selection)
            self.add(section, name, self.document.given(self.selection))

    def delete(self) -> None:
        with self.showing_errors():
            if self.selection:
                self.document.delete(self.selection)

    def keys(self) -> Keys | None:
        """Return what the curve editor shows: the chosen keys, or the first of the selection."""
        inside = self.selection == (self.curve or ())[: len(self.selection)]
        if self.curve and inside and (self.selection or self.curve[0] not in SECTIONS):
            field, value = self.document.look_up(self.curve)
            if isinstance(kind := field.kind_of(value), Curve):
                return Keys(kind, value)
        values = self.document.walk(self.selection)
        self.curve = next(
            (
                p
                for p, kind in values
                if isinstance(kind, Curve) and (self.selection or p[0] not in SECTIONS)
            ),
            None,
        )
        return self.keys() if self.curve else None

    def rename(self, key_path: KeyPath, name: str) -> None:
        with self.showing_errors():
            self.document.rename(str(key_path[0]), str(key_path[1]), name)
            self.selection = key_path[0], name
            for marked in (self.muted, self.soloed):
                if key_path in marked:
                    marked.remove(key_path)
                    marked.add(self.selection)

    def use_view(self) -> None:
        """Make the viewport's point of view the effect's camera."""
        if self.viewpoint is not None:
            for key, value in ({"auto": None} | self.viewpoint.as_keys()).items():
                self.set(("camera", key), value)
            if self.document.given(("camera", "auto")):  # inherited
                self.set(("camera", "auto"), False)
            self.viewpoint = None

    @property
    def frame(self) -> int:
        if self.preview is None:
            return 0
        return min(round(self.time * self.preview.fps), self.preview.frame_count - 1)

    def go_to(self, frame: int) -> None:
        if self.preview is not None:
            self.time, self.is_playing = frame % self.preview.frame_count / self.preview.fps, False

    def toggle_play(self) -> None:
        self.is_playing = not self.is_playing

    def _request(self) -> Request:
        return Request(
            self.document.text,
            self.document.path,
            self.frame / self.preview.fps if self.preview else None,
            self.room,
            self.hidden(),
            self.viewpoint,
            self.selection,
            self.transparent,
            self._saves,
            is_draft=True,
        )

    @property
    def is_current(self) -> bool:
        """Whether the worker has answered for the current state, with an image or an error."""
        return (
            self._answered is not None and replace(self._answered, is_draft=True) == self._request()
        )

    @property
    def is_idle(self) -> bool:
        return self.is_current and bool(self.problem or (self.preview and self.preview.is_final))

    def tick(self, wait: float = 0.0) -> None:
        """Call this once per UI frame."""
        now = time.monotonic()
        if self.document.data is not None and self.selection not in self.entries():
            self.selection = ()
        if self.is_playing and self.preview is not None:
            self.time += now - self._ticked_at
            self.time %= self.preview.frame_count / self.preview.fps
        self._ticked_at = now
        if now - self._polled_at > POLL_INTERVAL:
            self._polled_at = now
            self._poll_files()
        self._submit(now)
        if (outcome := self._worker.poll(wait)) is not None:
            if outcome.result or outcome.error:
                self._receive(outcome.result or Answer(None, str(outcome.error), self._files))
            self._submit(time.monotonic())

    def _poll_files(self) -> None:
        if (present := stamps.current(self._files)) != self._files:
            self._files, self._saves = present, self._saves + 1
            self.document.refresh()
        with self.showing_errors():
            self.has_disk_conflict = self.document.file.has_changed()
            if self.has_disk_conflict and not self.document.is_dirty:
                self.document.reload()
                self.has_disk_conflict, self.notice = (
                    False,
                    "The file changed on disk, and was read again.",
                )

    def _receive(self, answer: Answer) -> None:
        assert self._asked is not None
        self._answered, self._answered_at = self._asked, time.monotonic()
        self.problem = answer.problem
        self._files = answer.files | self._files  # a load that fails does not reach them all
        if answer.preview is not None:
            count = sum(answer.preview.alive.values())
            if self.counts.get(answer.preview.number, count) != count:  # an edit has changed them
                self.counts.clear()
            if self.preview is None:
                self.time = answer.preview.number / answer.preview.fps
            self.preview = answer.preview
            self.counts[answer.preview.number] = count

    def _submit(self, now: float) -> None:
        request = self._request()
        if self._worker.is_busy:
            assert self._asked is not None
            # While it plays, every frame is out of date by the time that it comes.
            asked = replace(self._asked, is_draft=True)
            is_stale = request != (replace(asked, time=request.time) if self.is_playing else asked)
            if is_stale and (
                not self._asked.is_draft or now - self._asked_at > STALE_DRAFT_TIMEOUT
            ):
                self._worker.cancel()
            return
        if self.is_current:
            if self.is_idle or self.is_playing or now - self._answered_at < REFINE_AFTER:
                return
            request = replace(request, is_draft=False)
        self._asked, self._asked_at = request, now
        self._worker.start(draw_preview, request)

    def close(self) -> None:
        self._worker.close()
