"""How often typed words find the intended label, and how long that takes.

    python -m benchmarks.words PATH... [--misses]

Each path is Tate or ADE20K, and has "tate" or "ade20k" in its name. docs/methods/words.md has the figures.

The lists in word_lists/ are model-labelled. A line has a corpus, a kind of text, the text, and then a cell
for each label intended, in which " | " parts answers that are equally right. Never change them to suit a
result.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.echo import echo
from benchmarks.harness import Figure, seconds
from reverie_graph.corpus import read_corpus
from reverie_server.words.lexicon import Lexicon
from reverie_server.words.matches import FEW_IMAGES

LISTS = Path(__file__).with_name("word_lists")
CORPORA = ("ade20k", "tate")
NAMES = ("first", "fresh", "third", "fourth")
REPEATS = 5


def listed(name, corpus):
    """Return a list's (kind, text, intended) for one corpus."""
    lines = [line.split("\t") for line in (LISTS / f"{name}.tsv").read_text("utf-8").splitlines()]
    return [
        (kind, text, [cell.split(" | ") for cell in cells])
        for of, kind, text, *cells in lines
        if of == corpus
    ]


def misses(lexicon, label_images, entries):
    """Return the entries whose phrases' first labels are not the intended ones, no more and no fewer."""
    missed = []
    for kind, text, intended in entries:
        phrases = lexicon.resolve(text, label_images).phrases
        firsts = [phrase.matches[0].label for phrase in phrases if phrase.matches]
        if len(firsts) != len(intended) or not all(map(list.__contains__, intended, firsts)):
            missed.append((kind, text, firsts))
    return missed


def processor_seconds(function, *args):
    started = time.process_time()
    function(*args)
    return time.process_time() - started


def warm_seconds(function, *args):
    return np.median([processor_seconds(function, *args) for _ in range(REPEATS + 1)][1:])


def measure(bench):
    graph, counts = bench.graph, bench.graph.label_images
    started = time.process_time()
    lexicon = Lexicon(graph.labels, graph.synonyms)
    yield Figure("words: build", time.process_time() - started)
    rare = np.flatnonzero(counts <= FEW_IMAGES).tolist()
    hints = [processor_seconds(lexicon.commoner, index, counts) for index in rare]
    yield Figure("words: a rare cue's hint, first time", np.median(hints or [0]))
    yield Figure("words: complete 'ca'", warm_seconds(lexicon.complete, "ca", counts, 20))
    with echo() as call:
        floor = np.median([seconds(call) for _ in range(1000)])
    texts = [text for name in NAMES for corpus in CORPORA for _, text, _ in listed(name, corpus)]

    def resolving(way, baseline, within):
        times = [warm_seconds(lexicon.resolve, text, counts) for text in texts]
        yield Figure(f"words: resolve {way}, median", np.median(times), baseline, within=within)
        yield Figure(f"words: resolve {way}, slowest", max(times), baseline, within=within)

    yield from resolving("without meaning", floor, 5)
    yield Figure("words: prepare", processor_seconds(lexicon.prepare))
    if not lexicon.meaning_note(counts):
        yield from resolving("with meaning", None, None)
    new = [processor_seconds(lexicon.extend, [f"boat, new {number}"]) for number in range(1000)]
    yield Figure("words: a new label", np.median(new))


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.words", description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--misses", action="store_true", help="show each miss")
    args = parser.parse_args()
    for path in args.paths:
        corpus = next((name for name in CORPORA if name in path.name), None)
        if corpus is None:
            parser.error(f"{path.name} is named for neither of {' and '.join(CORPORA)}.")
        graph = read_corpus([path]).graph
        lexicon = Lexicon(graph.labels, graph.synonyms)
        report(f"{path.name} without meaning", lexicon, graph.label_images, corpus, args.misses)
        lexicon.prepare()
        if note := lexicon.meaning_note(graph.label_images):
            print(note)
        else:
            report(f"{path.name} with meaning", lexicon, graph.label_images, corpus, args.misses)


def report(title, lexicon, label_images, corpus, show_misses):
    groups = {name: listed(name, corpus) for name in NAMES}
    for entry in listed("absent", corpus):
        groups.setdefault(entry[0], []).append(entry)
    for name, entries in groups.items():
        missed = misses(lexicon, label_images, entries)
        print(f"{title}, {name}: {len(entries) - len(missed)} of {len(entries)} right")
        for kind, text, firsts in missed if show_misses else ():
            print(f"    {text} ({kind}): {'; '.join(firsts) or 'no match'}")


if __name__ == "__main__":
    main()
