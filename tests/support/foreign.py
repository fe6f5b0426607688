"""Small files in other engines' formats."""

import base64
import gzip
import io
import plistlib
import re
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

import fxreel
from helpers import save_image, write

CHANNELS = ("Red", "Green", "Blue", "Alpha")
DESIGNER = {"maxParticles": 100, "particleLifespan": 2, "duration": -1, "angle": 30, "speed": 50}
DESIGNER |= {"startParticleSize": 20, "finishParticleSize": 40, "textureFileName": "dot.png"}
DESIGNER |= {f"{end}Color{channel}": 1 for end in ("start", "finish") for channel in CHANNELS}
DESIGNER |= {"blendFuncSource": 770, "blendFuncDestination": 1}


def dot(color=(255, 255, 255, 255), shape=(4, 4), name="dot.png"):
    return save_image(name, np.full((*shape, 4), color))


def embedded(color=(0, 255, 0, 255), kind="tiff"):
    Image.new("RGBA", (4, 4), color).save(stream := io.BytesIO(), kind)
    return base64.b64encode(gzip.compress(stream.getvalue(), mtime=0)).decode()


def plist(name="a.plist", binary=False, **settings):
    form = plistlib.FMT_BINARY if binary else plistlib.FMT_XML
    Path(name).write_bytes(plistlib.dumps(DESIGNER | settings, fmt=form))
    return name


def pex(name="a.pex", **settings):
    elements = {}
    for key, value in (DESIGNER | settings).items():
        found = re.fullmatch("(.*?)(Red|Green|Blue|Alpha|FileName|ImageData|(?<=[yne])[xy])?", key)
        attribute = {None: "value", "FileName": "name", "ImageData": "data"}.get(found[2], found[2])
        elements.setdefault(found[1], []).append(f'{attribute.lower()}="{value}"')
    lines = [f"  <{element} {' '.join(parts)}/>" for element, parts in elements.items()]
    return write(
        name,
        "\n".join(
            ['<?xml version="1.0"?>', "<particleEmitterConfig>", *lines, "</particleEmitterConfig>"]
        ),
    )


def listed(name, values):
    return {f"{name}Count": len(values)} | {f"{name}{n}": value for n, value in enumerate(values)}


def ranged(low, end="low"):
    least, most = low if isinstance(low, tuple) else (low, low)
    return {f"{end}Min": least, f"{end}Max": most}


def scaled(high, low=0, keys=((0, 1),), relative=False):
    times, scaling = zip(*keys, strict=True)
    ends = ranged(low) | ranged(high, "high") | {"relative": relative}
    return ends | listed("scaling", scaling) | listed("timeline", times)


def active(values):
    return {"active": True} | values


def gdx_emitter(name="Fire", old=False, images=("dot.png",), options=None, **changes):
    off = {"active": False}
    sections = {"Delay": off, "Duration": ranged(1000), "Count": {"min": 0, "max": 1000}}
    sections |= {"Emission": scaled(100), "Life": scaled(2000), "Life Offset": off}
    sections |= {"X Offset": off, "Y Offset": off, "Spawn Shape": {"shape": "point"}}
    sections |= {"Spawn Width": scaled(0), "Spawn Height": scaled(0)}
    sections |= {"Scale": scaled(32)} if old else {"X Scale": scaled(32), "Y Scale": off}
    sections |= dict.fromkeys(("Velocity", "Angle", "Rotation", "Wind", "Gravity"), off)
    sections |= {"Tint": listed("colors", (1, 1, 1)) | listed("timeline", [0])}
    sections |= {"Transparency": scaled(1), "Options": {"additive": True} | (options or {})}
    sections |= {key.replace("_", " "): values for key, values in changes.items()}
    lines = [name]
    for heading, values in sections.items():
        lines += [f"- {heading} - ", *(f"{key}: {str(v).lower()}" for key, v in values.items())]
    return "\n".join([*lines, f"- Image Path{'' if old else 's'} -", *images, "\n"])


def gdx(**changes):
    return write("a.p", gdx_emitter(**changes))


def middle_pixel(name, background="#000000", time=0.1):
    changes = {"camera": {"ortho_height": 4}, "background": background}
    with warnings.catch_warnings(action="ignore", category=fxreel.FxreelWarning):
        return fxreel.frames(fxreel.load(name, size=(4, 4), set=changes), time=time)[2, 2]


def same_frames(first, second):
    clips = (fxreel.frames(fxreel.load(name, size=(64, 48), fps=2)) for name in (first, second))
    return all(np.array_equal(a, b) for a, b in zip(*clips, strict=True))
