"""List where the vocabulary and WordNet disagree, for someone to judge.

    python scripts/check_vocabulary.py [WORDNET_FOLDER]

It reads the files of Debian's wordnet-base. WordNet is often the one that is wrong for a picture:
its first "chicken" is the meat. A word that WordNet lacks is not judged.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

from reverie_graph.vocabulary import Entry, entries, kinds, senses

DEBIAN_FOLDER = "/usr/share/wordnet"


class WordNet:
    """WordNet's nouns. A synset is known by its offset."""

    def __init__(self, folder: Path) -> None:
        self._synsets = {row[0]: row[-int(row[2]) :] for row in _rows(folder / "index.noun")}
        self._parents = {
            row[0]: [row[at + 1] for at, field in enumerate(row) if field in ("@", "@i")]
            for row in _rows(folder / "data.noun")
        }

    def synsets(self, word: str) -> list[str]:
        """Return the word's synsets, the commonest first."""
        return self._synsets.get(word.replace(" ", "_"), [])

    def with_ancestors(self, synsets: Iterable[str]) -> set[str]:
        """Return the synsets and everything that they are kinds of."""
        return {found for one in synsets for found in (one, *self.with_ancestors(self._parents[one]))}


def _rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text("utf-8").splitlines():
        if not line.startswith(" "):  # the licence
            yield line.partition("|")[0].split()


def disputed_synonyms(wordnet: WordNet) -> Iterator[str]:
    """Yield the synonyms that in no sense are the row's word, a kind of it, or its kind."""
    for entry in entries().values():
        own = set(wordnet.synsets(entry.word))
        for name in entry.names[1:]:
            other = set(wordnet.synsets(name))
            related = own & wordnet.with_ancestors(other) or other & wordnet.with_ancestors(own)
            if own and other and not related:
                yield f"{entry.name} = {name}"


def disputed_kinds(wordnet: WordNet) -> Iterator[str]:
    """Yield the rows that under no name and in no sense belong to their kind."""

    def synsets(entry: Entry) -> set[str]:
        return {synset for name in entry.names for synset in wordnet.synsets(name)}

    for entry in entries().values():
        if entry.kind:
            own, broader = synsets(entry), synsets(entries()[entry.kind])
            if own and broader and broader.isdisjoint(wordnet.with_ancestors(own)):
                yield f"{entry.name} < {entry.kind}"


def missed_synonyms(wordnet: WordNet) -> Iterator[str]:
    """Yield the unrelated rows whose words have one first sense."""
    for rows in _by_first_sense(wordnet).values():
        for one, other in combinations(rows, 2):
            if not _related(one, other):
                yield f"{one.name} = {other.name}"


def missed_kinds(wordnet: WordNet) -> Iterator[str]:
    """Yield each row with the unrelated rows that are kinds of it, by their words' first senses."""
    by_sense = _by_first_sense(wordnet)
    members: dict[Entry, list[Entry]] = {}
    for synset, rows in by_sense.items():
        for ancestor in sorted(wordnet.with_ancestors([synset]) - {synset}):
            for broader in by_sense.get(ancestor, ()):
                members.setdefault(broader, []).extend(row for row in rows if not _related(row, broader))
    for broader, rows in members.items():
        # Mending a row's kind mends the row.
        names = {row.name for row in rows}
        if highest := [row.name for row in rows if row.kind not in names]:
            yield f"{broader.name} > {', '.join(highest)}"


def _by_first_sense(wordnet: WordNet) -> dict[str, list[Entry]]:
    """Group the default senses. Qualities are left out, since they are padding whatever their kind."""
    groups: dict[str, list[Entry]] = {}
    for entry in entries().values():
        if senses(entry.word)[0] is entry and entry.sort != "quality":
            for first in wordnet.synsets(entry.word)[:1]:
                groups.setdefault(first, []).append(entry)
    return groups


def _related(one: Entry, other: Entry) -> bool:
    return one in kinds(other) or other in kinds(one)


def main() -> None:
    """Print each list of disagreements."""
    wordnet = WordNet(Path(sys.argv[1] if len(sys.argv) > 1 else DEBIAN_FOLDER))
    for check in (disputed_synonyms, disputed_kinds, missed_synonyms, missed_kinds):
        findings = list(check(wordnet))
        print(f"# {check.__name__.replace('_', ' ').capitalize()}: {len(findings)}", *findings, sep="\n")


if __name__ == "__main__":
    main()
