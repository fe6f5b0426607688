"""Where meshes will show in the next frame."""

from collections.abc import Iterable

from msgspec.structs import replace

from fxreel.core.exact import product
from fxreel.headless_gl.draw_list.data_layers import NextFrame, matched, pixel_rows, where_found
from fxreel.headless_gl.draw_list.instances.meshes import MeshInstances
from fxreel.headless_gl.draw_list.view import View
from fxreel.sim.snapshot import Snapshot


def with_motion(
    meshes: list[MeshInstances],
    coming: Iterable[MeshInstances],
    snapshot: Snapshot,
    later: NextFrame,
    view: View,
) -> list[MeshInstances]:
    by_key, rows = (
        {each.key: each for each in coming},
        pixel_rows(later.view.through(view.lens_point)),
    )

    def moved(now: MeshInstances) -> MeshInstances:
        (section, name), then = now.key, by_key.get(now.key, now)
        matrices = then.matrices
        if section == "emitters":
            particles, flown = snapshot.emitters[name], now.matrices.copy()
            flown[:, 3] += particles.velocity * later.seconds
            match = matched(particles.attributes.id, later.snapshot.emitters[name].attributes.id)
            matrices = where_found(match, matrices, flown)
        to_pixels = product(rows[:, :3], matrices)
        to_pixels[:, 3] += rows[:, 3:]
        is_posed = section == "meshes" and now.skin is not None
        shader, time = now.mesh.shader, snapshot.time
        return replace(
            now,
            shading=shader.at(time, time + later.seconds) if shader else None,
            later_pixels=to_pixels,
            later_vertices=then.vertices if is_posed else None,
        )

    return [*map(moved, meshes)]
