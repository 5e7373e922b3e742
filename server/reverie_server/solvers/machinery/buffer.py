"""Coherencer's scene and pool, kept so that a swap looks up only the new label's pairs."""

from typing import NamedTuple

import numpy as np

from reverie_server.pairs.neighbourhood import Neighbourhood
from reverie_server.pairs.rows import Counts, Floats, Indices, Rows, shared_images
from reverie_server.runtime.jit import kernel


class Buffer(NamedTuple):
    """Paper 1's "memory buffer": the scene so far, cues first, and its matrix of P(column | row)."""

    scene: Indices
    probabilities: Floats
    priorities: Floats  # of the scene's labels; a cue's is never used
    cues: int
    pool_priorities: Floats
    members: Indices  # these three are the neighbourhood's
    label_images: Counts
    rows: Rows


def empty_buffer(neighbourhood: Neighbourhood, size: int, priorities: Floats) -> Buffer:
    scene = np.zeros(size, np.int32), np.zeros((size, size)), np.zeros(size)
    counts = neighbourhood.members, neighbourhood.counts.label_images, neighbourhood.rows
    return Buffer(*scene, neighbourhood.cues, priorities, *counts)


@kernel
def deal(buffer: Buffer, imagined: Indices, chance: Floats) -> Indices:
    """Put the cues and these labels in the buffer. Return the other positions, shuffled by `chance`."""
    taken = np.zeros(len(buffer.members), np.bool_)
    for slot in range(len(buffer.scene)):
        swap_in(buffer, slot, slot if slot < buffer.cues else imagined[slot - buffer.cues])
        taken[buffer.scene[slot]] = True
    rest, dealt = np.empty(len(chance), np.int32), 0
    for position in range(len(taken)):
        if not taken[position]:  # each takes a random spot so far, whose label moves to the end
            pick = int(chance[dealt] * (dealt + 1))
            rest[dealt] = rest[pick]
            rest[pick] = position
            dealt += 1
    return rest


@kernel
def swap_in(buffer: Buffer, slot: int, position: int) -> None:
    """Put a label at a slot of the scene, and renew that row and column of the matrix."""
    scene, probabilities, priorities, cues, pool_priorities, members, label_images, rows = buffer
    scene[slot], priorities[slot] = position, pool_priorities[max(0, position - cues)]
    for other in range(len(scene)):
        if other != slot:
            a, b = members[position], members[scene[other]]
            both = shared_images(rows, a, b)
            probabilities[slot, other] = both / label_images[a]
            probabilities[other, slot] = both / label_images[b]
