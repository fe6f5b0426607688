"""Loads and stores of SIMD values. Arrays are float32 and contiguous, and no index is checked.

Pixels are held in two ways. A *run* is an f32x16 with the RGBA of four pixels in a row, as memory
has them. A *block* is a vec4 of 4x4 pixels, one in each lane: lane 4 * column + row.
"""

from typing import Any

from llvmlite import ir

from fxreel.core.simd.functions import all_lanes, floor, lane_constant, mix, permuted, vec
from fxreel.core.simd.tracing import (
    FLOAT,
    FLOATS,
    INT,
    INTS,
    LANES,
    LONG,
    Scalar,
    Traced,
    broadcast,
    f32x16,
    shuffle,
    vec2,
    vec4,
    vectorized,
)

_HALVES = [[side + 8 * n + c for n in range(4) for c in range(4)] for side in (0, 4)]

# Given the first pixel's coordinates, these return every lane's.
line_pixels = lane_constant([n % 4 * 4 + n // 4 for n in range(16)])
block_pixels = lane_constant([n // 4 for n in range(LANES)], [n % 4 for n in range(LANES)])
run_pixels = lane_constant([n // 4 for n in range(LANES)])


def pointer_to(data: Any, width: int, *offsets: Any) -> Any:
    """Point to `width` floats. `data` is an array or an address; offsets count floats."""
    builder, pointer = data.builder, data.value
    if pointer.type == LONG:
        pointer = builder.inttoptr(pointer, FLOAT.as_pointer())
    for offset in offsets:
        pointer = builder.gep(pointer, [offset])
    return builder.bitcast(pointer, ir.VectorType(FLOAT, width).as_pointer())


def read_floats(data: Any, width: int, *offsets: Any) -> Any:
    return data.builder.load(pointer_to(data, width, *offsets), align=4)


def times(index: Any, factor: int) -> Any:
    return index.builder.mul(index.value, LONG(factor))


def _joined(builder: Any, *pieces: Any) -> Any:
    while len(pieces) > 1:
        lanes = range(2 * pieces[0].type.count)
        pairs = zip(pieces[::2], pieces[1::2], strict=True)
        pieces = tuple(shuffle(builder, a, b, lanes) for a, b in pairs)
    return pieces[0]


def _transposed(builder: Any, a: Any, b: Any, c: Any, d: Any) -> Traced:
    """Turn four runs into a block, or back."""

    def interleave(x: Any, y: Any, pattern: tuple[int, ...]) -> Any:
        return shuffle(builder, x, y, [4 * group + n for group in range(4) for n in pattern])

    low, high = (
        [interleave(*pair, (n, n + 16, n + 1, n + 17)) for pair in ((a, b), (c, d))] for n in (0, 2)
    )
    halves = (0, 1, 16, 17), (2, 3, 18, 19)
    return Traced(builder, *(interleave(x, y, half) for x, y in (low, high) for half in halves))


def lane_offsets(builder: Any, ints: Any) -> list[Any]:
    """Return the lanes as scalars. Through the stack is faster than extracting each."""
    with builder.goto_entry_block():
        slot = builder.alloca(INTS)
    builder.store(ints, slot)
    first = builder.bitcast(slot, INT.as_pointer())
    lanes = (
        builder.load_atomic(builder.gep(first, [INT(n)]), "monotonic", 4) for n in range(LANES)
    )
    return [builder.zext(lane, LONG) for lane in lanes]


def scaled_ints(rows: Any, size: Any) -> Any:
    builder = rows.builder
    factor = broadcast(builder, builder.trunc(size, INT))
    return builder.mul(builder.fptosi(rows.parts[0], INTS), factor)


@vectorized
def load(data: Any, pixel: int) -> f32x16:
    """Load a run."""
    return Traced(data.builder, read_floats(data, LANES, times(pixel, 4)))


@vectorized
def store(data: Any, pixel: int, run: f32x16) -> None:
    data.builder.store(run.parts[0], pointer_to(data, LANES, times(pixel, 4)), align=4)


@vectorized
def load_repeated(data: Any, pixel: int) -> f32x16:
    """Load a run of one pixel four times."""
    return Traced(data.builder, _joined(data.builder, *[read_floats(data, 4, times(pixel, 4))] * 4))


@vectorized
def load_floats(data: Any, index: int) -> f32x16:
    return Traced(data.builder, read_floats(data, LANES, times(index, 1)))


@vectorized
def store_floats(data: Any, index: int, values: f32x16) -> None:
    data.builder.store(values.parts[0], pointer_to(data, LANES, times(index, 1)), align=4)


@vectorized
def load_two_rows(data: Any, index: int, stride: int) -> f32x16:
    """Load eight floats, and the eight below them."""
    first = times(index, 1)
    rows = read_floats(data, 8, first), read_floats(data, 8, first, times(stride, 1))
    return Traced(data.builder, _joined(data.builder, *rows))


@vectorized
def store_bytes(data: Any, pixel: int, levels: vec4) -> None:
    """Store each lane as one pixel of uint8 RGBA."""
    builder, packed = data.builder, ir.Constant(INTS, None)
    for index, part in enumerate(levels.parts):
        shift = ir.Constant(INTS, [8 * index] * LANES)
        packed = builder.or_(packed, builder.shl(builder.fptosi(part, INTS), shift))
    builder.store(
        builder.bitcast(packed, FLOATS), pointer_to(data, LANES, times(pixel, 1)), align=1
    )


@vectorized
def load_bytes(data: Any, pixel: int) -> vec4:
    """Load one pixel of uint8 RGBA into each lane."""
    builder = data.builder
    packed = builder.bitcast(builder.load(pointer_to(data, LANES, times(pixel, 1)), align=1), INTS)
    shifted = (builder.lshr(packed, ir.Constant(INTS, [8 * n] * LANES)) for n in range(4))
    mask = ir.Constant(INTS, [255] * LANES)
    return Traced(builder, *(builder.sitofp(builder.and_(bits, mask), FLOATS) for bits in shifted))


@vectorized
def load_block(data: Any, pixel: int, stride: int) -> vec4:
    runs = (read_floats(data, LANES, times(pixel, 4), times(stride, 4 * row)) for row in range(4))
    return _transposed(data.builder, *runs)


@vectorized
def store_block(data: Any, pixel: int, stride: int, block: vec4) -> None:
    for row, run in enumerate(_transposed(data.builder, *block.parts).parts):
        address = pointer_to(data, LANES, times(pixel, 4), times(stride, 4 * row))
        data.builder.store(run, address, align=4)


def _channel(index: int) -> Any:
    def function(run: f32x16) -> f32x16:
        return permuted(run, [n - n % 4 + index for n in range(LANES)])

    return vectorized(function)


red, green, blue, alpha = map(_channel, range(4))  # of a run, in all four channels


@vectorized
def rgba(r: f32x16, g: f32x16, b: f32x16, a: f32x16) -> f32x16:
    """Make a run that takes each channel from another."""
    channels = vec(r, g, b, a)
    builder, run = channels.builder, channels.parts[0]
    for index, values in enumerate(channels.parts[1:], 1):
        run = shuffle(builder, run, values, [n + LANES * (n % 4 == index) for n in range(LANES)])
    return Traced(builder, run)


@vectorized
def blend_block(data: Any, pixel: int, stride: int, color: vec4) -> None:
    """Composite a block of premultiplied colour over the pixels."""
    builder = data.builder
    for row, part in enumerate(_transposed(builder, *color.parts).parts):
        address = pointer_to(data, LANES, times(pixel, 4), times(stride, 4 * row))
        run, below = Traced(builder, part), Traced(builder, builder.load(address, align=4))
        builder.store((below * (1 - alpha(run)) + run).parts[0], address, align=4)


@vectorized
def multiply_block(data: Any, pixel: int, stride: int, color: vec4) -> None:
    """Tint the pixels by a block of premultiplied colour."""
    store_block(
        data, pixel, stride, load_block(data, pixel, stride) * vec(color.rgb + (1 - color.a), 1)
    )


@vectorized
def transposed_lanes(value: Any) -> Any:
    """Swap a block's rows and columns. Lanes that count along a line then do so in memory too."""
    return permuted(value, [n % 4 * 4 + n // 4 for n in range(LANES)])


@vectorized
def add_pixel(data: Any, pixel: int, source: Any, index: int) -> None:
    added = data.builder.fadd(
        read_floats(data, 4, times(pixel, 4)), read_floats(source, 4, times(index, 4))
    )
    data.builder.store(added, pointer_to(data, 4, times(pixel, 4)), align=4)


@vectorized
def mean_of_samples(data: Any, pixel: int) -> f32x16:
    """Return a run from an array that has four RGBA samples for each pixel."""
    builder = data.builder
    a, b, c, d = (read_floats(data, LANES, times(pixel, 16), LONG(16 * n)) for n in range(4))

    def pair_sums(x: Any, y: Any) -> Any:
        even = [8 * group + n for group in range(4) for n in range(4)]
        return builder.fadd(
            shuffle(builder, x, y, even), shuffle(builder, x, y, [n + 4 for n in even])
        )

    total: f32x16 = Traced(builder, pair_sums(pair_sums(a, b), pair_sums(c, d)))
    return total * 0.25


def _gathered(data: Any, offsets: list[Any], *more: Any) -> Traced:
    pieces = [read_floats(data, 4, *more, offset) for offset in offsets]
    return _transposed(data.builder, *(_joined(data.builder, *pieces[row::4]) for row in range(4)))


@vectorized
def fetch(table: Any, rows: f32x16, row_size: int, column: int) -> vec4:
    """Return four floats, from `column` on, of each lane's own row."""
    builder, size, start = table.builder, times(row_size, 1), times(column, 1)
    with builder.if_else(all_lanes(rows == permuted(rows, [0] * LANES)).value) as (same, mixed):
        with same:
            row = builder.fptosi(builder.extract_element(rows.parts[0], INT(0)), LONG)
            numbers = read_floats(table, 4, start, builder.mul(row, size))
            shared = [shuffle(builder, numbers, numbers, [n] * LANES) for n in range(4)]
            branches = [(shared, builder.block)]
        with mixed:
            gathered = _gathered(table, lane_offsets(builder, scaled_ints(rows, size)), start)
            branches.append((list(gathered.parts), builder.block))
    merged = [builder.phi(FLOATS) for _ in range(4)]
    for values, block in branches:
        for phi, value in zip(merged, values, strict=True):
            phi.add_incoming(value, block)
    return Traced(builder, *merged)


def _texel_offsets(at: Any, stride: Any, channels: int) -> list[Any]:
    builder = at.builder
    return lane_offsets(
        builder,
        builder.add(scaled_ints(at.y, times(stride, channels)), scaled_ints(at.x, LONG(channels))),
    )


@vectorized
def gather_texels(address: int, stride: int, at: vec2) -> vec4:
    """Read an RGBA image at whole coordinates."""
    return _gathered(address, _texel_offsets(at, stride, 4))


@vectorized
def bilinear(address: int, stride: int, at: vec2) -> vec4:
    """Filter an RGBA image. Texel centres are at whole coordinates, and the texels to the right
    of and below those at `at` must exist."""
    builder, corner = at.builder, floor(at)
    offsets, weights, runs = _texel_offsets(corner, stride, 4), at - corner, []
    for row in range(4):
        columns = []  # each: the left and the right texel for two lanes, filtered vertically
        for a, b in ((row, row + 4), (row + 8, row + 12)):
            upper, lower = (
                Traced(
                    builder,
                    _joined(builder, *(read_floats(address, 8, down, offsets[n]) for n in (a, b))),
                )
                for down in (LONG(0), times(stride, 4))
            )
            columns += mix(upper, lower, permuted(weights.y, [a] * 8 + [b] * 8)).parts
        left, right = (
            Traced(builder, shuffle(builder, columns[0], columns[1], lanes)) for lanes in _HALVES
        )
        runs += mix(left, right, permuted(weights.x, [n - n % 4 + row for n in range(LANES)])).parts
    return _transposed(builder, *runs)


@vectorized
def gather_texel_pairs(address: int, stride: int, at: vec2) -> Any:
    """Read an image of eight channels at whole coordinates."""
    builder, offsets = at.builder, _texel_offsets(at, stride, 8)
    pieces = [read_floats(address, 8, offset) for offset in offsets]
    pairs = [
        [_joined(builder, pieces[n], pieces[n + 4]) for n in (row, row + 8)] for row in range(4)
    ]
    halves = ([shuffle(builder, a, b, lanes) for a, b in pairs] for lanes in _HALVES)
    return vec(*(_transposed(builder, *runs) for runs in halves))


@vectorized
def address_of(data: Any) -> Any:
    return Scalar(data.builder, data.builder.ptrtoint(data.value, LONG))
