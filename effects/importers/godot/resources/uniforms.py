"""A material's values for its shader's uniforms."""

import re
from typing import Any

import numpy as np

from fxreel.compiler.gdshader.programs import Program, Uniform
from fxreel.core.color import decode_srgb, encode_srgb
from fxreel.core.exact import Floats
from fxreel.effects.importers import image_io
from fxreel.effects.importers.godot.files.project import Resource, components
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.files.text_format import Call, Packed
from fxreel.effects.importers.godot.resources.curves import curve_of, gradient_of
from fxreel.effects.importers.godot.resources.images import picture_of
from fxreel.effects.importers.sampled_curves import Curve

_OF_A_GRAPH = re.compile(r"(?:tex|curve|curve3d)_(frg|vtx)_(\d+)")
_RAMP_TEXELS = 256
_OLD_NAMES = {"emission_energy_multiplier": "emission_energy"}

Source = tuple[Resource, tuple[str, ...]]  # what holds a value, and the names that it may have


def _holds(holder: Resource, keys: tuple[str, ...]) -> bool:
    return holder.raw(*keys) is not None or holder.is_animated(*keys)


def source_of(name: str, material: Resource, subject: Subject) -> Source | None:
    if material.type != "ShaderMaterial":
        keys: tuple[str, ...] = name, f"params_{name}", _OLD_NAMES.get(name, name)
        return (material, keys) if _holds(material, keys) else None
    sources: list[Source] = [
        (subject.node, (f"instance_shader_parameters/{name}",)),
        (material, (f"shader_parameter/{name}", f"shader_param/{name}")),
    ]
    if isinstance(shared := subject.project.settings.get(name), dict):  # a global uniform
        value = shared.get("value")
        if isinstance(value, str) and value:
            value = subject.project.resource(value, "Texture2D", subject.project.folder)
        sources.append((Resource.of("", value=value), ("value",)))
    if (found := _OF_A_GRAPH.fullmatch(name)) and (graph := material.resource("shader")):
        stage = "fragment" if found[1] == "frg" else "vertex"
        sources.append((graph.resource(f"nodes/{stage}/{found[2]}/node") or graph, ("texture",)))
    return next((each for each in sources if _holds(*each)), None)


def _texture(texture: Any, uniform: Uniform, program: Program, subject: Subject) -> Any:
    if not isinstance(texture, Resource):
        return None
    if texture.type.startswith("Curve") and (curve := curve_of(texture)):
        return {"ramp": curve.written()}
    hints = uniform.hints
    repeats = "repeat_enable" in hints or (program.is_spatial and "repeat_disable" not in hints)
    is_row = texture.type in ("GradientTexture", "GradientTexture1D")
    if is_row and (ramp := gradient_of(texture)) and (ramp.values.max() > 1 or not repeats):
        return {"ramp": ramp.written()}
    picture = picture_of(texture, subject)
    return picture and picture.for_shader(subject.project.assets)


def changing_ramp(source: Source, subject: Subject) -> tuple[Any, Any] | None:
    """Return an animated gradient as an image with a row for each time, and the keys of its v."""
    texture = source[0].resource(*source[1])
    gradient = (
        texture and texture.type.startswith("GradientTexture") and texture.resource("gradient")
    )
    if not (gradient and gradient.tracks and texture and not texture.type.endswith("2D")):
        return None
    way = np.linspace(0, 1, _RAMP_TEXELS)
    keys = subject.keyed(lambda: (gradient_of(texture) or Curve.constant([1] * 4)).at(way).ravel())
    image = image_io.from_floats(keys.values.reshape(len(keys.times), -1, 4))
    rows = keys.mapped(lambda values: (np.arange(len(values))[:, None] + 0.5) / len(values))
    return subject.project.assets.image("gradient", image), rows.written()


def _matrix(value: Call, side: int) -> list[float]:
    """Return its columns. A basis is stored by rows, and a 2D transform by columns."""
    numbers, matrix = np.array(components(value, "a matrix")), np.eye(4)
    if len(numbers) == 16:
        matrix = numbers.reshape(4, 4).T
    elif len(numbers) == 6:
        matrix[:2, :3] = numbers.reshape(3, 2).T
    else:
        matrix[:3, :3] = numbers[:9].reshape(3, 3)
        matrix[: len(numbers) - 9, 3] = numbers[9:]
    return [*matrix[:side, :side].T.ravel().tolist()]


def _numbers(source: Source, uniform: Uniform, program: Program) -> Floats:
    """In space Godot makes each Color linear, and we each value of a `source_color`."""
    (holder, (key, *others)), default = source, tuple(map(float, uniform.default))
    value = holder.raw(key, *others)
    if uniform.size == 1:
        return np.array([value if isinstance(value, float | bool) else default[0]], float)
    if not isinstance(value, Call | None):  # it was set for an earlier shader
        return np.array(default)
    numbers = holder.vector(key, default, *others)
    if program.is_spatial and uniform.size > 2 and value is not None and value.name != "Vector":
        is_color = value.name == "Color" and "color_conversion_disabled" not in uniform.hints
        if is_color != ("source_color" in uniform.hints):
            numbers[:3] = (decode_srgb if is_color else encode_srgb)(numbers[:3])
    return numbers


def value_of(source: Source, uniform: Uniform, program: Program, subject: Subject) -> Any:
    value = source[0].raw(*source[1])
    if uniform.length and isinstance(value, Packed) and not uniform.is_sampler:
        rows = value.numbers()[: uniform.number_count]
        rows = rows[: len(rows) // uniform.size * uniform.size].reshape(-1, uniform.size)
        return (rows if uniform.size > 1 else rows[:, 0]).tolist()
    if uniform.length and isinstance(value, list):
        one = uniform._replace(length=0, default=uniform.default[: uniform.size])
        items = (Resource.of("", item=item) for item in value[: uniform.length])
        found = [value_of((item, ("item",)), one, program, subject) for item in items]
        return [each or "square" for each in found] if uniform.is_sampler else found
    if uniform.length:
        return None
    if uniform.is_sampler:
        return _texture(value, uniform, program, subject)
    if uniform.type.startswith("mat"):
        return _matrix(value, int(uniform.type[3])) if isinstance(value, Call) else None
    return subject.keyed(lambda: _numbers(source, uniform, program)).written()
