"""What the commands say about a request that may not be what its author meant."""

from collections.abc import Sequence

from reverie import InvalidArgument, NotFound, Scene
from reverie.calls import Api
from reverie.text import counted, quoted
from reverie_server.cli.output import listed, note

_EXPLAINED = 5


def note_unknown(api: Api, unknown: Sequence[str], graph: str) -> None:
    """Name the labels that were passed over, the first few with what may have been meant."""
    for label in unknown[:_EXPLAINED]:
        try:
            api.neighbours(label, graph=graph, limit=0)
        except (NotFound, InvalidArgument) as error:
            note(f"Passed over: {error}")
    if rest := unknown[_EXPLAINED:]:
        note(f"Also unknown: {listed(rest[:10])}{', …' * (len(rest) > 10)}")


def note_ignored(words: Sequence[str]) -> None:
    if words:
        note(f"Not used: {listed(words)}.")


def note_cues(scene: Scene) -> None:
    for phrase in scene.phrases:
        taken = ", ".join(f"{quoted(match.label)} ({match.how})" for match in phrase.matches)
        verb = "Left out" if phrase.negated else "Took"
        note(f"{f'{verb} {taken} for' if taken else 'No label matches'} {quoted(phrase.text)}.")
    unmatched = {phrase.text for phrase in scene.phrases if not phrase.matches}
    note_ignored([word for word in scene.ignored if word not in unmatched])
    for rare in scene.rare_cues:
        note(
            f"{quoted(rare.cue)} is on only {counted(rare.cue_images, 'image')}. "
            f"Did you mean {quoted(rare.label)}, which is on {rare.images:,}?"
        )
