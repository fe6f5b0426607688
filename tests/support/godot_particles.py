"""One particle of Godot 4.4's process material, stepped by that engine's rules in its own axes.

A material is a mapping of numbers, vectors and curves. A curve is its values at birth and at death.
"""

import numpy as np

STEPS = 600


def rotation(axis, degrees):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cosine, -sine, sine, cosine
    return matrix


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def played(material, basis, origin, lifetime, seconds, is_local, is_flat):
    """Return its position and velocity in the world, its scale and its angle."""

    def curve(name, life, default=1.0):
        first, last = np.array(material.get(f"{name}_curve", (default, default)))
        return first + (last - first) * life

    def value(name, life):
        return material.get(name, 0.0) * curve(name, life)

    plane = np.array([1, 1, not is_flat])
    turned, centre = (np.eye(3), np.zeros(3)) if is_local else (basis, origin)
    gravity, pivot = material["gravity"], turned @ material["velocity_pivot"] + centre
    position = (turned @ material["emission_shape_offset"] + centre) * plane
    velocity = turned @ unit(material["direction"] * plane) * material["initial_velocity"]
    delta = seconds / STEPS
    for step in range(STEPS):
        life, away = (step + 0.5) * delta / lifetime, position - centre
        carried = unit(position - pivot) * value("radial_velocity", life)
        carried += material["directional_velocity"] * curve("directional_velocity", life, [0, 0, 0])
        turns = 2 * np.pi * material["orbit_velocity"]
        if is_flat:
            carried += (
                turns * np.ravel(curve("orbit_velocity", life))[-1] * np.cross(away, [0, 0, 1])
            )
            sideways = unit(np.cross([0, 0, 1], away))
        else:
            axis = turned @ (turns * curve("orbit_velocity", life, 0.0) * np.ones(3))
            carried += np.cross(axis, position - pivot)
            sideways = unit(np.cross(away, gravity))
        force = gravity + unit(velocity) * value("linear_accel", life)
        force += unit(away) * value("radial_accel", life) + sideways * value(
            "tangential_accel", life
        )
        velocity = velocity + force * plane * delta
        speed, damping = np.linalg.norm(velocity), value("damping", life)
        if material["particle_flag_damping_as_friction"]:
            damping *= 0.05 * speed * speed
        velocity = unit(velocity) * max(speed - damping * delta, 0)
        whole = velocity + carried
        whole = unit(whole) * min(np.linalg.norm(whole), curve("velocity_limit", life, 1e9)) * plane
        position = position + whole * delta
    life = seconds / lifetime
    angle = value("angle", life) + seconds * value("angular_velocity", life)
    if is_local:
        position, whole = basis @ position + origin, basis @ whole
    return position, whole, value("scale", life), angle
