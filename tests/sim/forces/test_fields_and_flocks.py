"""The forces `field` and `flock`, and the pairs that `links` joins."""

import numpy as np
import pytest

import fxreel
from fxreel.sim.neighbours import near_pairs, steering
from helpers import close, norm, particles, picture, sprite

BALL = {"type": "sphere", "radius": 2}


def field(**given):
    return [
        {"type": "field"} | {k: {"expr": v} if isinstance(v, str) else v for k, v in given.items()}
    ]


@pytest.mark.parametrize("count", [50, 9000])
def test_a_field_that_restates_a_force_moves_particles_as_that_does(count):
    attractor = [{"type": "attractor", "strength": 3, "radius": 0.5}]
    law = field(acceleration="-position / pow(dot(position, position) + 0.25, 1.5)", strength=3)
    own, built_in = (particles(0.3, count, shape=BALL, speed=1, forces=f) for f in (law, attractor))
    close(own.position, built_in.position, 1e-12)


def test_a_spring_and_a_whirl_follow_their_closed_forms():
    start = {"position": [1, 0, 0], "effect": {"step_rate": 1000}}
    close(
        particles(2, forces=field(acceleration="-4 * position"), **start).position[0, 0],
        np.cos(4),
        2e-3,
    )
    whirled = particles(
        20, position=[1, 0, 0], forces=field(velocity="vec3(-position.z, 0, position.x)")
    )
    close(whirled.position[0], [np.cos(20), 0, np.sin(20)], 3e-4)
    close(norm(whirled.velocity), 1, 1e-4)


def test_a_field_pushes_a_fluid():
    def mean_x(forces):
        source = {"shape": {"type": "sphere", "radius": 0.3}, "smoke": 5}
        fluid = {"size": 2, "resolution": 16, "sources": [source], "forces": forces}
        smoke = fxreel.simulate({"fluids": {"f": fluid}}, 0.5).fluids["f"].smoke
        return np.average(np.arange(16) - 7.5, weights=smoke.sum(axis=(1, 2)))

    assert abs(mean_x([])) < 0.01 and mean_x(field(acceleration="vec3(8 - position.y, 0, 0)")) > 0.5


def cloud(count, spread=1.0):
    return np.random.default_rng(count).normal(0, spread, (2, 3, count))


@pytest.mark.parametrize("count", [1, 2, 300])
def test_the_urges_are_sums_over_all_neighbours(count):
    position, velocity = cloud(count)
    offset = position[:, None] - position[:, :, None]  # from each row's particle
    distance = np.linalg.norm(offset, axis=0) + np.eye(count) * 9
    weight = np.maximum(1 - distance / 0.7, 0)
    total = np.maximum(weight.sum(axis=1), 1)
    expected = [
        -(offset * weight**2 / distance).sum(axis=2),
        ((velocity[:, None] - velocity[:, :, None]) * weight).sum(axis=2) / total,
        (offset * weight).sum(axis=2) / total,
    ]
    close(steering(position, velocity, 0.7), expected, 1e-12)


def test_each_urge_of_a_flock_does_what_it_says():
    def flown(**urges):
        flock = {
            "type": "flock",
            "radius": 5,
            "separation": 0,
            "alignment": 0,
            "cohesion": 0,
        } | urges
        shape = BALL | {"random_direction": 1}
        birds = particles(1, 200, {"step_rate": 30}, shape=shape, speed=0.5, forces=[flock])
        return birds.position.std(), birds.velocity.std(axis=0).mean()

    width, disorder = flown()
    assert flown(separation=0.2)[0] > 1.5 * width and flown(cohesion=2)[0] < 0.6 * width
    close(flown(alignment=2)[1], disorder * np.exp(-2), 0, 0.25)
    assert flown(cohesion=2, strength=0) == (width, disorder) == flown(cohesion=2, radius=1e-3)


def test_a_flock_is_the_same_whatever_the_threads_and_the_cpu(monkeypatch):
    def flown():
        return particles(0.05, 5000, shape=BALL, speed=1, forces=[{"type": "flock"}]).hash

    first = flown()
    monkeypatch.setenv("FXREEL_THREADS", "1")
    monkeypatch.setenv("FXREEL_CPU", "x86-64")
    assert flown() == first


@pytest.mark.parametrize(("count", "distance", "most"), [(0, 1, 4), (400, 0.5, 3), (1500, 9, 2)])
def test_linked_pairs_are_each_others_nearest(count, distance, most):
    points = np.random.default_rng(1).random((3, count)) * 3
    apart = np.linalg.norm(points[:, None] - points[:, :, None], axis=0) + np.eye(count) * 99
    is_near = (apart.argsort(axis=1).argsort(axis=1) < most) & (apart < distance)
    expected = np.nonzero(np.triu(is_near & is_near.T))
    found = near_pairs(points, distance, most)
    assert sorted(zip(*found, strict=True)) == sorted(zip(*expected, strict=True))


def test_particles_at_one_point_are_no_trouble():
    assert len(near_pairs(np.zeros((3, 3000)), 1, 4)[0]) <= 2 * 3000
    assert np.isfinite(particles(0.05, 3000, forces=[{"type": "flock"}]).position).all()


@pytest.mark.parametrize(("distance", "alpha"), [(39, 0), (50, 0.2), (160, 0.75)])
def test_a_link_fades_with_its_length(distance, alpha):
    ends = {"type": "line", "length": 40, "mode": "spread"}
    links = {"distance": distance, "width": 20, "color": "#ff8000", "alpha": 0.8, "intensity": 1.25}
    pixels = picture(sprite(count=2, shape=ends, material={"visible": False}, links=links))
    close(pixels[32, 32], np.array([255, 128, 0]) * alpha, 2)
    assert not pixels[:21].any() and not pixels[:, :11].any()
