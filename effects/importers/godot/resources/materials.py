"""Materials as `shader` and `uniforms`."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from fxreel.compiler.gdshader.programs import Program, uniform_name
from fxreel.effects.assets import shaders
from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.effects.importers.godot.resources import standard_material, uniforms
from fxreel.effects.importers.godot.resources.shader_code import Code, code_of
from fxreel.errors import InputError

# What changes little or nothing of the picture, or only where something that was read says so.
NO_LOOK = re.compile(
    r"resource_|script|metadata/|__meta__|render_priority|next_pass|light_mode|shader_param|shader$"
    r"|.*(cull|depth|shadow|fade|spec|point_size|antialiasing|billboard|triplanar|texture_channel)"
    r"|(params_)?(diffuse_mode|grow|alpha_)|flags_(do_not|disable|no_)|disable_|texture_repeat"
    r"|rough|metal|emission|normal_|rim|backlight|ao_|refraction_|particles_anim|use_particle"
    r"|uv2_|stencil_(?!mode)"
)
BLENDS = "alpha", "additive", "subtractive", "multiply", "premultiplied"
_DARKENING = {
    "spatial": "ALPHA = 1.0 - dot(ALBEDO, vec3(0.3333)); ALBEDO = vec3(0.0);",
    "canvas_item": "COLOR = vec4(0.0, 0.0, 0.0, 1.0 - dot(COLOR.rgb, vec3(0.3333)));",
}


class Shading(Struct, frozen=True):
    """A shader, and where the values of its uniforms are."""

    code: Code
    materials: Mapping[str, Resource]  # by the prefix that their uniforms have in the code
    values: Mapping[str, Any] = field(default_factory=dict)  # of those that were added to it

    def on_a_mesh(self, subject: Subject) -> "Shading":
        if "blend_mul" not in (code := self.code).modes:
            return self
        subject.approximate("multiplying is approximated by darkening")
        modes = [mode for mode in code.modes if mode not in ("blend_mul", "unshaded")]
        code = code.with_modes([*modes, "unshaded"])
        return replace(self, code=code.around("fragment", last=_DARKENING[code.shader_type]))

    def faded(self, subject: Subject) -> "Shading":
        """By its node's `transparency`."""
        keys = subject.keyed(lambda: 1 - subject.node.number("transparency"))
        if keys.values.min() >= 1:
            return self
        code = self.code.declaring("uniform float node_opacity;")
        code = code.around("fragment", last="ALPHA *= node_opacity;")
        return replace(self, code=code, values={**self.values, "node_opacity": keys.written()})

    def _uniforms(self, program: Program, subject: Subject) -> dict[str, Any]:
        found = dict(self.values)
        for index, uniform in enumerate(program.uniforms):
            is_unread = f"u_{uniform_name(index, 0)}" not in program.names and not uniform.length
            if uniform.name in found or (uniform.is_sampler and (uniform.reads or is_unread)):
                continue
            prefix = max(filter(uniform.name.startswith, self.materials), key=len)
            name = uniform.name.removeprefix(prefix)
            if source := uniforms.source_of(name, self.materials[prefix], subject):
                found[uniform.name] = uniforms.value_of(source, uniform, program, subject)
        return {name: value for name, value in found.items() if value is not None}

    def compiled(self, subject: Subject) -> tuple[dict[str, Any], Program]:
        """Return our keys. Raises InputError."""
        project, data = subject.project, self.code.text.encode(errors="replace")
        file = project.assets.file(self.code.name, ".gdshader", data)
        try:  # under the name that loading gives it, so that it is compiled once
            program = shaders.from_memory(file, data, project.folder / file)[0].program
        except InputError as error:
            raise InputError(str(error).replace(f"{project.folder / file}:", "line ")) from error
        return {"shader": file, "uniforms": self._uniforms(program, subject) or None}, program


def is_custom(material: Resource | None) -> bool:
    return material is not None and material.type == "ShaderMaterial"


