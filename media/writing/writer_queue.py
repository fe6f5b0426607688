"""Feeds frames to the writers on another thread, so that encoding overlaps with rendering."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from queue import SimpleQueue
from threading import Thread

import numpy as np

from fxreel.core.images import Frame, Patched, PatchedImages, whole
from fxreel.core.signals import uninterrupted
from fxreel.media.files.ownership import check_outputs_ours
from fxreel.media.files.staging import check_replaceable, is_stream, writing
from fxreel.media.pixels.alpha import derive, faded_at_edges
from fxreel.media.writing.writer import Writer

QUEUE_LENGTH = 3  # frames; drawing waits when the writers are this far behind


def _write(writer: Writer, number: int, images: PatchedImages) -> None:
    options, image = writer.clip.options, images.get(writer.image)
    is_altered = writer.layers or writer.slack is not None or options["fade_edges"]
    if isinstance(image, Patched) and options["enlarge"] == 1 and not is_altered:
        writer.write_patched(number, image)
    else:
        writer.write(number, _frame_for(writer, images))


def _frame_for(writer: Writer, images: PatchedImages) -> Frame:
    options, frames = writer.clip.options, []
    factor = int(options["enlarge"])
    for request in (writer.image, *writer.layers):
        source = {request.source: whole(images[request.source])}
        if width := options["fade_edges"] / factor:
            source = {each: faded_at_edges(source[each], width, each) for each in source}
        frame, gain = (
            derive(request, source, writer.slack),
            factor if request.name == "motion" else 1,
        )
        if request.name in ("motion", "normal") and (options["directx"] or gain > 1):
            frame = frame * np.array(
                [gain, -gain if options["directx"] else gain, 1, 1], np.float32
            )
        frames.append(frame)
    frame = np.concatenate(frames, axis=2) if writer.layers else frames[0]
    return frame if factor == 1 else frame.repeat(factor, axis=1).repeat(factor, axis=0)


def check_chosen_names(writers: Sequence[Writer], typed: Collection[Path] = ()) -> None:
    chosen = [path for writer in writers for path in writer.files() if path not in typed]
    check_outputs_ours(chosen)
    for path in chosen:
        check_replaceable(path)


class WriterQueue:
    """Leaving the `with` publishes every output if all went well, and none if not.

    Every writer passes through here, so here their files are held to the rule of ownership.
    Only the `typed` paths, which the user named, may replace other people's files.
    """

    def __init__(self, writers: Sequence[Writer], typed: Collection[Path] = ()) -> None:
        self._writers, self._typed = writers, typed
        # Ctrl-C inside Queue.put can lose a wake-up for good. SimpleQueue's calls are atomic, so a
        # second one, of tickets that the thread returns, is the semaphore that bounds the queue.
        self._queue: SimpleQueue[tuple[Sequence[Writer], int, PatchedImages] | None] = SimpleQueue()
        self._tickets: SimpleQueue[None] = SimpleQueue()
        for _ in range(QUEUE_LENGTH + 1):
            self._tickets.put(None)
        self._thread = Thread(target=self._work, name="fxreel-writer", daemon=True)
        self._failure: BaseException | None = None

    def __enter__(self) -> "WriterQueue":
        check_chosen_names(self._writers, self._typed)
        with ExitStack() as opened:
            for writer in self._writers:
                opened.callback(writer.close)
                writer.open()
            self._thread.start()
            opened.callback(self._stop)
            self._opened = opened.pop_all()
        return self

    def send(self, writers: Sequence[Writer], number: int, images: PatchedImages) -> None:
        self._take_ticket()
        self._queue.put((writers, number, images))

    def _take_ticket(self) -> None:
        self._tickets.get()
        if self._failure is not None:
            raise self._failure

    def _work(self) -> None:
        with self._noting_failure():
            for writer in self._writers:
                writer.prepare()
        while (item := self._queue.get()) is not None:
            writers, number, images = item
            with self._noting_failure():
                for writer in writers if self._failure is None else ():
                    with writing(writer.path):
                        _write(writer, number, images)
            self._tickets.put(None)

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._failure = error

    def _stop(self) -> None:
        self._failure = InterruptedError()  # whatever is still queued is dropped
        for writer in self._writers:
            writer.interrupt()
        self._queue.put(None)
        self._thread.join()

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self._opened:
            if error is None:
                for _ in range(QUEUE_LENGTH + 1):  # with every ticket back, all is written
                    self._take_ticket()
                for writer in self._writers:
                    with writing(writer.path):
                        writer.finish()
                # A stream may wait for its reader, so it must stay interruptible.
                streams = [writer for writer in self._writers if is_stream(writer.path)]
                for writer in streams:
                    writer.publish()
                with uninterrupted():
                    for writer in self._writers:
                        if writer not in streams:
                            writer.publish()
