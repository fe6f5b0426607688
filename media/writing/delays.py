"""The timing of animated PNG and WebP."""

from fractions import Fraction
from pathlib import Path

from fxreel.media.writing.writer import Clip, Writer

SHORTEST = Fraction(11, 1000)  # seconds; browsers hold a frame of 10 ms or less for 100 ms


class DelayedWriter(Writer):
    """Takes only as many of the clip's frames as will play at their true speed."""

    def __init__(self, path: Path, clip: Clip) -> None:
        super().__init__(path, clip)
        stride, first = max(-(-SHORTEST * clip.rate // 1), 1), clip.numbers.start
        self.numbers = self.kept = range(first, max(clip.numbers.stop - stride, first) + 1, stride)
        if stride > 1:
            self.warnings.append(
                f"{path}: browsers play at most 90 frames a second, so one in {stride} is kept"
            )

    def span(self, number: int) -> tuple[Fraction, Fraction]:
        """Return when a frame appears and when it goes."""
        numbers = self.clip.numbers
        until = numbers.stop if number == self.kept[-1] else number + self.kept.step
        return (number - numbers.start) / self.clip.rate, (until - numbers.start) / self.clip.rate
