"""Bounds on a program's values, by interval arithmetic. They are never too narrow."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from fxreel.compiler.expressions.programs import Program, Step
from fxreel.compiler.expressions.running import OPERATIONS
from fxreel.core.exact import Floats

_LIMITS = {"double": (-np.inf, np.inf), "int": (-(2**31), 2**31 - 1), "uint": (0, 2**32 - 1)}
_RISING = "add", "min", "max", "floor", "ceil", "trunc", "rint", "two_to"

Interval = tuple[Any, Any]  # the least and the greatest, each with n rows or one


def _hull(*values: Any) -> Interval:
    every = np.broadcast_arrays(*values)
    return np.min(every, axis=0), np.max(every, axis=0)


def _truth(op: str, a: Interval, b: Interval) -> Interval:
    """Return whether it must hold, and whether it may."""
    if op in ("lt", "le"):
        return OPERATIONS[op](a[1], b[0]), OPERATIONS[op](a[0], b[1])
    if op in ("and", "or"):
        combine = np.minimum if op == "and" else np.maximum
        return combine(a[0], b[0]), combine(a[1], b[1])
    same, apart = (a[0] == b[1]) & (a[1] == b[0]), (a[0] > b[1]) | (a[1] < b[0])
    return (same, ~apart) if op == "eq" else (apart, ~same)


def _interval(step: Step, given: Sequence[Interval]) -> Interval:
    op, (a, b, *_) = step.op, (*given, *given)
    if op == "select":
        either = _hull(*b, *given[2])
        low, high = (np.where(a[0], b[n], np.where(a[1], either[n], given[2][n])) for n in (0, 1))
        return low, high
    if step.kind == "bool":
        return _truth(op, a, b)
    if op in _RISING:
        return OPERATIONS[op](*(x[0] for x in given)), OPERATIONS[op](*(x[1] for x in given))
    if op in ("sub", "neg"):
        return (a[0] - b[1], a[1] - b[0]) if op == "sub" else (-a[1], -a[0])
    if op == "abs" or (op == "mul" and step.args[0] == step.args[1]):
        low, high = np.maximum(np.maximum(a[0], -a[1]), 0), np.maximum(-a[0], a[1])
        return (low, high) if op == "abs" else (low * low, high * high)
    if op == "mul":
        return _hull(*(np.where((x == 0) | (y == 0), 0.0, x * y) for x in a for y in b))
    if op == "div":
        ends = np.where((b[0] > 0) | (b[1] < 0), _hull(*(x / y for x in a for y in b)), np.nan)
        return tuple(ends if step.kind == "double" else np.trunc(ends))
    if op in ("sqrt", "exponent"):
        return OPERATIONS[op](np.maximum(a[0], 0)), OPERATIONS[op](np.maximum(a[1], 0))
    if op in ("convert", "bitcast"):
        return a if step.kind == "double" else (np.trunc(a[0]), np.trunc(a[1]))
    if op == "and":
        return np.where(b[0] >= 0, 0.0, np.nan), np.where(b[0] >= 0, b[1], np.nan)
    return np.full(1, np.nan), np.full(1, np.nan)


def _past_nans(
    step: Step, ends: Interval, given: Sequence[Interval], nans: Sequence[Any]
) -> tuple[Interval, Any]:
    """Widen what turns a root's NaN into a number. Also return where it may be a NaN itself."""
    if step.op == "select":
        return ends, ((given[0][1] > 0) & nans[1]) | ((given[0][0] < 1) & nans[2])
    if step.op in ("min", "max"):  # these then give their second argument
        low, high = _hull(*ends, *given[1])
        return (np.where(nans[0], low, ends[0]), np.where(nans[0], high, ends[1])), nans[1]
    may_be = reduce(np.logical_or, nans, given[0][0] < 0 if step.op == "sqrt" else False)
    if step.kind == "double":
        return ends, may_be
    return (np.where(may_be, np.nan, ends[0]), ends[1]), False


def _limited(kind: str, low: Any, high: Any) -> Interval:
    """A NaN says that nothing is known, and an integer that overflows may be any."""
    low, high = (np.asarray(each, np.float64) for each in (low, high))
    least, most = _LIMITS.get(kind, (0, 1))
    is_known = low <= high if kind == "double" else (low >= least) & (high <= most)
    return (
        np.where(is_known, low.clip(least, most), least),
        np.where(is_known, high.clip(least, most), most),
    )


def bounds(program: Program, inputs: Mapping[str, Interval]) -> tuple[Floats, Floats]:
    """Return the least and the greatest of all components, for each row of the inputs."""
    found: list[Interval] = []
    nans: list[Any] = []  # where each step may be a NaN
    results: list[Any] = []
    with np.errstate(all="ignore"):
        for step in program.steps:
            may_be_nan = False
            if step.op == "output":
                results += found[step.args[0]]
                ends = found[step.args[0]]
            elif step.args:
                given, own = [found[arg] for arg in step.args], [nans[arg] for arg in step.args]
                ends, may_be_nan = _past_nans(step, _interval(step, given), given, own)
            else:
                ends = inputs[step.attr] if step.op == "input" else (step.attr, step.attr)
            found.append(_limited(step.kind, *np.atleast_1d(*ends)))
            nans.append(may_be_nan)
    return _hull(*results)
