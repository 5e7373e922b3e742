"""Make the README's strip of pictures, from four sentences and the demo.

python scripts/strip.py
"""

import io
from pathlib import Path

from font_roboto import font_directory
from PIL import Image, ImageDraw, ImageFont

from reverie_server import Engine

SENTENCES = [
    "two cats under a table",
    "a red car in front of a house",
    "a girl and her dog on the beach",
    "an astronaut riding a horse",
]
WIDTH, HEIGHT, GAP, CAPTION = 480, 360, 10, 44


def main():
    strip = Image.new("RGB", (len(SENTENCES) * (WIDTH + GAP) - GAP, HEIGHT + CAPTION), "white")
    font = ImageFont.truetype(Path(font_directory) / "Roboto-Regular.ttf", 26)
    with Engine.from_corpus("demo") as engine:
        for at, sentence in enumerate(SENTENCES):
            layout, left = engine.imagine(text=sentence, layout=True, seed=1).layout, at * (WIDTH + GAP)
            strip.paste(Image.open(io.BytesIO(layout.to_png(WIDTH, names=False))), (left, 0))
            ImageDraw.Draw(strip).text((left + WIDTH / 2, HEIGHT + CAPTION / 2), sentence, "#333", font, "mm")
    strip.save(Path(__file__).parents[1] / "docs" / "strip.png", optimize=True)


if __name__ == "__main__":
    main()
