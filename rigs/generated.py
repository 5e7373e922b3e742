"""A made-up corpus of any size, shaped like Tate's: long-tailed, with topics and hubs.

    python -m rigs.generated PATH [--scale 10] [--seed 0]

Each label is given its number of images first. Its uses then fall in bursts along the row of images,
around a home of its own, so that nearby images share a topic. The commonest label stays on nearly a quarter
of the images at any scale, so hubs grow with the corpus while the median pool does not.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import optimize, sparse

TATE_IMAGES, TATE_LABELS = 34_147, 15_376
FEWEST_LABELS, MOST_LABELS = 5, 80  # on an image

# Fitted so that the edges come out a little over Tate's 807,630 times the scale, at scales from 1 to 10.
BURST = 3  # the most uses of a label in one burst
STEP = 6  # images from one use in a burst to the next
REACH = 6  # the spread of a label's bursts around its home, in images for each use


def write_corpus(path, scale, seed):
    """Write `scale` times Tate's images, labels and edges, as `id TAB label TAB label…`."""
    has_label = generate(scale, np.random.default_rng(seed))
    names = np.array([f"label {label}" for label in range(has_label.shape[1])], object)
    cells, bounds = names[has_label.indices].tolist(), has_label.indptr.tolist()
    with Path(path).open("w", encoding="utf-8", newline="\n") as file:
        for image in range(has_label.shape[0]):
            file.write("\t".join([f"image-{image:08}", *cells[bounds[image] : bounds[image + 1]]]) + "\n")


def generate(scale, rng):
    """Return which labels each image has."""
    if not scale >= 0.1:
        raise ValueError(f"scale must be at least 0.1 to keep Tate's shape, not {scale}.")
    images, labels = int(np.ceil(TATE_IMAGES * scale)), int(np.ceil(TATE_LABELS * scale))
    sizes = np.minimum(FEWEST_LABELS + rng.gamma(0.95, 4.8, images).astype(int), MOST_LABELS)
    # Shuffled, so that a label's name says nothing of how common it is.
    counts = rng.permutation(label_counts(images, labels, sizes.sum()))
    uses = uses_in_order(counts, images, rng)
    image_of_use = np.repeat(np.arange(images), sizes)[np.arange(len(uses)) * sizes.sum() // len(uses)]
    has_label = ones_at(image_of_use, uses, (images, labels))
    # Two uses of a label can land on one image, which the loader would then drop as too small.
    while len(short := np.flatnonzero(np.diff(has_label.indptr) < FEWEST_LABELS)):
        has_label += ones_at(short, rng.choice(uses, len(short)), has_label.shape)
    return has_label


def label_counts(images, labels, uses):
    """Return each rank's number of images: Tate's head and tail, joined so that they sum to `uses`."""
    tail_ranks = np.array([0.065, 0.157, 0.486, 1]) * labels
    knots = np.log([1, 5, np.sqrt(5 * tail_ranks[0]), *tail_ranks])
    ranks = np.log(np.arange(1, labels + 1))

    def counts(middle):
        heights = np.log([0.26 * images, 0.17 * images, middle, 31, 10, 2, 1])
        return np.exp(np.interp(ranks, knots, heights)).astype(int)

    return counts(optimize.brentq(lambda middle: counts(middle).sum() - uses, 1, images, xtol=0.01))


def uses_in_order(counts, images, rng):
    """Return every use of a label, in the order in which the images take them."""
    bursts = -(-counts // BURST)
    homes = np.repeat(rng.uniform(0, images, len(counts)), bursts)
    starts = rng.normal(homes, REACH * np.repeat(counts, bursts))
    label = np.repeat(np.arange(len(counts)), counts)
    nth = np.arange(len(label)) - (np.cumsum(counts) - counts)[label]
    burst = (np.cumsum(bursts) - bursts)[label] + nth // BURST
    return label[np.argsort((starts[burst] + STEP * (nth % BURST)) % images)]


def ones_at(images, labels, shape):
    return sparse.csr_array((np.ones(len(images), bool), (images, labels)), shape)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("path", metavar="PATH")
    parser.add_argument("--scale", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    write_corpus(args.path, args.scale, args.seed)


if __name__ == "__main__":
    main()
