"""The hash of a state."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray


def digest(label: str, arrays: Iterable[NDArray[Any]]) -> str:
    sha = hashlib.sha256(label.encode(errors="surrogatepass"))
    for array in arrays:
        # Adding 0 turns -0.0 into 0.0: which of them a min or max gives depends on the CPU.
        sha.update(np.ascontiguousarray(array.T + 0, array.dtype.newbyteorder("<")).data)
    return sha.hexdigest()[:32]
