"""Chooses the frames of an effect that are worth storing."""

from collections import defaultdict
from collections.abc import Iterator

from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.placed import Timed
from fxreel.media.writing.previews import spread
from fxreel.sim.simulation import Simulation

DEFAULT_FRAME_COUNT = 5


def _present(simulation: Simulation, number: int) -> Iterator[tuple[str, str]]:
    effect = simulation.effect
    time = effect.effect_time(effect.frame_time(number))
    emitters = simulation.at(time, no_copy=True).emitters
    yield from (("emitters", name) for name, each in emitters.items() if each.alive)
    for section in ("beams", "meshes", "sprites"):
        timed: dict[str, Timed] = getattr(effect, section)
        yield from ((section, name) for name, each in timed.items() if each.is_visible_at(time))


def representative_frames(effect: Effect, numbers: range) -> list[int]:
    """Return a few evenly spaced frames, plus one for each short-lived object that they miss."""
    chosen, simulation = spread(numbers, DEFAULT_FRAME_COUNT), Simulation(effect)
    seen = {item for number in chosen for item in _present(simulation, number)}
    if len(seen) == len(effect.emitters) + len(effect.beams) + len(effect.meshes) + len(
        effect.sprites
    ):
        return chosen
    missed = defaultdict(list)
    for number in numbers:
        for item in set(_present(simulation, number)) - seen:
            missed[item].append(number)
    for showing in sorted(missed.values(), key=lambda frames: (len(frames), frames)):
        if set(showing).isdisjoint(chosen):
            chosen.append(showing[len(showing) // 2])
    return sorted(chosen)
