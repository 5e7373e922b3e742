"""Make the README's strip of pictures, from four sentences and the demo.

python -m scripts.strip
"""

from pathlib import Path

from benchmarks.pictures import WIDTH, sheet
from reverie_server import Engine

SENTENCES = [
    "two cats under a table",
    "a red car in front of a house",
    "a girl and her dog on the beach",
    "an astronaut riding a horse",
]

if __name__ == "__main__":
    with Engine.from_corpus("demo") as engine:
        layouts = {text: engine.imagine(text=text, layout=True, seed=1).layout for text in SENTENCES}
    pictures = {text: layout.to_png(WIDTH, names=False) for text, layout in layouts.items()}
    sheet(pictures, len(pictures)).save(Path(__file__).parents[1] / "docs" / "strip.png", optimize=True)
