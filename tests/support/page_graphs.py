"""The graphs that the page is tested on."""

from reverie_graph.graph import LabelGraph
from tests.support.boxed import images_of
from tests.support.corpora import graph_of

DEMO = "page demo"
PLAIN = "page plain"
ODD = 'odd "graph" \'\\u0022 <i>'
ODD_LABELS = [
    "smith, john",
    'it\'s "quoted"',
    "<img src=x onerror=alert(1)>",
    "back\\slash\\",
    "\\u0022 \\u005c\\\\u0027",
    "a&cue=b#c+d %41",
    "$cue ${x} `y` {z}",
    "\x1b[31mred\u202edesrever",
    "猫 🐈 مرحبا",
    "__proto__",
    "long " * 150 + "label",
]


def odd_graph():
    """The last label has no box."""
    boxes = {
        label: (at / 12, at / 15, at / 12 + 0.2, at / 15 + 0.3) for at, label in enumerate(ODD_LABELS[:-1])
    }
    images = ODD_LABELS, ODD_LABELS[:4], ODD_LABELS[2:7]
    labels = sorted(ODD_LABELS)
    return LabelGraph.count(
        labels, images_of([{label: boxes.get(label) for label in image} for image in images], labels)
    )


def plain_graph():
    """It has no boxes. Its "piano" is rare, its "dog" is qualified, and its "castle" has long neighbours."""
    music = [["instrument, piano", "chair", "woman", "room", f"tune {number % 5}"] for number in range(30)]
    dogs = [["dog - non-specific", "field", "man", "horse", "tree"]] * 9 + [
        ["dog, spaniel", "field", "man"]
    ] * 3
    castle = [
        "castle",
        "townscape, distant",
        "fortification",
        "mountain range",
        "river, rhine",
        "boat, sailing",
    ]
    return graph_of([*music, *dogs, ["piano", "lake", "hill"], castle, castle[:3], castle[2:]])
