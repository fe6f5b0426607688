"""Fast path for the commonest collision, many particles against one plane: a numba kernel.

It mirrors the general sweep in collision.py operation for operation, so it is bit-identical, and
several times as fast.
"""

import math

from fxreel.core.exact import Floats

GLANCING = 0.05  # an impact needs this fraction of the speed to go into the surface...
SLIDING = 0.3  # ...or this fraction, if the particle began the step on the surface


def sweep_plane(
    start: tuple[Floats, Floats, Floats],
    end: tuple[Floats, Floats, Floats],
    last_velocity: tuple[Floats, Floats, Floats],
    velocity: tuple[Floats, Floats, Floats],
    plane: tuple[float, float, float, float],
    response: tuple[float, float, float],
    scaled_dt: float,
    toi: Floats,
    hit_point: Floats,
) -> None:
    """Resolve collisions in place. For each impact, write its time of impact and its hit point."""
    (x0, y0, z0), (x1, y1, z1), (ux, uy, uz), (vx, vy, vz) = start, end, last_velocity, velocity
    nx, ny, nz, level = plane
    restitution, friction, kills = response
    for i in range(len(x0)):
        height = x0[i] * nx + y0[i] * ny + z0[i] * nz
        if min(height, x1[i] * nx + y1[i] * ny + z1[i] * nz) >= level:
            continue
        mx, my, mz = x1[i] - x0[i], y1[i] - y0[i], z1[i] - z0[i]
        depth = max(level - height, 0.0)
        x, y, z = x0[i] + nx * depth, y0[i] + ny * depth, z0[i] + nz * depth
        x0[i], y0[i], z0[i] = x, y, z

        closing = -(mx * nx + my * ny + mz * nz)
        t = max(x * nx + y * ny + z * nz - level, 0.0) / max(closing, 1e-12)
        if closing > 1e-12 and t <= 1:
            x, y, z = x + mx * t, y + my * t, z + mz * t
            kx, ky, kz = vx[i] - ux[i], vy[i] - uy[i], vz[i] - uz[i]
            gain, delta_v = (
                max(-(kx * nx + ky * ny + kz * nz), 0.0),
                math.sqrt(kx * kx + ky * ky + kz * kz),
            )
            approach = max(-(vx[i] * nx + vy[i] * ny + vz[i] * nz), 0.0)
            speed = math.sqrt(vx[i] * vx[i] + vy[i] * vy[i] + vz[i] * vz[i])
            lag = min(gain, approach) * (t - 0.5)
            exit_speed = restitution * (approach + lag)
            exit_speed = exit_speed + lag if exit_speed > gain else 0.0
            sx, sy, sz = vx[i] + nx * approach, vy[i] + ny * approach, vz[i] + nz * approach
            if friction:
                sliding = math.sqrt(sx * sx + sy * sy + sz * sz) + 1e-100
                retained = max(1 - friction * (approach + exit_speed) / sliding, 0.0)
                sx, sy, sz = sx * retained, sy * retained, sz * retained
            ux[i] = vx[i] = sx + nx * exit_speed
            uy[i] = vy[i] = sy + ny * exit_speed
            uz[i] = vz[i] = sz + nz * exit_speed
            left = scaled_dt * (1 - t)
            mx, my, mz = vx[i] * left, vy[i] * left, vz[i] * left
            if kills or approach > 1.5 * delta_v + (GLANCING if t > 1e-6 else SLIDING) * speed:
                toi[i], hit_point[0, i], hit_point[1, i], hit_point[2, i] = t, x, y, z

        x, y, z = x + mx, y + my, z + mz
        depth = max(level - (x * nx + y * ny + z * nz), 0.0)
        x1[i], y1[i], z1[i] = x + nx * depth, y + ny * depth, z + nz * depth
