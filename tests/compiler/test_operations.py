"""Each operation against numpy: in vectors, in scalars, and folded from constants."""

import numpy as np
import pytest
from msgspec.structs import replace

from helpers import close
from kernels import DTYPES, evaluated, kernel

RANDOM = np.random.default_rng(1)
EDGES = [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -1, 1e-30, 3e9, -3e9, 2**23 + 1, 7]
FLOATS = [np.append(RANDOM.permutation(EDGES), RANDOM.normal(0, 9, 45)) for _ in range(3)]
LIMITS = [0, 1, -1, 2**31 - 1, -(2**31), 7, -7, 31, 33]
INTS = [np.append(RANDOM.permutation(LIMITS), RANDOM.integers(-999, 999, 48)) for _ in range(3)]

EXACT = {
    "a + b": np.add,
    "a - b": np.subtract,
    "a * b": np.multiply,
    "-a": lambda a, b: -a,
    "min(a, b)": lambda a, b: np.where(a < b, a, b),
    "max(a, b)": lambda a, b: np.where(a > b, a, b),
    "a < b": np.less,
    "a <= b": np.less_equal,
    "a > b": np.greater,
    "a >= b": np.greater_equal,
    "a == b": np.equal,
    "a != b": np.not_equal,
    "bool(a)": lambda a, b: a != 0,
    "a * b + a": lambda a, b: a * b + a,  # which a fused instruction would round otherwise
}
SIGNED = {"abs(a)": lambda a, b: abs(a), "sign(a)": lambda a, b: np.sign(a) + 0}
OF_FLOATS = {
    "a / b": np.divide,
    "a / 3.0": lambda a, b: a / 3,
    "a / 4.0": lambda a, b: a / 4,
    "sqrt(abs(a))": lambda a, b: np.sqrt(abs(a)),
    "inversesqrt(abs(a))": lambda a, b: 1 / np.sqrt(abs(a)),
    "floor(a)": lambda a, b: np.floor(a),
    "ceil(a)": lambda a, b: np.ceil(a),
    "trunc(a)": lambda a, b: np.trunc(a),
    "roundEven(a)": lambda a, b: np.rint(a),
    "fract(a)": lambda a, b: a - np.floor(a),
    "mod(a, b)": lambda a, b: a - b * np.floor(a / b),
    "step(a, b)": np.less_equal,
    "mix(a, b, 0.25)": lambda a, b: a + (b - a) * 0.25,
    "clamp(a / b, -1.0, 2.0)": lambda a, b: np.fmin(np.fmax(a / b, -1), 2),
    "isnan(a / b)": lambda a, b: np.isnan(a / b),
    "isinf(a / b)": lambda a, b: np.isinf(a / b),
    "int(a)": lambda a, b: np.where(abs(a) < 2**31, np.trunc(a) + 0, -(2**31)),
    "uint(abs(a))": lambda a, b: np.trunc(abs(a)),
}


def _quotient(a, b):
    return np.trunc(a.astype(float) / b).astype(np.int64)


OF_INTS = {
    "a & b": np.bitwise_and,
    "a | b": np.bitwise_or,
    "a ^ b": np.bitwise_xor,
    "~a": lambda a, b: ~a,
    "a << b": lambda a, b: a << (b & 31),
    "a >> b": lambda a, b: a >> (b & 31),
    "a / 7": lambda a, b: _quotient(a, 7),
    "a % 7": lambda a, b: a - 7 * _quotient(a, 7),
    "a / (b | 2)": lambda a, b: _quotient(a, b | 2),
    "(a / b) * 0": lambda a, b: 0 * a,
    "findLSB(a)": lambda a, b: np.where(
        a, np.bitwise_count(((a & -a) - 1).view("u4")), np.int64(-1)
    ),
}
TABLES = {
    "float": EXACT | SIGNED | OF_FLOATS,
    "double": EXACT | SIGNED | OF_FLOATS,
    "int": EXACT | SIGNED | OF_INTS,
    "uint": EXACT | OF_INTS,
}


def operands(kind):
    return [each.astype(DTYPES[kind]) for each in (INTS if "int" in kind else FLOATS)[:2]]


def expected(kind, a, b):
    with np.errstate(all="ignore"):
        return np.array([truth(a, b).astype(DTYPES[kind]) for truth in TABLES[kind].values()])


