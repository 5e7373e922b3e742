"""The commands that imagine scenes."""

import heapq
import json
import sys
from dataclasses import replace
from pathlib import Path

from reverie import Description, InvalidArgument, Layout, LayoutObject, Match, Phrase, Scene, Step
from reverie.calls import Api
from reverie.daydreams import scene_message
from reverie.text import counted, quoted
from reverie_server.cli.commands.layout import (
    add_layout_flags,
    layout_files,
    note_unmet,
    show_layout,
    write_layout,
)
from reverie_server.cli.connect import add_graph_flags, open_api
from reverie_server.cli.flags import Args, Flags, chosen
from reverie_server.cli.lines import arriving_lines
from reverie_server.cli.output import emit, listed, note, say
from reverie_server.cli.remarks import note_cues, note_unknown
from reverie_server.cli.scene_flags import add_scene_flags, add_steering_flags, scene_options


def imagine(flags: Flags) -> int:
    flags.add("--each", metavar="FILE", help="a scene for each line (- for standard input)")
    flags.add("--sense", type=int, metavar="N", help="stay within a sense from `reverie senses`")
    flags.add("--alternatives", type=int, metavar="K", help="up to K distinct scenes, ranked")
    flags.switch("--layout", "also place the labels in a picture")
    add_layout_flags(flags)
    add_scene_flags(flags)
    args = flags.parse()
    has_cues = args.cues or args.text is not None
    if has_cues if args.each else not (has_cues or args.count or args.relation):
        raise InvalidArgument("Give cues or --text, or else --each FILE, as in `reverie imagine mouse`.")
    files = layout_files(args)
    if files and args.each:
        raise InvalidArgument("A file holds one layout. With --each, use --layout --json.")
    if args.each:
        return _imagine_each(args)
    with open_api(args) as api:
        scene = api.imagine(args.cues, **scene_options(args, is_drawn=bool(files)))
        _show(api, scene, args, is_first=True)
    if scene.layout:
        write_layout(scene.layout, files, args)
    return 0


def _imagine_each(args: Args) -> int:
    total = failures = 0
    with arriving_lines(args.each, args.encoding) as batches, open_api(args) as api:
        for cues in batches:
            for cue, result in zip(cues, api.imagine_each(cues, **scene_options(args)), strict=True):
                if isinstance(result, Scene):
                    _show(api, result, args, is_first=total == failures)
                else:
                    failures += 1
                    emit(result.to_dict())
                    say(f"{cue}: (error) {result}")
                total += 1
            sys.stdout.flush()  # whoever writes the cues may be waiting for these scenes
    if failures:
        note(f"reverie: {failures:,} of {total:,} cues gave no scene.")
    return int(failures > 0)


def _show(api: Api, first: Scene, args: Args, is_first: bool) -> None:
    if is_first:
        note_unknown(api, first.unknown, first.graph)
    note_cues(first)
    if first.layout:
        note_unmet(first.layout)
    for scene in replace(first, alternatives=()), *first.alternatives[1:]:
        emit(scene)
        say(scene_line(scene) if args.each else _report(scene, args))
        if scene.layout and args.layout:
            show_layout(scene.layout)


def senses(flags: Flags) -> None:
    add_scene_flags(flags)
    with open_api(args := flags.parse()) as api:
        found = api.senses(args.cues, **scene_options(args))
        note_unknown(api, found[0].scene.unknown, found[0].scene.graph)
    note_cues(found[0].scene)
    for sense in found:
        emit(sense)
        place = f", {sense.place}" if sense.place else ""
        say(f"Sense {sense.number}{place} ({sense.share:.0%}): {listed(sense.labels)}")
        say(f"  {scene_line(sense.scene)}")


def trace(flags: Flags) -> None:
    flags.add("--sense", type=int, metavar="N", help="stay within a sense from `reverie senses`")
    add_scene_flags(flags)
    with open_api(args := flags.parse()) as api:
        for step in api.trace(args.cues, **scene_options(args)):
            emit(step)
            say(f"{step.iteration:>4}  {step.coherence:.3f}  {listed(step.imagined)}{_details(step)}")
            if scene := step.scene:
                note_unknown(api, scene.unknown, scene.graph)
                note_cues(scene)
                say(_report(scene, args))


def _details(step: Step) -> str:
    parts = [f"{name} {listed([label])}" for name, label in step.labels.items()]
    parts += [f"{name} {number:.4g}" for name, number in step.numbers.items()]
    for name, vector in step.vectors.items():
        highest = heapq.nlargest(3, vector, key=vector.__getitem__)
        parts.append(f"{name}: " + ", ".join(f"{listed([label])} {vector[label]:.2f}" for label in highest))
    return f"  [{'; '.join(parts)}]" if parts else ""


