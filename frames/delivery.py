"""Hands frames to the writers in another thread, so that encoding overlaps with drawing."""

from collections.abc import Sequence
from contextlib import ExitStack
from queue import Queue
from threading import Thread

from fxreel.frames.writer import Frame, Writer

QUEUE_LENGTH = 3  # frames; drawing waits when the writers are this far behind


class Delivery:
    """Leaving the `with` publishes every output if all went well, and none if not."""

    def __init__(self, writers: Sequence[Writer]) -> None:
        self._writers = writers
        self._queue: Queue[tuple[Sequence[Writer], int, Frame] | None] = Queue(QUEUE_LENGTH)
        self._thread = Thread(target=self._work, name="fxreel-writer", daemon=True)
        self._failure: BaseException | None = None

    def __enter__(self) -> "Delivery":
        with ExitStack() as opened:
            for writer in self._writers:
                opened.callback(writer.close)
                writer.open()
            self._thread.start()
            self._opened = opened.pop_all()
        return self

    def send(self, writers: Sequence[Writer], number: int, frame: Frame) -> None:
        if self._failure is not None:
            raise self._failure
        self._queue.put((writers, number, frame))

    def _work(self) -> None:
        while (item := self._queue.get()) is not None:
            writers, number, frame = item
            try:
                for writer in writers if self._failure is None else ():
                    writer.write(number, frame)
            except BaseException as error:  # keep emptying the queue, or `send` would wait for ever
                self._failure = error

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        with self._opened:
            try:
                if error is None:
                    self._complete()
            finally:
                if self._thread.is_alive():
                    self._failure = InterruptedError()
                    for writer in self._writers:
                        writer.interrupt()
                    self._queue.put(None)
                    self._thread.join()

    def _complete(self) -> None:
        self._queue.put(None)
        self._thread.join()
        if self._failure is not None:
            raise self._failure
        for writer in self._writers:
            writer.finish()
        for writer in self._writers:
            writer.publish()
