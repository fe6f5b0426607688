import numpy as np
import pytest

from fxreel.core.images import Patched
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
    frame, updater = (
        random.integers(0, 256, (height, width, 4), np.uint8),
        PlaneUpdater(size, False),
    )
    for _ in range(30):
        planes = updater.update(frame)
        assert np.array_equal(planes, to_planes(frame))
        assert abs(planes - bt709(frame)).max() < 0.51
        frame = frame.copy()
        rows, columns = (
            slice(*np.sort(random.integers(0, side + 1, 2))) for side in (height, width)
        )
        frame[rows, columns] = random.integers(0, 256, frame[rows, columns].shape)


@pytest.mark.parametrize("uses_kernel", [False, True])
def test_patches_and_whole_frames_may_follow_each_other_in_any_order(uses_kernel):
    random, updater = np.random.default_rng(2), PlaneUpdater((40, 30), uses_kernel)

    def noise(height, width):
        return random.integers(0, 256, (height, width, 4), np.uint8)

    for comes_whole in random.integers(0, 2, 12):
        base = noise(30, 40)
        if comes_whole:
            assert abs(updater.update(base) - bt709(base)).max() < 0.51
        for n in range(random.integers(0, 6)):
            patch, expected = noise(4 * n, 6 * n), base.copy()
            expected[12 - 2 * n :][: 4 * n, 10 - 2 * n : 10 + 4 * n] = patch
            planes = updater.patch(Patched(base, 10 - 2 * n, 12 - 2 * n, patch))
            assert abs(planes - bt709(expected)).max() < 0.51