def wander(flags: Flags) -> None:
    flags.add("--steps", type=int, help="how many scenes: 1 to 100 (default 5)")
    flags.switch("--layout", "also place each scene's labels in a picture")
    flags.add("--pictures", type=Path, metavar="FOLDER", help="draw the scenes, in a new folder")
    add_scene_flags(flags)
    args = flags.parse()
    if not args.cues and args.text is None:
        raise InvalidArgument("Give a cue or --text, as in `reverie wander mouse`.")
    with open_api(args) as api:
        daydream = api.wander(args.cues, args.steps, **scene_options(args, is_drawn=bool(args.pictures)))
        note_unknown(api, daydream[0].unknown, daydream[0].graph)
    note_cues(daydream[0])
    if args.pictures:
        args.pictures.mkdir(parents=True)
    for number, scene in enumerate(daydream, 1):
        emit(scene)
        say(scene_line(scene))
        if args.layout and scene.layout:
            show_layout(scene.layout)
        if args.pictures and scene.layout:
            (args.pictures / f"{number:03}.svg").write_text(scene.layout.to_svg(), encoding="utf-8")
    say(f"  each scene's cue is its link to the last; {_origin(daydream[0])}")
    if not daydream.complete:
        note(f"It ended after {counted(len(daydream), 'scene')}, because no telling label led any further.")


def elaborate(flags: Flags) -> None:
    flags.add("labels", nargs="*", metavar="LABEL", help="the labels of a scene")
    flags.add("--scene", metavar="FILE", help="or a scene that --json wrote (- for standard input)")
    flags.add("--add", type=int, help="how many labels to add (default 1)")
    flags.add("--about", metavar="LABEL", help="add what goes with this label of the scene")
    flags.add("--seed", type=int, help="repeats an answer")
    flags.switch("--layout", "place the labels, if the scene has no layout")
    add_layout_flags(flags)
    add_steering_flags(flags)
    add_graph_flags(flags)
    args = flags.parse()
    if bool(args.labels) == bool(args.scene):
        raise InvalidArgument("Give a scene's labels, or else --scene FILE from `reverie imagine --json`.")
    files, old = layout_files(args), _read_scene(args.scene) if args.scene else args.labels
    options = chosen(args, "add", "about", "seed", "aspect", "exclude", "allow", "graph")
    with open_api(args) as api:
        scene = api.elaborate(old, layout=args.layout or bool(files), **options)
        note_unknown(api, scene.unknown, scene.graph)
    if not scene.complete:
        note("Fewer labels were added than you asked for, because no others go with the scene.")
    emit(scene)
    say(scene_line(scene))
    if scene.layout:
        show_layout(scene.layout)
        write_layout(scene.layout, files, args)


def _read_scene(path: str) -> Scene:
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        fields = json.loads(content)
        fields["phrases"] = [
            Phrase(each["text"], tuple(Match(**match) for match in each["matches"]), each["negated"])
            for each in fields["phrases"]
        ]
        if layout := fields["layout"]:
            layout["objects"] = [LayoutObject(**each) for each in layout["objects"]]
            layout["description"] = Description(**layout["description"])
            fields["layout"] = Layout(**layout)
        scene_message(scene := Scene(**fields))  # which finds a value of the wrong type
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InvalidArgument(
            f"{path} does not hold one scene, as `reverie imagine --json` writes it."
        ) from None
    return scene


def scene_line(scene: Scene) -> str:
    return f"{listed(scene.cues)}: {listed(scene.imagined) or '(nothing)'}"


def _report(scene: Scene, args: Args) -> str:
    """Return the scene's line, and under it how the search went."""
    remarks = [f"coherence {scene.coherence:.3f}"]
    if scene.merit is not None and getattr(args, "alternatives", None):
        remarks.append(f"merit {scene.merit:.2f}")
    if scene.proven_images:
        remarks.append(f"provably in {counted(scene.proven_images, 'image')}")
    if not scene.complete:
        which = "labels outside --exclude" if args.exclude else "labels"
        remarks.append(f"short: too few {'known labels in --allow' if args.allow else which} co-occur")
    remarks += (f"{quoted(a)} and {quoted(b)} never share an image" for a, b in scene.cues_apart)
    if scene.threshold_met is False:
        remarks.append("below the threshold")
    if scene.converged is False:
        remarks.append(f"unsettled after {scene.iterations} steps")
    return f"{scene_line(scene)}\n  {', '.join(remarks)}; {_origin(scene)}"


def _origin(scene: Scene) -> str:
    return f"{scene.solver} on {scene.graph}, seed {scene.seed}"
