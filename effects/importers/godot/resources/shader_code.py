"""A shader's text, and the edits that let it run here. They keep its comments and its lines."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from fxreel.compiler.gdshader.vocabulary import MODES, RENAMED
from fxreel.effects import limits
from fxreel.effects.assets import shaders
from fxreel.effects.files.text import decode_text, read_bytes
from fxreel.effects.importers.godot.files.project import Resource
from fxreel.effects.importers.godot.files.scene_tree import Subject
from fxreel.errors import InputError

_SCREENS = {"SCREEN_TEXTURE": "hint_screen_texture", "DEPTH_TEXTURE": "hint_depth_texture"}
# Built-ins that the renderer lacks. Each becomes a variable, which nothing else reads or sets.
_INERT = {
    "float": """ALPHA_HASH_SCALE ALPHA_ANTIALIASING_EDGE CLEARCOAT CLEARCOAT_ROUGHNESS DEPTH
        CLEARCOAT_GLOSS ANISOTROPY SSS_STRENGTH SSS_TRANSMITTANCE_DEPTH SSS_TRANSMITTANCE_BOOST
        POINT_SIZE Z_CLIP_SCALE""",
    "vec2": "ALPHA_TEXTURE_COORDINATE ANISOTROPY_FLOW SHADOW_VERTEX",
    "vec3": "BENT_NORMAL_MAP LIGHT_VERTEX",
    "vec4": "SSS_TRANSMITTANCE_COLOR FOG RADIANCE IRRADIANCE CUSTOM0 CUSTOM1 CUSTOM2 CUSTOM3",
    "bool": "IN_SHADOW_PASS",
}


class Code(Struct, frozen=True, dict=True):
    name: str
    text: str

    @cached_property
    def bare(self) -> str:
        return shaders.comments_blanked(self.text)

    @property
    def shader_type(self) -> str:
        found = re.search(r"\bshader_type\s+(\w+)", self.bare)
        return found[1] if found else ""

    def has(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.bare) is not None

    def spliced(self, start: int, end: int, new: str) -> "Code":
        lines = "\n" * self.text.count("\n", start, end)
        return replace(self, text=self.text[:start] + new + lines + self.text[end:])

    def replaced(self, pattern: str, new: str) -> "Code":
        pieces: list[str] = []
        at = 0
        for found in re.finditer(pattern, self.bare):
            pieces += self.text[at : found.start()], found.expand(new), "\n" * found[0].count("\n")
            at = found.end()
        return replace(self, text="".join(pieces) + self.text[at:])

    def function(self, name: str) -> tuple[int, int, int] | None:
        """Return where a function without parameters begins, and where its body begins and ends."""
        if not (head := re.search(rf"\bvoid\s+{name}\s*\(\s*\)\s*\{{", self.bare)):
            return None
        depth = 1
        for brace in re.compile("[{}]").finditer(self.bare, head.end()):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                return head.start(), head.end(), brace.start()
        return None

    def around(self, function: str, first: str = "", last: str = "") -> "Code":
        """Add statements at the start and at the end of a function, which is made if need be."""
        if (found := self.function(function)) is None:
            return replace(self, text=f"{self.text}\nvoid {function}() {{ {first} {last} }}\n")
        _, start, end = found
        return self.spliced(end, end, f" {last} " * bool(last)).spliced(
            start, start, f" {first}" * bool(first)
        )

    def declaring(self, text: str) -> "Code":
        found = re.search(r"\bshader_type\s+\w+\s*;", self.bare)
        at = found.end() if found else 0
        return self.spliced(at, at, f" {text}")

    @property
    def modes(self) -> list[str]:
        lists = re.findall(r"\brender_mode\b([\w\s,]{0,1000});", self.bare)
        return re.findall(r"\w+", " ".join(lists))

    def with_modes(self, modes: list[str]) -> "Code":
        code = self.replaced(r"\brender_mode\b[\w\s,]{0,1000};", "")
        return code.declaring(f"render_mode {', '.join(modes)};") if modes else code


def _read(shader: Resource, subject: Subject) -> Code:
    project = subject.project
    path = shader.path or (shader.file.path if shader.file else project.folder / "shader")
    if shader.path is None:
        if not (text := str(shader.raw("code") or "")):
            raise InputError(f"the {shader.type} in {path} holds no code")
        name = path.name if shader.file and shader is shader.file.main else subject.node.name
    else:
        project.document.files.append(path)
        name, text = path.name, decode_text(read_bytes(path, limits.SHADER_BYTES), path)
    if len(text) > limits.SHADER_BYTES:
        raise InputError(f"it passes the limit of {limits.SHADER_BYTES:,} bytes")
    if "#include" in text:
        text, included = shaders.with_includes(text.encode(errors="replace"), path)
        project.document.files += included
    return Code(Path(name).stem, text)


def _from_godot_3(code: Code) -> Code:
    for old, new in RENAMED.items():
        if old not in _SCREENS and not code.has(rf"(?:mat4|vec3|float)\s+{old}"):
            code = code.replaced(rf"\b{old}\b", new)
    for name, hint in _SCREENS.items():
        if code.has(name) and not code.has(rf"sampler2D\s+{name}"):
            code = code.declaring(f"uniform sampler2D {name} : {hint}, filter_linear_mipmap;")
    return code


def _with_old_colors(code: Code) -> Code:
    """In Godot 3, a canvas fragment's COLOR did not hold the texture."""
    found = code.function("fragment")
    if code.has("MODULATE"):
        code = code.declaring("const vec4 MODULATE = vec4(1.0);")
    if not (found and re.search(r"\bCOLOR\b", code.bare[found[1] :])):
        return code
    code = code.declaring("varying vec4 vertex_color;").around(
        "vertex", last="vertex_color = COLOR;"
    )
    return code.around("fragment", "COLOR = vertex_color;")


def _inert_built_ins(code: Code) -> Iterator[tuple[str, str, str]]:
    for function in ("vertex", "fragment"):
        _, start, end = code.function(function) or (0, 0, 0)
        words = {*re.findall(r"\w+", code.bare[start:end])}
        for type, names in _INERT.items():
            own = (name for name in names.split() if not code.has(rf"{type}\s+{name}"))
            yield from ((function, type, name) for name in own if name in words)


def _without_what_is_lacking(code: Code, subject: Subject) -> Code:
    known = frozenset[str]().union(*MODES[code.shader_type])
    lacking = [mode for mode in code.modes if mode not in known]
    if lacking:
        code = code.with_modes([mode for mode in code.modes if mode in known])
    if code.has("stencil_mode"):
        code, lacking = (
            code.replaced(r"\bstencil_mode\b[^;]{0,200};", ""),
            [*lacking, "stencil_mode"],
        )
    if found := code.function("light"):
        if code.bare[found[1] : found[2]].strip():
            subject.approximate("its shader's light() is replaced by the standard lighting")
        code = code.spliced(found[0], found[2] + 1, "")
    for function, type, name in [*_inert_built_ins(code)]:
        code, lacking = code.around(function, f"{type} {name} = {type}(0);"), [*lacking, name]
    if lacking:
        subject.approximate(f"its shader runs without {', '.join(dict.fromkeys(lacking))}")
    return code


def code_of(shader: Resource, subject: Subject) -> Code:
    """Raises InputError."""
    code = _from_godot_3(_read(shader, subject))
    if shader.version < 4 and code.shader_type == "canvas_item":
        code = _with_old_colors(code)
    return _without_what_is_lacking(code, subject) if code.shader_type in MODES else code
