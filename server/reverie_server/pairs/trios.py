"""How often two labels meet among the images of a third, which pair counts only hint at."""

import numpy as np

from reverie_server.pairs.rows import Counts, Floats, Indices
from reverie_server.runtime.jit import kernel, part


@part
def trio(c: int, a: int, b: int, ca: int, cb: int, ab: int, total: int) -> tuple[int, float]:
    """Return the least and the expected n(c,a,b), from the counts of three labels and of their pairs.

    Those counts fix all eight cells of the 2 × 2 × 2 table once n(c,a,b) is chosen. Each choice is
    weighted by the number of ways to deal the images into its cells.
    """
    only_c, only_a, only_b = c - ca - cb, a - ca - ab, b - cb - ab  # each cell when n(c,a,b) = 0
    none = total - c - a - b + ca + cb + ab
    least, most = max(0, -only_c, -only_a, -only_b), min(ca, cb, ab, none)
    if least >= most:
        return least, float(least)

    def odds_of_one_more(n: int) -> float:
        shrinking = float(ca - n) * (cb - n) * (ab - n) * (none - n)
        return shrinking / (float(n + 1) * (only_c + n + 1) * (only_a + n + 1) * (only_b + n + 1))

    # The weights rise to one peak. Where there are many choices, those near it stand in for all.
    low, high = least, most
    while high - low > 12:
        middle = (low + high) // 2
        low, high = (middle - 3, high) if odds_of_one_more(middle) > 1 else (low, middle + 3)
    ways, all_ways, weighted = 1.0, 1.0, float(low)
    for n in range(low, high):
        ways *= odds_of_one_more(n)
        all_ways += ways
        weighted += ways * (n + 1)
    return least, weighted / all_ways


@kernel
def trios(c: int, some: Indices, images: Counts, with_c: Counts, pairs: Counts, total: int) -> Floats:
    """Return the expected n(c,a,b) of some labels a (the rows) with every label b, given their n(a,b)."""
    expected = np.zeros(pairs.shape)
    for row, a in enumerate(some):
        for b in range(len(images)):
            most = min(pairs[row, b], with_c[a], with_c[b])  # counts that are estimates may conflict
            if most:
                estimate = trio(c, images[a], images[b], with_c[a], with_c[b], pairs[row, b], total)[1]
                expected[row, b] = min(estimate, most)
    return expected
