"""Reading a generated pair of files of Visual Genome's form and size, on Linux.

`python -m benchmarks.visual_genome FOLDER` leaves them there, so that `reverie load` can be timed too.
"""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np

from reverie_graph.corpus import read_corpus

IMAGES, BOXES, NAMES = 108_000, 2_500_000, 80_000


def write_pair(folder: Path, images: int, boxes: int) -> None:
    """Write objects.json and image_data.json, with names as unevenly used as people's words are."""
    rng = np.random.default_rng(0)
    sizes = rng.choice([[800, 600], [500, 375], [375, 500], [1024, 768]], images)
    shares = 1 / np.arange(5, NAMES + 5) ** 1.25
    counts = rng.multinomial(boxes - images, rng.dirichlet(np.full(images, 3))) + 1
    names = iter(rng.choice(NAMES, boxes, p=shares / shares.sum()).tolist())
    with (folder / "objects.json").open("w") as file:
        for image, (size, count) in enumerate(zip(sizes, counts, strict=True), 1):
            sides = rng.integers(8, size // 2, (count, 2))
            objects = [
                {"synsets": ["thing.n.01"], "h": h, "object_id": at, "merged_object_ids": []}
                | {"names": [f"thing {next(names)}"], "w": w, "y": y, "x": x}
                for at, (x, y, w, h) in enumerate(np.hstack([rng.integers(size - sides), sides]).tolist())
            ]
            file.write(("[" if image == 1 else ", ") + json.dumps({"image_id": image, "objects": objects}))
        file.write("]")
    data = [
        {
            "width": width,
            "url": f"{at}.jpg",
            "height": height,
            "image_id": at,
            "coco_id": None,
            "flickr_id": None,
        }
        for at, (width, height) in enumerate(sizes.tolist(), 1)
    ]
    (folder / "image_data.json").write_text(json.dumps(data))


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_pair(folder, IMAGES, BOXES)
    start = time.process_time()
    corpus = read_corpus([folder / "objects.json"])
    graph, seconds = corpus.graph, time.process_time() - start
    boxes = len(graph.images.boxes.corners) if graph.images and graph.images.boxes else 0
    print(f"{graph.total_images:,} of {IMAGES:,} images, and {boxes:,} of {BOXES:,} boxes")
    print(f"{len(graph.labels):,} labels, {graph.edges:,} edges, warnings: {corpus.summary.warnings}")
    print(f"{seconds:.0f} s of CPU time, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