def _with_changing_ramps(shading: Shading, material: Resource, subject: Subject) -> Shading:
    """A texture cannot change, so the shader reads the row of the moment from one of all times."""
    for name in re.findall(r"\buniform\s+sampler2D\s+(\w+)", shading.code.bare):
        source = uniforms.source_of(name, material, subject)
        if not (ramp := source and uniforms.changing_ramp(source, subject)):
            continue
        code = shading.code.replaced(
            rf"\btexture\s*\(\s*{name}\s*,", f"{name}_now({name},"
        ).declaring(
            f"uniform float {name}_row; vec4 {name}_now(sampler2D rows, vec2 uv) "
            f"{{ return textureLod(rows, vec2(uv.x, {name}_row), 0.0); }}"
        )
        shading = replace(
            shading, code=code, values={**shading.values, name: ramp[0], f"{name}_row": ramp[1]}
        )
    return shading


def shading_of(material: Resource, subject: Subject, is_on_trail: bool = False) -> Shading:
    """Raises InputError."""
    if not is_custom(material):
        return Shading(standard_material.standard_code(material, is_on_trail), {"": material})
    if (shader := material.resource("shader")) is None or shader.type == "Missing":
        raise InputError("it is missing")
    code = code_of(shader, subject)
    if code.shader_type != (wanted := "canvas_item" if subject.node.is_2d else "spatial"):
        raise InputError(f"{code.name} is no {wanted} shader")
    return _with_changing_ramps(Shading(code, {"": material}), material, subject)


def stand_in(material: Resource, subject: Subject, error: InputError) -> Resource:
    """Return a plain material with a custom shader's blend mode and likeliest texture."""
    subject.drop(f"its custom shader is not run ({error}); a plain material stands in")
    code = Code("", "")
    with suppress(InputError):
        code = code_of(material.resource("shader") or material, subject)
    blends = standard_material.BLEND_MODES
    plain = Resource.of(
        "StandardMaterial3D",
        blend_mode=next((n for n, mode in enumerate(blends) if mode in code.modes), 0),
        billboard_mode=3 * code.has("MODELVIEW_MATRIX"),
        **dict.fromkeys(("transparency", "vertex_color_use_as_albedo", "billboard_keep_scale"), 1),
        shading_mode=0,
        cull_mode=2,
    )
    named = [key for key in material.values if re.search("albedo|main|base|diffuse", key, re.I)]
    for key in [*named, *(key for key in material.values if key.startswith("shader_param"))]:
        texture = material.resource(key)
        if texture and texture.path and not re.search("noise|normal|dissolve", key, re.I):
            plain.values["albedo_texture"] = material.values[key]
            break
    return plain


def shaded(
    material: Resource,
    subject: Subject,
    edit: Callable[[Shading], Shading] = lambda shading: shading,
    is_on_trail: bool = False,
) -> dict[str, Any]:
    """Return the keys that draw a mesh or a trail in space, with a stand-in if need be."""

    def compiled(material: Resource) -> dict[str, Any]:
        shading = shading_of(material, subject, is_on_trail).faded(subject)
        return edit(shading if is_on_trail else shading.on_a_mesh(subject)).compiled(subject)[0]

    try:
        keys = compiled(material)
    except InputError as error:
        keys = compiled(stand_in(material, subject, error))
    subject.name_the_unread(material, NO_LOOK, " of its material")
    return keys | {"order": standard_material.priority(material)}


def on_canvas(
    subject: Subject,
    edit: Callable[[Shading], Shading],
    plain_modes: tuple[int, ...] = (0, 1),
) -> tuple[dict[str, Any], Program | None]:
    """Return the keys that draw a canvas item: a shader, or `blend` for one of the plain modes."""
    material = subject.canvas_material() or Resource("CanvasItemMaterial")
    if is_custom(material):
        try:
            return edit(shading_of(material, subject)).compiled(subject)
        except InputError as error:
            material = stand_in(material, subject, error)
    if (mode := standard_material.blend_mode(material)) in plain_modes:
        return {"blend": BLENDS[mode]}, None
    text = f"shader_type canvas_item;\nrender_mode {standard_material.BLEND_MODES[mode]};\n"
    shading = Shading(Code("material", text), {"": material})
    return edit(shading).compiled(subject)
