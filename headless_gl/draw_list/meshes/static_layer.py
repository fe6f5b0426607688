"""A static layer under a still camera and lights is drawn once, and each frame starts from it."""

from msgspec.structs import replace

from fxreel.effects.values.forms import varies
from fxreel.headless_gl.draw_list.batch import Batch, DrawList, RenderSetup
from fxreel.headless_gl.draw_list.meshes.batches import Solids
from fxreel.headless_gl.draw_list.post.background import Background, Clear, is_animated


class StaticLayer(Batch, frozen=True, eq=False, kw_only=True):
    """Its `offscreen` list does all the work."""

    pass_name = "static_layer"
    source = None


def has_static_layer(setup: RenderSetup) -> bool:
    """Tell whether nothing changes how still meshes look."""
    effect, camera = setup.effect, setup.effect.camera
    lights_change = any(
        each.light for section in (effect.emitters, effect.beams) for each in section.values()
    ) or any(
        light.flicker
        or varies(light)
        or getattr(light, "orbit", None)
        or getattr(light, "attach", None)
        or not effect.is_fixed(name)
        for name, light in effect.lights.items()
    )
    view_changes = (
        camera.moves or camera.depth_of_field or (is_animated(setup) and not setup.footage)
    )
    has_smoke = effect.fluids or any(e.material.cast_shadow for e in effect.emitters.values())
    return bool(effect.meshes) and not (lights_change or view_changes or effect.water or has_smoke)


def with_static_layer(draw_list: DrawList) -> DrawList:
    kept: list[Batch] = [b for b in draw_list.batches if isinstance(b, Background | Clear | Solids)]
    [solids] = (batch for batch in kept if isinstance(batch, Solids))
    static_layer = StaticLayer(
        content_key=tuple(solids.meshes),
        offscreen=("static_layer", replace(draw_list, batches=kept)),
    )
    rest = [batch for batch in draw_list.batches if batch not in kept]
    return replace(draw_list, batches=[static_layer, Clear(start="static_layer"), *rest])
