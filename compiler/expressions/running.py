"""Runs a program on arrays: with numpy, or for many rows as a kernel, which gives the same bits."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fxreel.compiler.expressions.programs import Program, Step
from fxreel.compiler.ir.nodes import TWO_TO_BIAS
from fxreel.compiler.kernels import WORTH_A_KERNEL, Kernel
from fxreel.core.exact import Floats, Mask

_DTYPES: dict[str, Any] = {"double": np.float64, "int": np.int32, "uint": np.uint32, "bool": bool}
OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": lambda a, b: a / b if a.dtype == np.float64 else (a / b).astype(a.dtype),
    "neg": np.negative,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "floor": np.floor,
    "ceil": np.ceil,
    "trunc": np.trunc,
    "rint": np.rint,
    "min": lambda a, b: np.where(a < b, a, b),
    "max": lambda a, b: np.where(a > b, a, b),
    "lt": np.less,
    "le": np.less_equal,
    "eq": np.equal,
    "ne": np.not_equal,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "shl": np.left_shift,
    "shr": np.right_shift,
    "select": np.where,
    "two_to": lambda x: ((x + TWO_TO_BIAS).view(np.uint64) << 52).view(np.float64),
    "exponent": lambda x: (x.view(np.uint64) >> 52 & 2047) - 1023.0,
}


class Outcome(NamedTuple):
    values: Floats  # (components, n); 0 in each row that has a fault
    faults: Mask | None  # the rows that gave a NaN or an infinity, if any did


def _operation(step: Step) -> Callable[..., Any]:
    dtype = _DTYPES[step.kind]
    if step.op == "bitcast":
        return lambda x: x.view(dtype)
    if step.op == "convert" and step.kind == "int":
        return lambda x: np.where(abs(x) < 2**31, x, -(2**31)).astype(dtype)
    return (lambda x: x.astype(dtype)) if step.op == "convert" else OPERATIONS[step.op]


@lru_cache(4096)
def _plan(program: Program) -> tuple[list[Any], list[tuple[int, Any, tuple[int, ...]]], list[int]]:
    steps = list(enumerate(program.steps))
    known = [np.full(1, s.attr, _DTYPES[s.kind]) if s.op == "constant" else None for _, s in steps]
    work = [(n, _operation(s), s.args) for n, s in steps if s.args and s.op != "output"]
    return known, work, [step.args[0] for _, step in steps if step.op == "output"]


def unchecked(program: Program, inputs: Mapping[str, Floats]) -> Floats:
    """Return (components, n), with any NaN. Each input has n rows, or one for all."""
    known, work, results = _plan(program)
    values = [*map(inputs.__getitem__, program.inputs), *known[len(program.inputs) :]]
    with np.errstate(all="ignore"):
        for number, operation, args in work:
            values[number] = operation(*map(values.__getitem__, args))
    return np.array(np.broadcast_arrays(*map(values.__getitem__, results)))


@lru_cache(256)
def _kernel(program: Program, arrays: frozenset[str], adds: bool) -> Kernel:
    """The tail takes the last sixteen rows again, and adds only to those that are new."""
    rows, lines = range(program.components), "\n".join
    bound = [f"uniform double u_{n}{'[]' * (n in arrays)};" for n in program.inputs]
    read = [f"double {n} = u_{n}{'[index]' * (n in arrays)};" for n in program.inputs]
    change = "is_kept ? row_{0}[index] + result[{0}] * scale : row_{0}[index]"
    written = change if adds else "is_finite ? result[{0}] : 0.0"
    text = f"""{lines(bound)}
        buffer double {", ".join(f"row_{n}[]" for n in rows)};
        void run(int count, uniform dvec2 range, uniform double scale, buffer uint8_t faults[]) {{
            for (int start = 0; start < count; start += LANES) {{
                int index = min(start, count - LANES) + lane;
                double result[{len(rows)}];
                {lines(read)}
                {program.glsl}
                bool is_finite = {" && ".join(f"result[{n}] * 0.0 == 0.0" for n in rows)};
                bool is_kept = is_finite && index >= start;
                if (any_lane(!is_finite && index >= start)) {{
                    if (!is_finite && index >= start) faults[index] = 1;
                    faults[count] = 1;
                }}
                {lines(f"result[{n}] = clamp(result[{n}], range.x, range.y);" for n in rows)}
                {lines(f"row_{n}[index] = {written.format(n)};" for n in rows)}
            }}
        }}"""
    return Kernel("an expression", "run", text=text)


def _run_kernel(
    program: Program,
    inputs: Mapping[str, Floats],
    allowed: tuple[float, float],
    rows: Floats,
    scale: float | None,
) -> Outcome:
    arrays = frozenset(name for name in program.inputs if inputs[name].size > 1)
    given: dict[str, Any] = {f"row_{n}": row for n, row in enumerate(rows)}
    for name in program.inputs:
        given[name] = np.ascontiguousarray(inputs[name]) if name in arrays else inputs[name].item()
    count = rows.shape[1]
    faults = np.zeros(count + 1, np.uint8)  # the last says whether there is any
    kernel = _kernel(program, arrays, scale is not None)
    kernel.bind(**given, range=allowed, scale=scale or 0.0, faults=faults)(count)
    return Outcome(rows, faults[:count] > 0 if faults[count] else None)


def _kernel_rows(inputs: Mapping[str, Floats]) -> int:
    """Return how many rows there are, if a kernel pays; else 0."""
    count = max((each.size for each in inputs.values()), default=0)
    return count * (count >= WORTH_A_KERNEL and all(each.ndim == 1 for each in inputs.values()))


def run(program: Program, inputs: Mapping[str, Floats], allowed: tuple[float, float]) -> Outcome:
    """The values are clamped to what is allowed."""
    if count := _kernel_rows(inputs):
        return _run_kernel(program, inputs, allowed, np.empty((program.components, count)), None)
    values = unchecked(program, inputs)
    faults = np.asarray(~np.isfinite(values).all(axis=0))
    values = OPERATIONS["min"](OPERATIONS["max"](values, allowed[0]), allowed[1])
    return Outcome(np.where(faults, 0.0, values), faults) if faults.any() else Outcome(values, None)


def add_to(
    rows: Floats,
    scale: Floats,
    program: Program,
    inputs: Mapping[str, Floats],
    allowed: tuple[float, float],
) -> Mask | None:
    """Add the values times `scale`, in one pass over memory, and return the faults."""
    if scale.size == 1 and _kernel_rows(inputs) and rows[0].flags.c_contiguous:
        return _run_kernel(program, inputs, allowed, rows, scale.item()).faults
    values, faults = run(program, inputs, allowed)
    rows += values * scale
    return faults
