import argparse
import heapq

from reverie import Step
from reverie_server.cli.connect import open_api
from reverie_server.cli.output import emit, listed, say
from reverie_server.cli.remarks import note_cues, note_unknown
from reverie_server.cli.scene_options import add_scene_options, scene_options, scene_report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sense", type=int, metavar="N", help="stay within a sense from `reverie senses`")
    add_scene_options(parser)


def run(args: argparse.Namespace) -> None:
    with open_api(args) as api:
        for step in api.trace(args.cues, **scene_options(args)):
            if step.scene:
                note_unknown(api, step.scene.unknown, step.scene.graph)
                note_cues(step.scene)
            if args.json:
                emit(step)
                continue
            say(f"{step.iteration:>4}  {step.coherence:.3f}  {listed(step.imagined)}{_details(step)}")
            if scene := step.scene:
                say(scene_report(scene, args))


def _details(step: Step) -> str:
    parts = [f"{name} {listed([label])}" for name, label in step.labels.items()]
    parts += [f"{name} {number:.4g}" for name, number in step.numbers.items()]
    for name, vector in step.vectors.items():
        highest = heapq.nlargest(3, vector, key=vector.__getitem__)
        parts.append(f"{name}: " + ", ".join(f"{listed([label])} {vector[label]:.2f}" for label in highest))
    return f"  [{'; '.join(parts)}]" if parts else ""
