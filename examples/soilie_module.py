"""SOILIE's stages as modules: a cue brings labels, the labels get places, and the places make a picture.

python examples/soilie_module.py [CUE [PICTURE.svg]]
"""

import sys
from pathlib import Path

from reverie import Client, Layout, ReverieError, Scene

ROLLS = 20


class Imagination:
    """Chooses what is in the scene."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def run_loop(self, size: int, query: str, threshold: float, seed: int | None = None) -> Scene:
        """Stands in for `runLoop(5, query, threshold)`. The labels are `Scene.labels`, query first."""
        return self._client.imagine(query, solver="coherencer", size=size, threshold=threshold, seed=seed)

    def imagine(self, query: str, threshold: float) -> Scene:
        """Re-roll until the search meets the threshold. Failing that, settle for the best scene."""
        scenes = []
        for seed in range(1, ROLLS + 1):  # fixed seeds make a run repeatable; None draws a new one
            scene = self.run_loop(5, query, threshold, seed)
            verdict = "kept" if scene.threshold_met else "too weak"
            print(f"roll {seed}: {', '.join(scene.labels)} ({scene.coherence:.3f}, {verdict})")
            if scene.threshold_met:
                return scene
            scenes.append(scene)
        return max(scenes, key=lambda scene: scene.coherence)


class Placement:
    """Chooses where things go. `method="soilie"` would use SOILIE's own rule, around the cue."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def place(self, scene: Scene) -> Layout:
        layout = self._client.layout(scene.labels)
        for label, box in layout.boxes.items():
            print(f"place {label} at ({', '.join(f'{corner:.2f}' for corner in box)})")
        return layout


def main(query: str = "bank", picture: str = "scene.svg") -> None:
    with Client(graph="demo") as client:
        scene = Imagination(client).imagine(query, threshold=0.6)
        layout = Placement(client).place(scene)
    Path(picture).write_text(layout.to_svg(), "utf-8")
    print(f"drew {picture}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:3])
    except ReverieError as error:
        sys.exit(str(error))
