"""Previews of a whole clip: a labelled contact sheet, and a poster frame."""

import io
import math
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from fxreel.core.images import Frame
from fxreel.errors import InputError
from fxreel.media.pixels.png import data_uri, encode_png
from fxreel.media.writing.writer import Clip, Writer

if TYPE_CHECKING:
    from PIL.Image import Image

TILE = 400  # pixels, along the longer side
_GAP, _LABEL = 6, 22


def spread(numbers: range, count: int) -> list[int]:
    """Return up to `count` evenly spaced numbers: the midpoints of equal intervals."""
    return sorted({numbers[(2 * n + 1) * len(numbers) // (2 * count)] for n in range(count)})


def thumbnail(frame: Frame, longest: int = TILE) -> "Image":
    """Return a small opaque image. What is transparent lies on a chequerboard."""
    from PIL import Image

    image = Image.fromarray(frame)
    image.thumbnail((longest, longest), Image.Resampling.BOX, reducing_gap=None)
    rows, columns = np.ogrid[: image.height, : image.width]
    board = Image.fromarray(((rows // 8 + columns // 8) % 2 * 20 + 44).astype(np.uint8))
    return Image.alpha_composite(board.convert("RGBA"), image).convert("RGB")


class ContactSheetWriter(Writer):
    supports_alpha = True

    def __init__(self, path: Path, clip: Clip) -> None:
        if path.suffix.lower() != ".png":
            raise InputError(f"--contact-sheet {path}: is a PNG; end the name with .png")
        super().__init__(path, clip)
        self.numbers = spread(clip.numbers, 12)
        self._tiles: dict[int, Image] = {}

    def write(self, number: int, frame: Frame) -> None:
        self._tiles[number] = thumbnail(frame)

    def finish(self) -> None:
        from PIL import Image, ImageDraw, ImageFont

        clip, (width, height) = self.clip, next(iter(self._tiles.values())).size
        columns = min(len(self._tiles), 4 if width >= height else 6)
        across, down = max(width, 130) + _GAP, height + _LABEL + _GAP
        rows = math.ceil(len(self._tiles) / columns)
        sheet = Image.new("RGBA", (columns * across + _GAP, rows * down + 36), "#24262b")
        pen = ImageDraw.Draw(sheet)
        facts = (
            f"{clip.size[0]}x{clip.size[1]}, {len(clip.numbers)} frames at {float(clip.rate):g} fps"
        )
        pen.text((_GAP, 8), f"{clip.name}   {facts}", "white", ImageFont.load_default(17))
        for index, (number, tile) in enumerate(self._tiles.items()):
            x, y = _GAP + index % columns * across, 36 + index // columns * down
            sheet.paste(tile, (x, y))
            label = f"{float(number / clip.rate):.2f} s, frame {number}"
            pen.text((x, y + height + 3), label, "#c8ccd4", ImageFont.load_default(14))
        (self.temp_dir / "file").write_bytes(encode_png(np.asarray(sheet), False, clip.provenance))


class PosterWriter(Writer):
    """Writes no file: keeps the highest-contrast of a few frames, as a thumbnail for a page."""

    def __init__(self, clip: Clip) -> None:
        super().__init__(Path(), clip)
        self.paths, self.numbers = [], spread(clip.numbers, 5)
        self.poster, self._contrast = "", -1.0

    def open(self) -> None:
        pass

    def write(self, number: int, frame: Frame) -> None:
        if (contrast := float(frame[::4, ::4].std(axis=(0, 1)).sum())) > self._contrast:
            thumbnail(frame, 480).save(stream := io.BytesIO(), "jpeg", quality=85)
            self.poster, self._contrast = data_uri(stream.getvalue(), "jpeg"), contrast

    def publish(self) -> None:
        pass
