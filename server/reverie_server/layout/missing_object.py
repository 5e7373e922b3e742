"""Where one missing object is likeliest to be in a real picture, given the boxes of all the others."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from reverie.layouts import Box
from reverie_graph.counting import grid
from reverie_graph.counting.grid import BOX_START, JOINT_START, JOINT_VIEWS, SIDE, VIEW_CELLS
from reverie_server.layout.models import EXAMPLES, Floats, LabelModel, Models, PairModel, dense, evenly

_BLUR = 0.22  # of a cell's count, that goes to each side
_SMOOTHING = (1 - 2 * _BLUR) * np.eye(SIDE) + _BLUR * (np.eye(SIDE, k=1) + np.eye(SIDE, k=-1))
_SMOOTHING[[0, -1], [0, -1]] += _BLUR
_FEW_IMAGES = 10  # a pair on this many is trusted as much as its labels' own boxes
_PRIOR_COUNT = 0.07  # added to each cell, so that a rare pair's lifts stay near 1
_OWN_WEIGHT = 0.5
_DAMPING = 0.4  # pairs repeat one another, so n of them count as n ** (1 - this)
_LIKELY = 128
_NEAREST = 12  # of the likely boxes, whose mean is the answer


def likeliest_box(label: str, others: Mapping[str, Box], models: Models) -> Box:
    """Return a box that overlaps the label's likely boxes most."""
    model, evidence = models.labels[label], []
    examples = model.examples.astype(np.float32)
    for other, box in sorted(others.items()):
        if pair := models.pair(label, other):
            first, second = sorted((label, other))
            own, joint = _lifts(pair, models.labels[first], models.labels[second])
            cells = grid.joint_cells(*((examples, box) if label == first else (box, examples)))
            met = np.take_along_axis(joint, np.array(cells, np.intp), 1).sum(axis=0)
            evidence.append(_OWN_WEIGHT * own[int(label != first)] + met)
    logs = sum(evidence, np.zeros(EXAMPLES)) / max(len(evidence), 1) ** _DAMPING
    likely = examples[:, evenly(np.exp(logs - logs.max()), _LIKELY)].astype(np.float64)
    a, b = likely[:, :, None], likely[:, None]
    shared = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod(axis=0)
    areas = shared.diagonal()
    overlaps = (shared / (areas + areas[:, None] - shared)).sum(axis=0)
    return Box(*likely[:, np.argsort(-overlaps, kind="stable")[:_NEAREST]].mean(axis=1).tolist())


@lru_cache(maxsize=256)
def _lifts(pair: PairModel, first: LabelModel, second: LabelModel) -> tuple[Floats, Floats]:
    """Return the log of each example's lift over chance, and of each cell's in the joint views."""
    counts = dense(pair.histogram)
    boxes = [model.examples.astype(np.float64) for model in (first, second)]
    own = []
    for examples, seen in zip(boxes, _smoothed(counts[BOX_START:JOINT_START]), strict=True):
        cells = grid.box_cell(examples).astype(np.intp)
        usual = _smoothed(np.bincount(cells, minlength=VIEW_CELLS) / EXAMPLES)[0, cells]
        own.append((seen[cells] / usual + _FEW_IMAGES) / (pair.images + _FEW_IMAGES))
    # By chance, each label would have a box like those that it has in this pair, but placed by itself.
    weights = own[0] * own[1][::-1]
    weights *= pair.images / weights.sum()
    met = np.array(grid.joint_cells(boxes[0], boxes[1][:, ::-1]), np.intp)
    by_chance = _smoothed(np.array([np.bincount(cells, weights, VIEW_CELLS) for cells in met]))
    seen = _smoothed(counts[JOINT_START : JOINT_START + JOINT_VIEWS * VIEW_CELLS])
    return np.log(own), np.log((seen + _PRIOR_COUNT) / (by_chance + _PRIOR_COUNT))


def _smoothed(views: Floats) -> Floats:
    """Return each view's counts, blurred along its three axes."""
    cubes = views.reshape(-1, SIDE, SIDE, SIDE)
    for _ in range(3):
        cubes = (cubes @ _SMOOTHING).transpose(0, 3, 1, 2)
    return cubes.reshape(-1, VIEW_CELLS)
