"""The fluid solver, against closed forms."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fxreel
from fxreel.sim.fluids.solver import Solver
from fxreel.sim.grids.grid import Grid, Region
from fxreel.sim.scene.meshes import Scene
from fxreel.sim.simulation import Simulation
from helpers import close, emitter, norm, run, write

BALL = {"type": "sphere", "radius": 0.3, "position": [0, -0.6, 0]}
PLUME = {"size": 2, "resolution": 24, "sources": [{"shape": BALL, "smoke": 4, "heat": 1}]}
STILL = {"size": 2, "resolution": 16, "buoyancy": 0, "cooling": 0, "vorticity": 0}
EVERYWHERE = {"type": "box", "size": 9}
NO_SOLIDS = np.zeros(0, int), np.zeros((3, 0))


def fluid(time, effect=None, **keys):
    return fxreel.simulate({"fluids": {"a": PLUME | keys}} | (effect or {}), time).fluids["a"]


def centres(shape, size=2):
    return (np.indices(shape) + 0.5) * size / max(shape) - np.reshape(
        shape, (3, 1, 1, 1)
    ) * size / max(shape) / 2


def centroid(values):
    return (centres(values.shape) * values).sum(axis=(1, 2, 3)) / values.sum()


def bare(**keys):
    """A solver, an empty grid of its whole box, and the cells' centres as [xyz, z, y, x]."""
    effect = fxreel.load({"fluids": {"a": PLUME | STILL | keys}})
    solver = Solver(effect, "a", Scene(effect))
    grid = Grid.empty(solver.domain, Region((0, 0, 0), solver.domain.size), (0.0, 0.0, 0.0))
    return solver, grid, centres(solver.domain.size).transpose(0, 3, 2, 1)


def project(solver, grid):
    solver.project(grid, np.zeros((8, *grid.cells.shape[:3]), np.float32), *NO_SOLIDS)


def divergence(grid):
    return sum(np.gradient(grid.values[..., axis], axis=2 - axis) for axis in range(3))[
        1:-1, 1:-1, 1:-1
    ]


@pytest.mark.parametrize("closed", [[], ["bottom"], ["all"]])
@pytest.mark.parametrize("size", [2, [2, 1.3, 1.7]])
def test_projection_removes_divergence(closed, size):
    solver, grid, at = bare(resolution=48, closed=closed, size=size)
    bump = np.exp(-(at * at).sum(axis=0) * 12)
    grid.values[..., :3] = np.moveaxis((at + np.reshape([0, 0.3, 0], (3, 1, 1, 1))) * bump, 0, -1)
    before = np.linalg.norm(divergence(grid))
    project(solver, grid)
    assert np.linalg.norm(divergence(grid)) < 0.05 * before


def test_a_blob_carried_round_a_rigid_rotation_keeps_its_mass_and_most_of_its_peak():
    solver, grid, (x, y, z) = bare(resolution=64, size=[2, 2, 0.75], step_rate=90)
    blob = np.exp(-((x - 0.45) ** 2 + y**2 + z**2) / 0.16**2)
    grid.values[..., 4] = blob
    for _ in range(90):
        grid.values[..., :3] = np.stack([-y, x, 0 * z], axis=-1) * 2 * np.pi
        grid = solver.advected(grid.with_ghosts(), np.empty_like(grid.cells), 0, 0)
    smoke = grid.values[..., 4]
    close(smoke.sum(), blob.sum(), rtol=0.03)
    assert 0.75 < smoke.max() <= 1
    close(centroid(smoke.T), [0.45, 0, 0], 0.02)


def test_a_taylor_green_vortex_keeps_its_shape():
    solver, grid, (x, y, z) = bare(resolution=48, size=[2, 2, 0.25], closed=["all"], step_rate=60)
    x, y = np.pi * x, np.pi * y
    exact = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y), 0 * z], axis=-1)
    grid.values[..., :3] = exact
    for _ in range(60):
        grid = solver.advected(grid.with_ghosts(), np.empty_like(grid.cells), 0, 0)
        project(solver, grid.with_ghosts())
    found = grid.values[..., :3]
    kept = (found * exact).sum() / (exact * exact).sum()
    assert 0.93 < kept <= 1 and np.linalg.norm(found - kept * exact) < 0.05 * np.linalg.norm(exact)


