"""Two modules in the manner of SOILIE: one imagines what is in a scene, and hands it to one that places it.

python examples/soilie_module.py [CUE]
"""

import math
import sys

from reverie import Client, ReverieError, Scene

GRAPH = "demo"
ROLLS = 20


class Imagination:
    """Chooses what is in the scene."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def run_loop(self, size: int, query: str, threshold: float, seed: int | None = None) -> Scene:
        """Stands in for `runLoop(5, query, threshold)`. The labels are `Scene.labels`, query first."""
        return self._client.imagine(
            query, graph=GRAPH, solver="coherencer", size=size, threshold=threshold, seed=seed
        )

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
    """Chooses where things go: round the cue, and the nearer the likelier."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def place(self, scene: Scene) -> dict[str, tuple[float, float]]:
        given_cue = self._client.score(scene.labels, graph=scene.graph, images=False).probabilities[0]
        places = {scene.cues[0]: (0.0, 0.0)}
        for number, label in enumerate(scene.imagined, 1):
            angle, distance = math.tau * number / len(scene.imagined), 2 - given_cue[number]
            places[label] = distance * math.cos(angle), distance * math.sin(angle)
        return places


def main(query: str = "bank") -> None:
    with Client() as client:
        scene = Imagination(client).imagine(query, threshold=0.6)
        for label, (x, y) in Placement(client).place(scene).items():
            print(f"place {label} at ({x:z.2f}, {y:z.2f})")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except ReverieError as error:
        sys.exit(str(error))
