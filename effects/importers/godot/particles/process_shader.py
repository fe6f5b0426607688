"""A `particles` shader, woven into the shader that draws. Its particles stay at their node, and
vertex() plays each one's life again from its birth, so that a frame needs no state."""

import re
from typing import Any

from msgspec.structs import replace

from fxreel.effects.importers.godot.particles.emission import amount
from fxreel.effects.importers.godot.particles.parameters import Particles
from fxreel.effects.importers.godot.resources.materials import Shading
from fxreel.effects.importers.godot.resources.shader_code import Code, code_of
from fxreel.errors import InputError

_PREFIX = "process_"
_MOST_STEPS = 90
# Each built-in of a particle, with its type and its first value.
_STATE = {
    "TRANSFORM": "mat4(1.0)",
    "VELOCITY": "vec3(0.0)",
    "COLOR": "vec4(1.0)",
    "CUSTOM": "vec4(0.0)",
    "ACTIVE": "bool(true)",
    "MASS": "float(1.0)",
    "TIME": "float(TIME - process_age)",
    "DELTA": "float(process_age / process_steps)",
    "LIFETIME": "float({lifetime})",
    "NUMBER": "uint(INSTANCE_ID)",
    "INDEX": "{index}(INSTANCE_ID % {amount})",
    "RANDOM_SEED": "uint(1)",
    "EMISSION_TRANSFORM": "mat4({emission})",
    "AMOUNT_RATIO": "float(1.0)",
    **{
        f"RESTART{part}": "bool(true)"
        for part in ("", "_POSITION", "_ROT_SCALE", "_VELOCITY", "_COLOR", "_CUSTOM")
    },
    **{f"USERDATA{n}": "vec4(0.0)" for n in range(1, 7)},
    **dict.fromkeys(("EMITTER_VELOCITY", "ATTRACTOR_FORCE", "COLLISION_NORMAL"), "vec3(0.0)"),
    **dict.fromkeys(("INTERPOLATE_TO_END", "COLLISION_DEPTH"), "float(0.0)"),
    "COLLIDED": "bool(false)",
}
_ALWAYS = "TRANSFORM", "VELOCITY", "COLOR", "CUSTOM", "ACTIVE", "DELTA", "TIME", "RESTART"
_STAGES = "start", "process", "vertex"  # the last is Godot 3's, for both


def _type(value: str) -> str:
    return value.partition("(")[0]


def _global_names(code: Code) -> set[str]:
    outside, count = code.bare, 1
    while count:
        outside, count = re.subn(r"\{[^{}]*\}|\([^()]*\)", ";", outside)
    return {*re.findall(r"\b\w+\s+([A-Za-z_]\w*)\s*(?:\[\s*\w*\s*\]\s*)?[;:=]", outside)}


def _functions(code: Code, state: list[str], types: dict[str, str]) -> str:
    """Return its declarations with a prefix on every name, and its stages as plain functions."""
    code = code.replaced(r"\bshader_type\s+\w+\s*;", "").with_modes([])
    parameters = ", ".join(f"inout {types[name]} {_PREFIX}{name}" for name in state)
    names = _global_names(code) - {"group_uniforms"}
    for stage in _STAGES:
        if found := code.function(stage):
            body = Code("", code.text[found[1] : found[2]]).replaced(
                rf"\b({'|'.join(state)})\b", rf"{_PREFIX}\1"
            )
            code = code.spliced(found[0], found[2], f"void {stage}({parameters}) {{{body.text}")
    return code.replaced(
        rf"(?<!\.)\b({'|'.join(names)})\b|\b({'|'.join(n for n in names if n[4:]) or '(?!)'})\b",
        rf"{_PREFIX}\1\2",
    ).text