def test_smoke_and_heat_decay_and_fuel_burns_as_their_rates_say():
    once = {"shape": EVERYWHERE, "stop": 0.01, "smoke": 3, "heat": 2}
    faded = fluid(1 + 1 / 30, **STILL | {"sources": [once], "cooling": 2, "dissipation": 0.5})
    close(faded.smoke, 3 * np.exp(-0.5), rtol=1e-4)
    close(faded.heat, 2 * np.exp(-2), rtol=1e-4)
    burning = STILL | {"combustion": {"rate": 1, "heat": 0.5, "smoke": 4, "expansion": 0}}
    lit, cold = (
        fluid(1 + 1 / 30, **burning, sources=[once | {"fuel": 1, "heat": heat}]) for heat in (2, 0)
    )
    burned = 1 - np.exp(-1)
    close(
        np.stack([lit.fuel, lit.heat, lit.smoke], -1),
        [1 - burned, 2 + burned / 2, 3 + 4 * burned],
        1e-4,
    )
    close(cold.fuel, 1)


def test_burning_gas_expands_by_its_share():
    puff = {
        "shape": {"type": "sphere", "radius": 0.3},
        "stop": 0.01,
        "fuel": 1,
        "heat": 1,
        "smoke": 1,
    }
    keys = STILL | {"resolution": 48, "sources": [puff]}
    before, after = (
        fluid(1.5, **keys, combustion={"smoke": 0, "expansion": share}).smoke.sum()
        for share in (0, 1)
    )
    close(after / before, 2, rtol=0.15)


def test_a_hot_ball_starts_up_at_two_thirds_of_its_buoyancy():
    hot = {"shape": {"type": "sphere", "radius": 0.2}, "heat": 1}
    start = fluid(1 / 30, **STILL | {"resolution": 48, "buoyancy": 3, "sources": [hot]})
    close(start.velocity[23:25, 23:25, 23:25].mean(axis=(0, 1, 2)), [0, 2 / 30, 0], 0.006)


@pytest.mark.parametrize(
    ("collider", "inside"),
    [
        ({"type": "sphere", "radius": 0.3}, lambda x, y, z: x * x + y * y + z * z < 0.09),
        ({"type": "box", "size": [9, 0.01, 9]}, lambda x, y, z: y > 0),
        ({"type": "plane", "normal": [1, -1, 0]}, lambda x, y, z: x < y),
    ],
)
def test_nothing_enters_a_collider(collider, inside):
    blocked, free = fluid(2, colliders=[collider]).smoke, fluid(2).smoke
    within = inside(*centres(free.shape))
    assert free[within].max() > 1 and blocked.max() > 1 and not blocked[within].any()


def test_a_piston_pushes_the_smoke_along_a_tube():
    plug = {"shape": {"type": "box", "size": [0.4, 9, 9]}, "stop": 0.01, "smoke": 1}
    tube = STILL | {
        "resolution": 32,
        "sources": [plug],
        "closed": ["bottom", "top", "back", "front"],
    }
    piston = {"type": "box", "size": [0.2, 9, 9], "position": [[0, [-0.4, 0, 0]], [1, [0.1, 0, 0]]]}
    close(centroid(fluid(1, **tube, colliders=[piston]).smoke), [0.5, 0, 0], 0.05)


def test_wind_carries_smoke_and_embers_and_frames_between_steps_lie_between():
    puff = {
        "shape": {"type": "sphere", "radius": 0.25, "position": [-0.6, 0, 0]},
        "stop": 0.01,
        "smoke": 1,
    }
    keys = STILL | {
        "resolution": 32,
        "step_rate": 5,
        "sources": [puff],
        "forces": [{"type": "wind", "velocity": [1, 0, 0]}],
    }
    for time in (0.6, 0.65, 0.7):
        smoke = fluid(time, **keys).smoke
        close(centroid(smoke), [time - 0.8, 0, 0], 0.01)
        assert smoke.max() > 0.95  # a cross-fade would be wider
    ember = emitter(forces=[{"type": "fluid", "name": "a", "strength": 2}])
    state = fxreel.simulate({"fluids": {"a": PLUME | keys}, "emitters": {"e": ember}}, 1)
    close(state.emitters["e"].velocity, [1 - np.exp(-2), 0, 0], 0.01)


