import numpy as np
import pytest

import fxreel
from fxreel.sim.simulation import Simulation
from helpers import close, emitter, particles
from models import arm, bent


@pytest.fixture(autouse=True)
def arm_file(in_empty_folder):
    arm().save("arm.glb")


def posed(time, animation=None, **mesh):
    mesh |= {"file": "arm.glb"} | ({"animation": animation} if animation else {})
    return fxreel.simulate({"meshes": {"a": mesh}}, time).vertices["a"]


@pytest.mark.parametrize(
    ("time", "animation", "degrees", "x"),
    [
        (0.3, None, 0, 0),
        (0.3, {"clip": "bend"}, 27, 0),
        (2.3, {"clip": 0}, 27, 0),
        (2.3, {"clip": "bend", "loop": False}, 90, 0),
        (0.3, {"clip": 1, "speed": 2}, 0, 1.2),
        (0.25, {"clip": "bend", "speed": -1, "loop": False}, 67.5, 0),
        (1.5, {"clip": "bend", "loop": False, "fallback": "slide", "crossfade": 0}, 0, 1),
        (3.5, {"clip": "bend", "loop": False, "fallback": "slide"}, 0, 1),
        (1.1, {"clip": "bend", "loop": False, "fallback": "slide", "crossfade": 0.4}, 67.5, 0.05),
        (0.4, {"timeline": [{"time": 0, "clip": "bend"}, {"time": 0.5, "clip": "slide"}]}, 36, 0),
        (
            0.6,
            {"timeline": [{"time": 0, "clip": 0}, {"time": 0.5, "clip": 1, "crossfade": 0.4}]},
            40.5,
            0.05,
        ),
        (0.5, {"mix": [{"clip": "bend", "weight": 3}, {"clip": "slide"}]}, 33.75, 0.25),
        (0.5, {"mix": [{"clip": 0}, {"clip": 1, "weight": [[0, 0], [1, 2]]}]}, 22.5, 0.5),
    ],
)
def test_poses(time, animation, degrees, x):
    close(posed(time, animation), bent(degrees, x), 1e-5)


def test_a_mesh_is_placed_by_keys_and_its_clip_begins_at_its_start():
    placing = {
        "position": [[0, [0, 0, 0]], [3, [0, 0, 6]]],
        "rotation": [0, 90, 0],
        "scale": [[0, 1], [3, 3]],
    }
    expected = 2 * bent(45)[:, ::-1] * [1, 1, -1] + [0, 0, 3]
    close(posed(1.5, {"clip": "bend", "loop": False}, start=1, **placing), expected, 1e-5)


BENDING = {
    "a": {"file": "arm.glb", "animation": {"clip": "bend"}, "position": [0, 0, 5], "scale": 2}
}


def test_emitters_attach_to_a_mesh_or_a_bone():
    def born(attach, **settings):
        burst = {"bursts": [{"time": 0.504, "count": 1}]}
        settings = {"emit": burst, "position": [0, 1, 0], "attach": attach} | settings
        return particles(0.504, effect={"meshes": BENDING}, **settings)

    close(born({"mesh": "a"}).position, [0, 2, 5])
    elbow, tip = {"mesh": "a", "bone": "elbow"}, bent(90 * 0.504)[2]
    state = born(elbow, velocity=[0, 1, 0])
    close(state.position, 2 * tip + [0, 0, 5], 1e-4)
    close(state.velocity, tip - [0, 1, 0], 1e-4)
    close(np.linalg.norm(born(elbow, inherit_velocity=1).velocity), np.pi, 0.01)
    riding = particles(
        0.5, effect={"meshes": BENDING}, attach=elbow, position=[0, 1, 0], space="local"
    )
    close(riding.position, 2 * bent(45)[2] + [0, 0, 5], 1e-4)


def test_an_animated_model_is_an_emitter_shape():
    own = {"type": "mesh", "mode": "loop", "file": "arm.glb", "animation": {"clip": "bend"}}
    expected = np.array([bent(90 * (n + 1) / 7)[n % 3] for n in range(6)])
    close(particles(0.9, emit={"rate": 7}, shape=own).position, expected, 1e-4)
    shared = {"type": "mesh", "mode": "loop", "mesh": "a"}
    state = particles(0.9, emit={"rate": 7}, shape=shared, effect={"meshes": BENDING})
    close(state.position, 2 * expected + [0, 0, 5], 1e-4)

    burst = {"bursts": [{"time": 0.5, "count": 3000}]}
    state = particles(
        0.5, emit=burst, speed=1, shape=own | {"mode": "random", "emit_from": "surface"}
    )
    close(state.position.mean(axis=0), bent(45).mean(axis=0), 0.03)
    close(state.velocity, [0, 0, 1])


def test_lights_attach_to_bones_and_flicker_within_their_strength():
    spot = {"type": "spot", "position": [0, 1, 0], "direction": [0, 1, 0], "intensity": 2}
    spot |= {
        "attach": {"mesh": "a", "bone": "elbow"},
        "flicker": {"strength": 0.4, "frequency": 20},
    }
    simulation = Simulation(fxreel.load({"meshes": BENDING, "lights": {"l": spot}}))
    [light] = simulation.at(0.5).lights
    close(light.position[:, 0], 2 * bent(45)[2] + [0, 0, 5], 1e-4)
    close(light.direction[:, 0], bent(45)[2] - [0, 1, 0], 1e-4)
    levels = np.array([simulation.at(t).lights[0].strength[0] for t in np.arange(0.5, 3, 0.005)])
    assert 1.2 <= levels.min() < 1.3 and 1.9 < levels.max() <= 2
    # The steepest that a smooth step gets.
    assert abs(np.diff(levels)).max() <= 0.8 * 1.5 * 20 * 0.005


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        (
            {"meshes": {"a": {"file": "arm.glb", "animation": {"clip": "run"}}}},
            'meshes.a.animation.clip: arm.glb has no clip "run"; it has bend, slide',
        ),
        (
            {"meshes": {"a": {"file": "arm.glb", "animation": {"fallback": 2}}}},
            'fallback: arm.glb has no clip "2"',
        ),
        (
            {"meshes": BENDING, "emitters": {"e": emitter(attach={"mesh": "a", "bone": "knee"})}},
            'attach.bone: arm.glb has no bone "knee"; it has root, elbow',
        ),
        (
            {"emitters": {"e": emitter(shape={"type": "mesh", "mesh": "a"})}},
            'shape.mesh: there is no mesh "a"',
        ),
        ({"meshes": {"a": {"shape": "cube", "blend": "opaque", "alpha": 0.5}}}, "set blend: alpha"),
        ({"emitters": {"e": emitter(mesh={"shape": "cube"}, spin=9)}}, "spin: is for sprites"),
        ({"meshes": {"a": {}}}, "give a file or a shape"),
        (
            {"lights": {n: {"type": "directional", "shadow": True} for n in "ab"}},
            "only one light casts shadows",
        ),
        (
            {"emitters": {"e": emitter(10**6, mesh={"shape": "sphere"})}},
            "limit of 50,000,000 triangles",
        ),
    ],
)
def test_bad_scenes(effect, message):
    with pytest.raises(fxreel.EffectError, match=message):
        fxreel.load(effect)
