"""The memory that an effect's textures would take."""

from collections import Counter
from collections.abc import Iterator

from fxreel.effects.assets.textures import Texture
from fxreel.effects.schema.effect import Effect
from fxreel.effects.schema.looks.mesh import Surface
from fxreel.effects.values.sections import parts_of

MEGABYTE = 1 << 20  # as engines count it


def _with_mipmaps(texture: Texture) -> int:
    """In bytes, at four a texel."""
    height, width, _ = texture.pixels().shape
    levels = range(max(width, height).bit_length())
    return sum(4 * max(width >> level, 1) * max(height >> level, 1) for level in levels)


def _drawn_parts(effect: Effect) -> Iterator[tuple[str, object]]:
    for name, emitter in effect.emitters.items():
        yield f"emitters.{name}", (emitter.has_sprites and emitter.material, emitter.mesh)
        yield f"emitters.{name}.trail", emitter.trail
    yield from ((f"meshes.{n}", mesh) for n, mesh in effect.meshes.items() if not mesh.is_holdout)
    for section in ("beams", "sprites"):
        yield from ((f"{section}.{name}", each) for name, each in getattr(effect, section).items())
    yield from (("water", effect.water), ("post", effect.post))


def texture_megabytes(effect: Effect) -> Counter[str]:
    """Return them by part. A texture counts once, for the first part that has it."""
    found, seen = Counter[str](), set[object]()
    for path, part in _drawn_parts(effect):
        for _, value in parts_of(part):
            own = {value.name: value} if isinstance(value, Texture) and not value.computed else {}
            if isinstance(value, Surface) and not (value.texture or value.layers):
                own = {f"{each.name} {n}": each for n, each in enumerate(value.model.textures)}
            for key in own.keys() - seen:
                found[path] += _with_mipmaps(own[key]) / MEGABYTE  # type: ignore[assignment]
            seen |= own.keys()
    return found