def assert_same_bits(found, wanted, names):
    for name, own, truth in zip(names, found, wanted, strict=True):
        np.testing.assert_array_equal(own, truth, name)
        assert (np.signbit(own) == np.signbit(truth))[own == own].all(), name


@pytest.mark.parametrize("cpu", ["", "x86-64"])
@pytest.mark.parametrize("kind", TABLES)
def test_exact_operations_give_numpys_bits(kind, cpu, monkeypatch):
    monkeypatch.setenv("FXREEL_CPU", cpu)
    a, b = operands(kind)
    for found in evaluated([*TABLES[kind]], kind, a=a, b=b):
        assert_same_bits(found, expected(kind, a, b), TABLES[kind])


@pytest.mark.parametrize("kind", TABLES)
def test_constants_are_folded_as_they_would_be_computed(kind):
    a, b = (each[:14] for each in operands(kind))
    table = TABLES[kind]
    writes = "".join(f"found[{14 * n} + i] = {kind}({each});" for n, each in enumerate(table))
    calls = "".join(f"row({i}, u_a[{i}], u_b[{i}]);" for i in range(14))
    text = f"""uniform {kind} u_a[14], u_b[14]; buffer {kind} found[];
        void row(int i, {kind} a, {kind} b) {{ {writes} }}
        void run() {{ {calls} }}"""
    baked = replace(kernel(text), constants=(("a", tuple(a.tolist())), ("b", tuple(b.tolist()))))
    baked.bind(found=(found := np.zeros((len(table), 14), DTYPES[kind])))()
    assert_same_bits(found, expected(kind, a, b), table)


@pytest.mark.parametrize(
    ("call", "truth", "low", "high", "limit"),
    [
        ("sin(a)", np.sin, -900, 900, 3e-7),
        ("cos(a)", np.cos, -900, 900, 3e-7),
        ("tan(a)", np.tan, -1.5, 1.5, 1e-6),
        ("asin(a)", np.arcsin, -1, 1, 4e-7),
        ("acos(a)", np.arccos, -1, 1, 4e-7),
        ("atan(a)", np.arctan, -50, 50, 3e-7),
        ("atan(sin(a), cos(a))", lambda a: a, -3.14, 3.14, 5e-7),
        ("sinh(a)", np.sinh, -9, 9, 1e-6),
        ("cosh(a)", np.cosh, -9, 9, 1e-6),
        ("tanh(a)", np.tanh, -99, 99, 3e-7),
        ("asinh(a)", np.arcsinh, -99, 99, 3e-7),
        ("acosh(a)", np.arccosh, 1, 99, 1e-6),
        ("atanh(a)", np.arctanh, -0.99, 0.99, 3e-7),
        ("exp(a)", np.exp, -20, 20, 2e-6),
        ("exp2(a)", np.exp2, -200, 120, 3e-7),
        ("log(a)", np.log, 1e-3, 99, 3e-7),
        ("log2(a)", np.log2, 1e-3, 4, 3e-7),
        ("pow(a, 2.4)", lambda a: a**2.4, 0, 9, 1e-6),
        ("pow(a, 5.0)", lambda a: a**5, 0, 9, 3e-7),
        ("degrees(radians(a) * 2.0)", lambda a: 2 * a, -9, 9, 3e-7),
    ],
)
def test_polynomials_are_accurate_and_alike_on_every_cpu(
    call, truth, low, high, limit, monkeypatch
):
    a = np.linspace(low, high, 20_001, dtype=np.float32)
    found, wanted = evaluated([call], "float", a=a), truth(a.astype(float))
    assert (abs(found - wanted) / np.maximum(abs(wanted), 1)).max() < limit
    monkeypatch.setenv("FXREEL_CPU", "x86-64")
    assert found[0].tobytes() == found[1].tobytes() == evaluated([call], "float", a=a)[0].tobytes()


def test_halves_are_rounded_as_numpy_rounds_them():
    every = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.float32)
    a = np.concatenate([every, (every[1:] + every[:-1]) / 2, every * 1.0003, [1e9]], dtype="f4")
    with np.errstate(over="ignore"):
        halves = np.column_stack([a, -a]).astype(np.float16).view(np.uint32)[:, 0]
    for [found] in evaluated(["packHalf2x16(vec2(a, -a))"], "float", "uint", a=a):
        close(found, halves)
