"""The share of default scenes' objects that have a drawing, and the time that a picture takes.

python -m benchmarks.drawing demo CORPUS…
"""

import random
import sys
import time
from collections import Counter

from reverie import ReverieError
from reverie.drawing.svg import CAPTION_SORTS
from reverie.layouts import Layout
from reverie_server import Engine

COMMONEST, CUES = 500, 100


def default_layouts(corpus: str) -> list[Layout]:
    """Lay out the default scenes of a sample of the commonest labels."""
    engine = Engine.from_corpus(corpus)
    labels = [each.name for each in engine.labels(limit=COMMONEST)]
    cues = random.Random(0).sample(labels, min(CUES, len(labels)))
    scenes = engine.imagine_many(cues, layout=True, seed=1)
    return [scene.layout for scene in scenes if not isinstance(scene, ReverieError) and scene.layout]


def report(corpus: str, layouts: list[Layout]) -> None:
    objects = [each for layout in layouts for each in layout.objects if each.sort not in CAPTION_SORTS]
    # A part is shown by its owner's drawing.
    plain = Counter(
        each.label for each in objects if not (each.drawing or (each.sort == "part" and each.owner))
    )
    for _ in range(2):  # the first round reads and colours the shapes
        start = time.process_time()
        for layout in layouts:
            layout.to_svg()
    milliseconds = 1000 * (time.process_time() - start) / len(layouts)
    drawn, missed = 1 - plain.total() / len(objects), ", ".join(label for label, _ in plain.most_common(25))
    print(f"{corpus}: {len(layouts)} scenes, {len(objects)} objects, {drawn:.1%} drawn")
    print(f"  {milliseconds:.2f} ms a picture; not drawn: {missed}")


if __name__ == "__main__":
    for corpus in sys.argv[1:]:
        report(corpus, default_layouts(corpus))
