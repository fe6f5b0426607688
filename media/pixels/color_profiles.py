"""What an image's values mean, and their conversion to sRGB."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from typing import Any

import numpy as np

from fxreel.core.color import SRGB, Chromaticities, converted_primaries, decode_srgb, encode_srgb
from fxreel.core.images import Frame

_D65 = SRGB[6:]
# By their codes in ITU-T H.273, which a PNG's cICP chunk uses.
_PRIMARIES = {
    9: (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, *_D65),
    11: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351),
    12: (0.68, 0.32, 0.265, 0.69, 0.15, 0.06, *_D65),
}
_LINEAR, _HDR_CURVES = 8, (16, 18)


@dataclass(frozen=True)
class Profile:
    """An ICC profile, or else primaries and a curve. sRGB needs none."""

    name: str = field(compare=False)
    icc: bytes = field(default=b"", repr=False, compare=False)
    primaries: Chromaticities = SRGB
    gamma: float | None = None  # None is sRGB's curve
    probed: bytes = field(default=b"", repr=False)  # what the ICC profile makes of some colours
    is_hdr: bool = False

    def __str__(self) -> str:
        return self.name


def _opened(icc: bytes) -> Any:
    from PIL import ImageCms

    return ImageCms.ImageCmsProfile(BytesIO(icc))


@lru_cache(8)
def _transform(icc: bytes, mode: str) -> Any:
    from PIL import ImageCms

    source = _opened(icc) if icc else ImageCms.createProfile("LAB")
    intent, flags = ImageCms.Intent.RELATIVE_COLORIMETRIC, ImageCms.Flags.BLACKPOINTCOMPENSATION
    return ImageCms.buildTransform(
        source, ImageCms.createProfile("sRGB"), mode, "RGB", intent, flags
    )


def _space_of(icc: bytes) -> bytes:
    return icc[16:20].strip()


def _through_icc(levels: Frame, icc: bytes) -> Frame:
    from PIL import Image

    image = Image.fromarray(levels[..., 0] if _space_of(icc) == b"GRAY" else levels)
    return np.asarray(_transform(icc, image.mode).apply(image))


def inks_as_rgb(image: Any) -> Any:
    """Convert a Pillow image in CMYK or Lab."""
    from PIL import ImageCms

    icc = b"" if image.mode == "LAB" else image.info.get("icc_profile") or b""
    if icc or image.mode == "LAB":
        with suppress(ImageCms.PyCMSError, OSError):
            return _transform(icc, image.mode).apply(image)
    return image.convert("RGB")


@lru_cache(8)
def from_icc(icc: bytes | None) -> Profile | None:
    """Return None for sRGB, however it is described. As in browsers, so is a damaged profile."""
    if not icc or _space_of(icc) not in (b"RGB", b"GRAY"):
        return None
    from PIL import ImageCms

    steps = np.arange(0, 256, 15, dtype=np.uint8)
    probe = np.stack(np.meshgrid(steps, steps, steps), -1).reshape(1, -1, 3)
    probe = probe[..., [0, 0, 0]] if _space_of(icc) == b"GRAY" else probe
    with suppress(ImageCms.PyCMSError, OSError):
        if abs((probed := _through_icc(probe, icc)) - probe.astype(int)).max() > 2:
            described = _opened(icc).profile
            colorants = described.red_colorant, described.green_colorant, described.blue_colorant
            primaries = SRGB
            if all(colorants):  # they are adapted to D50
                primaries = (*(v for each in colorants for v in each[1][:2]), 0.3457, 0.3585)
            name = f"{described.profile_description or 'unnamed':.60}"
            return Profile(name, icc, primaries, probed=probed.tobytes())
    return None


def from_primaries(primaries: Chromaticities, gamma: float | None = None) -> Profile | None:
    """A gamma of 2.2 is how many programs say sRGB."""
    x, y = np.reshape(primaries, (4, 2)).T
    is_usable = y[3] > 0 and abs(np.linalg.det([x[:3], y[:3], np.ones(3)])) > 0.01
    primaries = primaries if is_usable and not np.allclose(primaries, SRGB, atol=0.005) else SRGB
    gamma = gamma if gamma and 0.1 < gamma < 10 and abs(gamma - 2.2) > 0.05 else None
    words = [f"primaries {' '.join(f'{v:.3g}' for v in primaries)}"] * (primaries != SRGB)
    words += [f"gamma {gamma:.3g}"] if gamma else []
    rounded = tuple(round(value, 4) for value in primaries)
    return Profile(", ".join(words), b"", rounded, gamma) if words else None


def of_image(info: dict[Any, Any], cicp: bytes = b"") -> Profile | None:
    """Read Pillow's `info`, and a PNG's cICP chunk, in the order that PNG gives them."""
    if cicp and cicp[1] not in _HDR_CURVES:
        return from_primaries(_PRIMARIES.get(cicp[0], SRGB), 1 if cicp[1] == _LINEAR else None)
    if info.get("icc_profile"):
        return from_icc(info["icc_profile"])
    if cicp:
        return Profile("HDR, in PQ or HLG", is_hdr=True)
    if "srgb" in info or not info.keys() & {"chromaticity", "gamma"}:
        return None
    white_first = tuple(info.get("chromaticity", ()))
    primaries = white_first[2:] + white_first[:2] if len(white_first) == 8 else SRGB
    return from_primaries(primaries, 1 / info["gamma"] if info.get("gamma") else None)


def _deep_through_icc(color: Frame, icc: bytes) -> Frame:
    """Pillow converts 8 bits, so 16 are interpolated between the two nearest levels."""
    below, rest = np.divmod(color, 257)
    low, high = (_through_icc((below + step).astype(np.uint8), icc) for step in (0, rest > 0))
    levels: Frame = low * np.int32(257) + (high - low.astype(np.int32)) * rest
    return levels.astype(np.uint16)


def to_srgb(pixels: Frame, profile: Profile | None) -> Frame:
    """Return RGBA as sRGB integers. Floats are linear light, and become 16 bits."""
    is_float, color = pixels.dtype.kind == "f", np.ascontiguousarray(pixels[..., :3])
    if profile is None and not is_float:
        return pixels
    if profile is not None and profile.icc and not is_float:
        convert = _through_icc if pixels.dtype == np.uint8 else _deep_through_icc
        return np.dstack([convert(color, profile.icc), pixels[..., 3]])
    dtype = np.dtype(np.uint16) if is_float else pixels.dtype
    full = np.float32(np.iinfo(dtype).max)
    values = np.nan_to_num(pixels).clip(0, 1e4) if is_float else pixels / full
    light = values[..., :3]
    if profile is not None:
        if not is_float:
            light = light**profile.gamma if profile.gamma else decode_srgb(light)
        light = converted_primaries(light, profile.primaries, SRGB)
    levels: Frame = np.rint(np.dstack([encode_srgb(light), values[..., 3]]).clip(0, 1) * full)
    return levels.astype(dtype)
