"""What happened to particles within a step."""

import numpy as np
from msgspec import Struct

from fxreel.core.exact import Floats, Indices


class Impacts(Struct, frozen=True):
    """Collision events. Resting and sliding contacts are not included."""

    rows: Indices
    bounce: int  # how many hits in this step came before
    time: Floats
    position: Floats
    velocity: Floats  # after the hit
    kind: str = "collision"

    def in_slice(self, first: int, last: int) -> "Impacts":
        """Return those of a slice of the particles, counted from its start."""
        hit = np.flatnonzero((self.rows >= first) & (self.rows < last))
        motion = self.position[:, hit], self.velocity[:, hit]
        return Impacts(self.rows[hit] - first, self.bounce, self.time[hit], *motion, self.kind)
