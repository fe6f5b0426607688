"""Resolves `duration: auto` and `camera: auto`, each of which takes a simulation.

It is a step of its own after loading, so that `check` and `batch` can leave it out or put it off.
"""

import math

from fxreel.effects.analysis import output_timing, workload
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.placed import Timed
from fxreel.effects.validation.problems import SchemaError
from fxreel.errors import EffectError


def with_duration(effect: Effect) -> Effect:
    if effect.is_open_ended:
        from fxreel.sim.simulation import Simulation

        timed: list[Timed] = [
            *effect.beams.values(),
            *effect.meshes.values(),
            *effect.sprites.values(),
        ]
        end = Simulation(effect).last_death(workload.last_birth(effect))
        end = max([end, 0.0, *(each.end or 0.0 for each in timed)])
        whole = effect.frame_time(max(math.ceil(end * effect.output.fps - 1e-6), 1))
        try:
            effect = output_timing.with_frame_count(effect.ending_at(whole))
            workload.check_clip(effect)
        except SchemaError as error:
            key = ".".join(map(str, error.path))
            raise EffectError(f"{effect.origin}: {key}: {error}") from error
    return effect


def resolve_auto(effect: Effect) -> Effect:
    effect = with_duration(effect)
    if effect.camera.auto:
        from fxreel.framing.camera import framed

        effect = framed(effect)
    return effect
