"""What `wander` returns, and what `elaborate` sends."""

from collections.abc import Sequence
from dataclasses import dataclass

from reverie.descriptions import describe
from reverie.requests import Labels, add_labels
from reverie.result_base import Listing
from reverie.results import Scene
from reverie_protos.v1 import reverie_pb2 as pb


@dataclass(frozen=True, repr=False)
class Daydream(Listing[Scene]):
    """A sequence of scenes. Each later one has one cue, its link, which the scene before it imagined."""

    scenes: tuple[Scene, ...]
    complete: bool  # False if it ended early, for want of a link

    def _items(self) -> Sequence[Scene]:
        return self.scenes

    @property
    def links(self) -> tuple[str, ...]:
        """The label that leads from each scene to the next."""
        return tuple(scene.cues[0] for scene in self.scenes[1:])


def scene_message(scene: Scene | Labels) -> pb.Scene:
    """Return as much of a scene as `elaborate` keeps."""
    if not isinstance(scene, Scene):
        add_labels((message := pb.Scene()).cues, scene, "scene")
        return message
    message = pb.Scene(cues=scene.cues, imagined=scene.imagined, graph=scene.graph)
    for phrase in scene.phrases:
        matches = [pb.Match(label=each.label, images=each.images, how=each.how) for each in phrase.matches]
        message.phrases.add(text=phrase.text, matches=matches, negated=phrase.negated)
    if layout := scene.layout:
        message.layout.aspect = layout.aspect
        describe(message.layout.description, layout.description, "description")
        for each in layout.objects:
            message.layout.objects.add(**each._asdict())
    return message