def test_a_particle_draws_an_unbroken_arm_and_text_is_a_source():
    debris = emitter(size=0.2, position=[-0.8, 0, 0], velocity=[12, 0, 0], lifetime=0.14)
    arm = fluid(
        0.3,
        {"emitters": {"e": debris}},
        **STILL | {"resolution": 32, "sources": [{"emitter": "e", "smoke": 2}]},
    ).smoke
    assert arm[5:27, 15:17, 15:17].min() > 1.5 and not arm[:, :12].any()
    letter = {"shape": {"type": "text", "text": "O", "height": 1.5}, "smoke": 2}
    ring = fluid(0.1, **STILL | {"resolution": 32, "sources": [letter]}).smoke
    assert not ring[15:17, 13:19].any() and min(ring[:12, 16].max(), ring[20:, 16].max()) > 1.5


def test_a_steady_fire_stays_slow_where_it_leaves_the_box():
    fire = {"buoyancy": 7, "vorticity": 5, "cooling": 3, "resolution": 48, "closed": ["bottom"]}
    # Free rise through the whole box would reach sqrt(2 * 7 * 2), which is 5.3.
    assert norm(fluid(8, **fire).velocity).max() < 8


def test_a_coarser_grid_has_the_same_overall_motion():
    fine, draft = (
        fxreel.simulate(
            fxreel.load({"fluids": {"a": PLUME | {"resolution": 64}}}, quality=quality), 1.2
        )
        .fluids["a"]
        .smoke
        for quality in (None, "draft")
    )
    assert draft.shape == (32, 32, 32)
    close(centroid(draft), centroid(fine), 0.06)


def test_only_the_busy_part_of_a_box_is_held():
    effect = fxreel.load({"fluids": {"a": PLUME | {"size": 16, "resolution": 256}}})
    assert max(Simulation(effect).states_at(0.3)["fluids", "a"].grid.region.size) <= 40


def test_the_state_depends_on_nothing_but_the_effect_and_the_time(monkeypatch):
    keys = {"resolution": 48, "forces": [{"type": "turbulence"}]}
    expected, simulation = (
        fluid(0.91, **keys).hash,
        Simulation(fxreel.load({"fluids": {"a": PLUME | keys}})),
    )
    for time in (0.3, 0.933, 0.913, 0.91):
        state = simulation.states_at(time)["fluids", "a"]
    monkeypatch.setenv("FXREEL_THREADS", "5")
    assert state.hash == expected == fluid(0.91, {"output": {"fps": 7}}, **keys).hash
    assert fluid(0.91, {"seed": 2}, **keys).hash != expected


def test_a_loop_has_no_seam_and_keeps_its_contrast():
    keys = {"forces": [{"type": "turbulence", "strength": 3}], "dissipation": 0.5}
    simulation = Simulation(
        fxreel.load({"fluids": {"a": PLUME | keys}, "loop": True, "duration": 1})
    )
    smoke = [simulation.states_at(n / 30)["fluids", "a"].arrays()["smoke"] for n in range(30)]
    changes = [np.linalg.norm(smoke[n] - smoke[n - 1]) for n in range(30)]
    assert min(changes) > 0 and changes[0] < 1.2 * max(changes[1], changes[-1])
    contrast = [each.std() for each in smoke]
    assert min(contrast) > 0.85 * max(contrast)


@pytest.mark.parametrize(
    "change",
    [
        {"vorticity": 4},
        {"closed": ["bottom"]},
        {"step_rate": 20},
        {"position": [0.03, 0, 0]},
        *({"forces": [{"type": kind}]} for kind in ("gravity", "drag", "turbulence", "vortex")),
        *(
            {"sources": [PLUME["sources"][0] | each]}
            for each in (
                {"noise": {}},
                {"speed": 1},
                {"velocity": [1, 0, 0]},
                {"strength": 0.5},
                {"start": 0.2},
                {"rotation": [0, 0, 30]},
                {"scale": 1.2},
            )
        ),
    ],
    ids=str,
)
def test_each_setting_moves_the_smoke(change, plain_smoke):
    assert abs(fluid(1.5, **change).smoke - plain_smoke).max() > 0.2


