"""What kernels have beyond GLSL: lanes, buffers, and the check of their bounds."""

import numpy as np
import pytest

from helpers import close
from kernels import kernel

LANE = np.arange(16)
VALUES = np.random.default_rng(2).permutation(16).astype(np.int32) - 4


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("lane_min(own)", -4),
        ("lane_max(own)", 11),
        ("lane_sum(own)", VALUES.sum()),
        ("read_lane(own, u_values[0] & 15)", VALUES[VALUES[0] & 15]),
        ("shuffle(own, 15 - lane)", VALUES[::-1]),
        ("shuffle(own, 7, 2 * lane)", [*VALUES[::2], *[7] * 8]),
        ("lane_bits(own > 0)", ((VALUES > 0) << LANE).sum()),
        ("lane < 4 ? lane_bits(true) : 0", 15 * (LANE < 4)),
        ("own > 0 ? int(all_lanes(own > 0)) + 2 * int(any_lane(own < 0)) : 0", VALUES > 0),
        (
            "int(transpose_quads(vec4(0, 1, 2, 3) * 16.0 + lane).y)",
            LANE % 4 * 16 + LANE // 4 * 4 + 1,
        ),
        ("load_clamped(u_values, 2 * lane)", VALUES[(2 * LANE).clip(max=15)]),
        ("lane > 0 ? shuffle(load_lanes(u_values, 0), 0) : 0", VALUES[0] * (LANE > 0)),
    ],
)
def test_lane_functions(value, expected):
    text = f"""uniform int u_values[]; buffer int u_found[];
        void run() {{ int own = u_values[lane]; u_found[lane] = {value}; }}"""
    kernel(text).bind(values=VALUES, found=(found := np.zeros(16, np.int32)))()
    close(found, np.broadcast_to(expected, 16))


ELEMENTS = {
    "float": "f4",
    "uint8_t": "u1",
    "int16_t": "i2",
    "double": "f8",
    "vec2": ("f4", 2),
    "ivec3": ("i4", 3),
    "mat3": ("f4", 9),
    "Mixed": np.dtype([("a", "i4"), ("b", "f8", 2), ("c", "f4", 5)], align=True),
}


@pytest.mark.parametrize("type", ELEMENTS)
def test_any_element_is_copied_by_any_index_under_any_mask(type):
    text = f"""struct Mixed {{ int a; dvec2 b; float c[5]; }};
        uniform {type} u_given[]; buffer {type} u_found[]; uniform int u_order[];
        void run(int count) {{
            if (lane >= count) return;
            u_found[lane] = u_given[u_order[lane]];
            u_found[16 + u_order[lane]] = u_given[lane];
            u_found[32 + lane] = u_given[lane];
            u_found[48] = u_given[count - 1];
        }}"""
    for count in (16, 11):
        order, given = np.random.default_rng(3).permutation(count), np.zeros(count, ELEMENTS[type])
        for part in [given[name] for name in given.dtype.names or ()] or [given]:
            part[:] = np.random.default_rng(4).uniform(-99 * (type != "uint8_t"), 200, part.shape)
        found, expected = (np.zeros(49, ELEMENTS[type]) for _ in range(2))
        kernel(text).bind(given=given, found=found, order=order.astype(np.int32))(count)
        expected[:count], expected[16 + order], expected[48] = given[order], given, given[-1]
        expected[32 : 32 + count] = given
        assert (found == expected).all()


@pytest.mark.parametrize(("type", "part"), [("vec4", ""), ("vec8", ""), ("vec8", ".hi")])
def test_trilinear_reads_and_their_corners(type, part):
    result = "vec4" if part else type
    text = f"""uniform {type} u_cells[]; uniform vec3 u_weights[]; buffer {result} u_found[];
        void run() {{
            u_found[lane] = interpolate(u_cells, 3 * lane, ivec2(5, 20), u_weights[lane]){part};
            u_found[16 + lane] = corner_min(u_cells, 3 * lane, ivec2(5, 20)){part};
            u_found[32 + lane] = corner_max(u_cells, 3 * lane, 5){part};
        }}"""
    random = np.random.default_rng(5)
    cells, weights = random.random((80, int(type[3])), "f4"), random.random((16, 3), "f4")
    found = np.zeros((3, 16, int(result[3])), np.float32)
    kernel(text).bind(cells=cells, weights=weights, found=found)()
    y, z, x = np.indices((2, 2, 2))[..., None]
    mixed = corners = cells[3 * LANE + x + 5 * y + 20 * z][..., -found.shape[2] :]
    for axis in (1, 2, 0):
        mixed = mixed[0] + (mixed[1] - mixed[0]) * weights[:, axis, None]
    close(found, [mixed, corners.min(axis=(0, 1, 2)), corners[:, 0].max(axis=(0, 1))])


def test_a_kernel_invokes_another_with_its_own_uniforms():
    callee = kernel("uniform int u_gain; void run(int n, int own[]) { own[lane] = u_gain * n; }")
    text = """uniform kernel u_callees[]; buffer int u_found[]; shared int own[LANES];
        void run() {
            for (int n = 0; n < 2; n++) { invoke(u_callees[n], n + 1, own); u_found[n] = own[9]; }
        }"""
    bound, found = [callee.bind(gain=gain) for gain in (3, 5)], np.zeros(2, np.int32)
    kernel(text).bind(callees=np.array([each.handle for each in bound], "u8"), found=found)()
    close(found, [3, 10])


@pytest.mark.parametrize(
    "access",
    [
        "u_found[n] = vec4(1.0)",
        "u_found[0] = u_found[lane == 5 ? n : 0]",
        "u_found[n - 15 + lane].x = 1.0",
        "u_found[lane] = interpolate(u_found, n - 5, 4, vec2(0.5))",
        "own[n] = 1.0",
    ],
)
def test_the_debug_mode_names_the_line_of_an_index_out_of_range(access, monkeypatch):
    monkeypatch.setenv("FXREEL_CHECK_BOUNDS", "1")
    text = f"buffer vec4 u_found[]; shared float own[20];\nvoid run(int n) {{\n{access};\n}}"
    run = kernel(text).bind(found=np.zeros((20, 4), np.float32))
    run(19)
    for wrong in (20, -1):
        with pytest.raises(IndexError, match=r"^test\.comp:3: "):
            run(wrong)


def test_an_array_of_another_kind_or_with_gaps_is_refused():
    writer, frozen = kernel("buffer float u_x[]; void run() { u_x[0] = 1.0; }"), np.zeros(1, "f4")
    frozen.flags.writeable = False
    for wrong in (np.zeros(4), np.zeros(4, "f4")[::2], frozen):
        with pytest.raises(TypeError, match="x must be"):
            writer.bind(x=wrong)