def _replay(code: Code, particles: Particles, state: list[str], firsts: dict[str, str]) -> str:
    arguments = ", ".join(_PREFIX + name for name in state)
    start, step = (
        "".join(f"{_PREFIX}{stage}({arguments});" for stage in stages if code.function(stage))
        for stages in (("start",), _STAGES[1:])
    )
    rate, is_still = particles.node.number("fixed_fps", 30) or 60, "disable_velocity" in code.modes
    moved = "" if is_still else "process_TRANSFORM[3].xyz += process_VELOCITY * process_DELTA;"
    return f"""
    float process_age = INSTANCE_CUSTOM.y * {particles.lifetime * particles.pace:.6f};
    float process_steps = clamp(ceil(process_age * {rate:.1f}), 1.0, {_MOST_STEPS}.0);
    {" ".join(f"{_type(firsts[name])} {_PREFIX}{name} = {firsts[name]};" for name in state)}
    {start}
    for (int process_step = 0; process_step < {_MOST_STEPS}; process_step++) {{
        if (float(process_step) >= process_steps || !process_ACTIVE) break;
        process_TIME += process_DELTA;
        {step} {moved}
        process_RESTART = false;
    }}
    process_TRANSFORM[3].w = 1.0;
    COLOR *= process_COLOR;"""


def _woven(shading: Shading, code: Code, particles: Particles) -> Code:
    is_carried = particles.is_local or particles.node.is_2d
    facts = {"lifetime": f"{particles.lifetime * particles.pace:.6f}", "amount": amount(particles)}
    facts |= {
        "emission": "1.0" if is_carried else "MODEL_MATRIX",
        "index": "int" if code.function("vertex") else "uint",
    }
    firsts = {name: first.format(**facts) for name, first in _STATE.items()}
    state = [name for name in _STATE if name in _ALWAYS or code.has(name)]
    first, drawing = _replay(code, particles, state, firsts), shading.code.around("vertex")
    head, start, end = drawing.function("vertex") or (0, 0, 0)
    body = Code("", drawing.text[start:end]).replaced(r"\bINSTANCE_CUSTOM\b", "process_CUSTOM")
    last = "if (!process_ACTIVE) VERTEX *= 0.0;"
    if particles.node.is_2d:
        last += " VERTEX = (process_TRANSFORM * vec4(VERTEX, 0.0, 1.0)).xy;"
    else:
        body = body.replaced(r"\bMODEL_MATRIX\b", "process_model")
        first += f"""
    mat4 process_model = {"MODEL_MATRIX * " * is_carried}process_TRANSFORM;
    MODELVIEW_MATRIX = VIEW_MATRIX * process_model;
    MODELVIEW_NORMAL_MATRIX = mat3(MODELVIEW_MATRIX);"""
    functions = _functions(code, state, {name: _type(firsts[name]) for name in state})
    vertex = f"{functions}\nvoid vertex() {{{first}\n{body.text}\n    {last}\n"
    return replace(drawing, text=drawing.text[:head] + vertex + drawing.text[end:])


def woven(shading: Shading, particles: Particles) -> Shading:
    """Return a drawing shader that also moves the particles, if a shader is to do that."""
    if (material := particles.process_shader) is None:
        return shading
    try:
        if (shader := material.resource("shader")) is None or shader.type == "Missing":
            raise InputError("it is missing")
        if (code := code_of(shader, particles)).shader_type != "particles":
            raise InputError(f"{code.name} is no particles shader")
        materials = {**shading.materials, _PREFIX: material}
        result = replace(shading, code=_woven(shading, code, particles), materials=materials)
        result.compiled(particles)
    except InputError as error:
        particles.drop(f"its process shader is not run ({error}), so its particles stand still")
        return shading
    particles.approximate("its process shader runs anew for each frame, and only as it is drawn")
    return result


def at_rest(particles: Particles) -> dict[str, Any]:
    """Return the emitter's keys in place of those for its birth and its forces."""
    path = particles.path
    return {"position": path.position.written(), "rotation": path.rotation.written(), "speed": 0}