@pytest.fixture(scope="module")
def plain_smoke():
    return fluid(1.5).smoke


AMOUNTS = st.sampled_from([0, 1e-9, 1, 1e3, 1e9])


@given(
    st.lists(AMOUNTS, min_size=11, max_size=11),
    st.sampled_from([1e-6, 2, 1e6]),
    st.sampled_from([[], ["all"]]),
)
@pytest.mark.filterwarnings("ignore::fxreel.FxreelWarning")
def test_no_setting_gives_a_nan(amounts, size, closed):
    a = iter(amounts)
    source = {key: next(a) for key in ("smoke", "fuel", "speed")} | {
        "heat": next(a) or 1,
        "shape": {"type": "sphere", "radius": size / 4},
    }
    keys = {key: next(a) for key in ("buoyancy", "vorticity", "cooling")} | {
        "size": size,
        "closed": closed,
        "resolution": 12,
    }
    keys |= {
        "combustion": {key: next(a) for key in ("heat", "expansion", "smoke")},
        "sources": [source],
    }
    keys |= {"forces": [{"type": "turbulence", "strength": next(a)}]}
    state = fluid(0.31, **keys)
    assert all(
        np.isfinite(each).all() for each in (state.smoke, state.heat, state.fuel, state.velocity)
    )
    [frame] = fxreel.frames(
        {"fluids": {"a": keys}, "output": {"size": [16, 16]}}, frames=range(5, 6)
    )
    assert frame.shape == (16, 16, 3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"resolution": 1000}, r"resolution: makes 1000 x 1000 x 1000 cells.* 150.0 GB"),
        ({"sources": [{"smoke": 1}]}, "give a shape or an emitter"),
        ({"sources": [{"shape": BALL}]}, "gives nothing"),
        ({"sources": [{"emitter": "none", "smoke": 1}]}, 'there is no emitter "none"'),
        ({"colliders": [{"type": "plane", "bounce": 1}]}, "bounce: is for particles"),
    ],
)
def test_what_is_refused(keys, message):
    with pytest.raises(fxreel.InputError, match=message):
        fluid(0, **keys)


def test_auto_ends_when_the_smoke_has_gone():
    puff = PLUME | {"sources": [PLUME["sources"][0] | {"stop": 0.1}], "cooling": 9}
    effect = fxreel.load(
        {"fluids": {"a": puff | {"dissipation": 5}}, "duration": "auto", "camera": "auto"}
    )
    close(effect.duration, 0.1 + np.log(4 / 0.005) / 5, 0.15)
    with pytest.raises(fxreel.InputError, match="never clears"):
        fxreel.load({"fluids": {"a": puff}, "duration": "auto"})


def test_simulate_writes_the_fields():
    write(
        "a.yaml",
        "fluids: {a: {size: [2, 4, 1], resolution: 16, "
        "sources: [{shape: {type: sphere}, heat: 1}]}}",
    )
    done = run("simulate", "a.yaml", "--time", 0.2, "-o", "a.npz", "--json")
    assert json.loads(done.stdout)["fluids"]["a"]["cells"] == [8, 16, 4]
    with np.load("a.npz") as arrays:
        assert arrays["a.velocity"].shape == (8, 16, 4, 3) and arrays["a.heat"].max() == 1


def test_keyed_losses_take_the_integral_of_their_rate():
    source = {"shape": EVERYWHERE, "smoke": 1, "heat": 1, "stop": 0.1}
    keys = {"dissipation": [[0.5, 0], [1, 4]], "cooling": [[0.5, 0], [1, 2]], "sources": [source]}
    state = fluid(1, **STILL | keys)
    close([state.smoke[8, 8, 8], state.heat[8, 8, 8]], np.exp([-1, -0.5]), 1e-4)
