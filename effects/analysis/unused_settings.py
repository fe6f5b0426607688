"""Finds settings that are valid, but do nothing where they stand."""

from collections.abc import Iterator

from fxreel.effects.assets.textures import Texture
from fxreel.effects.files.document import Approximated, KeyPath
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.motion.forces import Gather
from fxreel.effects.schema.placed import Anchor
from fxreel.effects.schema.shading import Shaded
from fxreel.effects.values.forms import Track, varies
from fxreel.effects.values.sections import keys_run_over, parts_of

_WITHOUT_A_SUN = "without a directional light that has shadow: true; add one"
_APPROXIMATED = {
    "vertex_lighting": "each pixel is lit by itself",
    "depth_prepass_alpha": "back faces are drawn before front faces, and it casts no shadow",
    "depth_draw_always": "what blends hides nothing, but for sprites with depth_write",
}


def _beside_a_shader(part: Shaded, effect: Effect) -> Iterator[tuple[str, str]]:
    program = part.program
    assert program is not None
    unread = ("texture", "filter") if "u_fxr_texture" not in program.names else ()
    for key in (key for key in (*part.replaced_by_shader, *unread) if key in part.model_fields_set):
        yield key, "does nothing with this shader, which takes textures as uniforms; remove it"
    if not program.written and program.is_spatial:
        yield "shader", "sets none of its outputs; check how `void fragment()` is spelled"
    if "unshaded" in program.modes and "EMISSION" in program.written:
        cure = "add it to ALBEDO"
        yield "shader", f"{program.modes['unshaded']}: unshaded leaves EMISSION out; {cure}"
    for mode in sorted(program.modes.keys() & _APPROXIMATED.keys()):
        if mode == "vertex_lighting" or getattr(part, "blend", None) != "opaque":
            how = f"{program.modes[mode]}: {mode} is approximated: {_APPROXIMATED[mode]}"
            yield "shader", Approximated(how)
    if effect.loop and "u_fxr_time" in program.names:
        cure = "make it repeat with the loop, or use a uniform with looping keys"
        yield "shader", f"reads TIME, which returns to 0 at {effect.duration:g} s; {cure}"


def unused_settings(effect: Effect, may_blur: bool) -> Iterator[tuple[KeyPath, str]]:
    """`may_blur` says that an option decided on blur, so the file is not to blame."""
    emitters, output = effect.emitters.items(), effect.output
    has_solids = effect.has_solids
    is_sampled = output.motion_blur or (
        effect.camera.depth_of_field and (has_solids or effect.fluids)
    )
    if "samples" in output.model_fields_set and not (is_sampled or may_blur):
        yield ("output", "samples"), "does nothing without motion_blur; add that or remove this"
    for where, part in parts_of(effect) if effect.assets or effect.embedded else ():
        if isinstance(part, Texture) and part.animation and where[0] != "background":
            yield where, "is animated, and only its first frame is used; make a flipbook of it"
        if isinstance(part, Shaded) and part.program is not None:
            yield from (((*where, key), text) for key, text in _beside_a_shader(part, effect))
    is_hidden = not all(emitter.material.visible for _, emitter in emitters)
    anchors = {p.emitter for _, p in parts_of(effect) if isinstance(p, Anchor)} if is_hidden else ()
    used = {emitter.emit.parent for _, emitter in emitters}
    used |= {source.emitter for fluid in effect.fluids.values() for source in fluid.sources}
    has_shadow = any(getattr(light, "shadow", None) for light in effect.lights.values())
    for name in (
        n for n, mesh in effect.meshes.items() if mesh.blend == "shadow" and not has_shadow
    ):
        yield ("meshes", name, "blend"), f"catches nothing {_WITHOUT_A_SUN}"
    for name, beam in effect.beams.items():
        if beam.soft and not has_solids:
            yield ("beams", name, "soft"), "does nothing without meshes or water; remove it"
    for name, emitter in emitters:
        material, path = emitter.material, ("emitters", name, "material")
        if material.soft and not has_solids:
            yield (*path, "soft"), "does nothing without meshes or water; remove it"
        if not (
            material.visible
            or emitter.trail
            or emitter.links
            or emitter.light
            or name in used
            or name in anchors
        ):
            yield (
                (*path, "visible"),
                "leaves nothing to show; add a trail, a light or a sub-emitter",
            )
        if material.cast_shadow and not has_shadow:
            yield (*path, "cast_shadow"), f"does nothing {_WITHOUT_A_SUN}"
        if material.sort and material.blend != "additive":
            yield (*path, "sort"), "does nothing: all but additive sprites are sorted; remove it"
        for inner, part in parts_of(emitter, path[:2]):
            if isinstance(part, Gather) and part.stagger and not varies(part):
                yield (*inner, "stagger"), "does nothing unless strength has keys; add some"
            ends_at_one = isinstance(part, Track) and keys_run_over(effect, inner) == "life"
            if ends_at_one and max(part.key_times, default=0) > 1:
                yield inner, "has a key after 1, which is death; give times from 0 to 1"
