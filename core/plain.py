"""Turns the numpy values that callers pass into Python's own."""

from collections.abc import Mapping
from typing import Any

import numpy as np

_LARGE = "positions", "colors"  # the keys of a point cloud


def plain(value: Any, key: object = "") -> Any:
    """Return a copy of nested data in which arrays are lists, and numpy's numbers are Python's.
    A point cloud's arrays stay arrays."""
    if isinstance(value, np.ndarray) and value.ndim == 2 and str(key).endswith(_LARGE):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {plain(key): plain(item, key) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    return value
