"""How much each label raises or lowers the chance of each other one."""

import numpy as np

from reverie_server.pairs.rows import Floats

# Images added to both sides of an association's ratio. A pair that never meets counts against its labels
# only once chance would have joined them about this often.
SMOOTHING = 0.2


def strengths(table: Floats, total: int) -> Floats:
    """Return ACT-R's S_ji, a smoothed ln(P(i|j) / P(i)), for each pair of a `pair_table`."""
    images = table.diagonal()
    found: Floats = np.log((table + SMOOTHING) / (np.outer(images, images) / total + SMOOTHING))
    return found
