import numpy as np
import pytest

from fxreel.media.pixels.yuv import PlaneUpdater, to_planes


def bt709(frame):
    red, green, blue = np.moveaxis(frame[..., :3] / 255, 2, 0)
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    chroma = np.array([(blue - luma) / 1.8556, (red - luma) / 1.5748])
    halved = chroma.reshape(2, len(frame) // 2, 2, -1, 2).mean(axis=(2, 4))
    return np.concatenate([16 + 219 * luma.ravel(), 128 + 224 * halved.ravel()])


@pytest.mark.parametrize("size", [(2, 2), (34, 18), (400, 230)])
def test_both_conversions_give_bt709_whatever_part_of_a_frame_changes(size):
    (width, height), random = size, np.random.default_rng(1)
    frame, updater = random.integers(0, 256, (height, width, 4), np.uint8), PlaneUpdater(size)
    for _ in range(30):
        planes = updater(frame)
        assert np.array_equal(planes, to_planes(frame))
        assert abs(planes - bt709(frame)).max() < 0.51
        frame = frame.copy()
        rows, columns = (
            slice(*np.sort(random.integers(0, side + 1, 2))) for side in (height, width)
        )
        frame[rows, columns] = random.integers(0, 256, frame[rows, columns].shape)
