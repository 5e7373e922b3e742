"""Small corpora whose right reading is known, and ways to write and read them."""

import csv
import io
import json
import warnings

import pytest

from reverie_graph.corpus import ReadOptions, read_corpus
from reverie_graph.errors import CorpusError, CorpusWarning
from reverie_graph.graph import BOX_SCALE

# With the labels that table libraries and headers are apt to take for something else.
IMAGES = {
    "img1": ["cat", "sofa", "table lamp", "none"],
    "img2": ["dog", "man, old", "na", '12" ruler'],
    "img3": ["cat", "café", "true", "no", "null"],
    "img4": ["image", "label", "id", "tag"],
    "img5": ["boat, fishing", "sea", "1984"],
}
EXPECTED = {image: set(labels) for image, labels in IMAGES.items()}
PAIRS = [[image, label] for image, labels in IMAGES.items() for label in labels]
WIDE = [[image, *labels] for image, labels in IMAGES.items()]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def saved(folder, files):
    for name, content in files.items():
        write(folder / name, content if isinstance(content, str | bytes) else json.dumps(content))
    return folder


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(*paths, min_labels=1, **options):
    with warnings.catch_warnings(action="ignore", category=CorpusWarning):  # they are in the summary too
        return read_corpus(paths, ReadOptions(min_labels=min_labels, **options))


def images_of(corpus):
    graph = corpus.graph
    rows = graph.images.has_label.tolil().rows
    return {
        image: {graph.labels[at] for at in row} for image, row in zip(graph.images.ids, rows, strict=True)
    }


def refusal(*paths, **options):
    with pytest.raises(CorpusError) as caught:
        read(*paths, **options)
    return str(caught.value)


def round_line(image, word, *guesses):
    events = "((3150 b)((b)(245 50)))" + "".join(f"((5090 p)((g)({guess})))" for guess in guesses)
    return f"(n)(({image})({word}))(1.7.2.4.7.2005)(297 212)(b 1003 p applet1)({events})\n"


def probabilities_of(graph):
    """Return {a: {b: P(b|a)}}, as SOILIE's matrix holds it."""
    pairs = graph.pair_images.tolil()
    rows = zip(graph.labels, graph.label_images.tolist(), pairs.rows, pairs.data, strict=True)
    return {
        a: {graph.labels[b]: shared / n for b, shared in zip(to, counts, strict=True)}
        for a, n, to, counts in rows
    }


def boxes_of(corpus):
    """Return {image: {label: [box, …]}} in fractions, for the labels that have boxes."""
    graph, found = corpus.graph, {}
    if (boxes := graph.images.boxes) is not None:
        links = graph.images.has_label.tocoo()
        for link, (image, label) in enumerate(zip(links.row, links.col, strict=True)):
            if len(own := boxes.corners[boxes.bounds[link] : boxes.bounds[link + 1]] / BOX_SCALE):
                found.setdefault(graph.images.ids[image], {})[graph.labels[label]] = own.tolist()
    return found
