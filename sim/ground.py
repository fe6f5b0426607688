"""The commonest collision, many particles on one plane, as a compiled kernel.

It is the twin of the general sweep in collision.py, operation for operation, and gives the same
bits several times as fast.
"""

import math

from fxreel.core.exact import Floats

GLANCING = 0.05  # a hit with less than this share of the speed is no event...
SLIDING = 0.3  # ...and with less than this, if the particle began the step on the surface


def sweep_plane(
    start: tuple[Floats, Floats, Floats],
    end: tuple[Floats, Floats, Floats],
    before: tuple[Floats, Floats, Floats],
    velocity: tuple[Floats, Floats, Floats],
    plane: tuple[float, float, float, float],
    response: tuple[float, float, float],
    pace: float,
    struck_at: Floats,
    place: Floats,
) -> None:
    """Correct the moves in place. For each real impact, set its share of the step and its place."""
    (x0, y0, z0), (x1, y1, z1), (ux, uy, uz), (vx, vy, vz) = start, end, before, velocity
    nx, ny, nz, level = plane
    bounce, friction, deadly = response
    for i in range(len(x0)):
        height = x0[i] * nx + y0[i] * ny + z0[i] * nz
        if min(height, x1[i] * nx + y1[i] * ny + z1[i] * nz) >= level:
            continue
        mx, my, mz = x1[i] - x0[i], y1[i] - y0[i], z1[i] - z0[i]
        depth = max(level - height, 0.0)
        x, y, z = x0[i] + nx * depth, y0[i] + ny * depth, z0[i] + nz * depth
        x0[i], y0[i], z0[i] = x, y, z

        closing = -(mx * nx + my * ny + mz * nz)
        share = max(x * nx + y * ny + z * nz - level, 0.0) / max(closing, 1e-12)
        if closing > 1e-12 and share <= 1:
            x, y, z = x + mx * share, y + my * share, z + mz * share
            kx, ky, kz = vx[i] - ux[i], vy[i] - uy[i], vz[i] - uz[i]
            gain, kick = (
                max(-(kx * nx + ky * ny + kz * nz), 0.0),
                math.sqrt(kx * kx + ky * ky + kz * kz),
            )
            approach = max(-(vx[i] * nx + vy[i] * ny + vz[i] * nz), 0.0)
            speed = math.sqrt(vx[i] * vx[i] + vy[i] * vy[i] + vz[i] * vz[i])
            lag = min(gain, approach) * (share - 0.5)
            leaving = bounce * (approach + lag)
            leaving = leaving + lag if leaving > gain else 0.0
            sx, sy, sz = vx[i] + nx * approach, vy[i] + ny * approach, vz[i] + nz * approach
            if friction:
                sliding = math.sqrt(sx * sx + sy * sy + sz * sz) + 1e-100
                kept = max(1 - friction * (approach + leaving) / sliding, 0.0)
                sx, sy, sz = sx * kept, sy * kept, sz * kept
            ux[i] = vx[i] = sx + nx * leaving
            uy[i] = vy[i] = sy + ny * leaving
            uz[i] = vz[i] = sz + nz * leaving
            left = pace * (1 - share)
            mx, my, mz = vx[i] * left, vy[i] * left, vz[i] * left
            if deadly or approach > 1.5 * kick + (GLANCING if share > 1e-6 else SLIDING) * speed:
                struck_at[i], place[0, i], place[1, i], place[2, i] = share, x, y, z

        x, y, z = x + mx, y + my, z + mz
        depth = max(level - (x * nx + y * ny + z * nz), 0.0)
        x1[i], y1[i], z1[i] = x + nx * depth, y + ny * depth, z + nz * depth
