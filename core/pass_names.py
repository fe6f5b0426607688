"""The passes, and the images that each gives. It is light, so that commands can read it."""

from typing import Literal

PassImage = Literal["emission", "motion", "normal", "depth", "six_way_a", "six_way_b", "overdraw"]
PASSES: dict[str, tuple[PassImage, ...]] = {
    "emission": ("emission",),
    "motion": ("motion",),
    "normal": ("normal",),
    "depth": ("depth",),
    "six_way": ("six_way_a", "six_way_b"),
    "overdraw": ("overdraw",),
}
PASS_IMAGES = [image for images in PASSES.values() for image in images]
