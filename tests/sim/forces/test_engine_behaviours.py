"""What game engines' particles do, and ours can too."""

import numpy as np
import pytest

import fxreel
from helpers import (
    assert_uniform,
    close,
    emitter,
    extent,
    norm,
    particles,
    picture,
    run,
    sprite,
    write,
)


def test_thrust_acts_along_the_way_and_brakes_to_a_stop():
    def speed(strength):
        return particles(2, velocity=[3, 4, 0], forces=[{"type": "thrust", "strength": strength}])

    close(speed(2.5).velocity, [6, 8, 0]), close(speed(-10).velocity, 0)
    close(norm(speed(-10).position), 1.25, 0.05)


def test_quadratic_drag_and_a_soft_speed_limit():
    drag = {"type": "drag", "strength": 0.5, "quadratic": True}
    close(norm(particles(2, velocity=[4, 0, 0], forces=[drag]).velocity), 4 / (1 + 0.5 * 4 * 2))
    limit = {"type": "speed_limit", "strength": 1, "grip": 2}
    close(norm(particles(1, velocity=[4, 0, 0], forces=[limit]).velocity), 1 + 3 / np.e**2, 1e-4)


def test_drift_does_not_build_up():
    def after(seconds, **drift):
        away = {"type": "point", "position": [2, 0, 0]}
        return particles(seconds, shape=away, forces=[{"type": "drift"} | drift]).position

    close(after(3, velocity=[0, 1, 0], strength=2), [2, 6, 0])
    close(after(1, radial=3), [5, 0, 0]), close(after(1, radial=-3), 0)
    close(after(5, orbital=90, axis=[0, 0, 1]), [0, 2, 0], 1e-6)


def test_turbulence_can_drift_or_turn():
    def velocities(mode, **more):
        force = {"type": "turbulence", "mode": mode, "strength": 3, "size": 20}
        return particles(
            2, 2000, shape={"type": "box", "size": 600}, forces=[force], **more
        ).velocity

    close(np.sqrt((norm(velocities("drift")) ** 2).mean()), 3, rtol=0.15)
    turned = velocities("turn", velocity=[5, 0, 0])
    close(norm(turned), 5, 1e-6), close(turned.mean(axis=0), 0, 1)


def test_scatter_thickness_length_and_height():
    def born(**shape):
        return particles(0, 2000, shape=shape, speed=1)

    assert_uniform(born(type="box", direction=[1, 0, 0], scatter=60).velocity[:, 0], 0.5, 1)
    close(born(type="cone", scatter=60, scatter_scale=[1, 1, 0], angle=0).velocity[:, 2], 0)
    assert_uniform(norm(born(type="sphere", radius=2, radius_thickness=0.5).position) ** 3, 1, 8)
    assert_uniform(norm(born(type="cone", radius=0, length=3).position), 0, 3)
    assert_uniform(born(type="circle", height=4).position[:, 1], -2, 2)
    close(
        born(type="points", file=write("a.csv", "x,y,z,nx,ny,nz\n1,2,3,0,0,5")).velocity, [0, 0, 1]
    )


def test_min_alive_is_kept_up_and_curves_can_be_chosen():
    alive = [particles(t, emit={"min_alive": 7}, lifetime=0.3).alive for t in (0, 0.5, 1.1)]
    assert alive == [7, 7, 7]
    curves = {"choose": [[[0, 0], [1, 4]], [[0, 8], [1, 4]]]}
    sizes = particles(25, 1000, size=1, over_life={"size": curves}).size
    assert set(sizes.round(6)) == {1, 7} and 400 < (sizes > 4).sum() < 600


def test_a_pivot_lies_on_the_particle():
    assert extent(picture(sprite(20, material={"pivot": [0, -0.5]}))) == (22, 12, 42, 32)
    assert extent(picture(sprite(20, material={"pivot": [0, -0.5]}, angle=90))) == (12, 22, 32, 42)


def test_mesh_particles_point_forward_and_tumble_about_an_axis():
    def box(time=0.0, velocity=(0, 0, 0), **more):
        bar = {"shape": "cube", "scale": [1, 4, 1], "lit": False} | more
        return extent(picture(emitter(size=10, velocity=list(velocity), mesh=bar), time=time))

    lying = 12, 27, 52, 37
    assert box(velocity=(1, 0, 0), forward=[0, 1, 0]) == lying
    assert box(1, tumble=90, tumble_axis=[0, 0, 1]) == lying


@pytest.mark.parametrize(
    "move", ["circle", "side_to_side", {"position": [[0, [0, 0, 0]], [1, [9, 0, 0]]]}]
)
def test_move_draws_a_trail_out(move):
    trail = {"emit": {"per_distance": 10}, "speed": 0, "size": 0.5, "lifetime": 9}
    found = fxreel.simulate({"move": move, "emitters": {"a": trail}}, 1).emitters["a"]
    travelled = {"circle": 2 * np.pi, "side_to_side": 4}.get(str(move), 9)
    close(found.born, 10 * travelled, 1.5), close(found.position[:, 2], 0, 1e-6)


def test_move_is_the_cure_for_an_emitter_that_stands_still():
    name = write("a.yaml", "duration: 0.2\nemitters: {a: {emit: {per_distance: 50}}}")
    assert "--move circle" in run("render", name, "-o", "null").stderr
    assert run("render", name, "-o", "null", "--move", "circle", "--size", "32x18").returncode == 0
