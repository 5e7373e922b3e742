"""Sheets of pictures, for a reader who judges whether each is believable.

    python -m benchmarks.pictures CORPUS TEXTS FOLDER [--temperature 1]

TEXTS has a cue or a sentence on each line. A sheet shows the pictures with those lines, and nothing else.
"""

import argparse
import io
from pathlib import Path

from font_source_sans_pro import font_directory
from PIL import Image, ImageDraw, ImageFont

from reverie import NotFound
from reverie_server import Engine

WIDTH, HEIGHT, CAPTION, GAP = 480, 360, 40, 10
ON_A_SHEET = 9


def sheet(pictures, columns):
    """Return one image of some PNGs, which are given by their captions."""
    rows = -(-len(pictures) // columns)
    whole = Image.new("RGB", (columns * (WIDTH + GAP) - GAP, rows * (HEIGHT + CAPTION)), "white")
    for at, (caption, png) in enumerate(pictures.items()):
        left, top = at % columns * (WIDTH + GAP), at // columns * (HEIGHT + CAPTION)
        font = ImageFont.truetype(
            Path(font_directory) / "SourceSansPro-Regular.ttf", min(24, 950 // len(caption))
        )
        whole.paste(Image.open(io.BytesIO(png)), (left, top))
        ImageDraw.Draw(whole).text(
            (left + WIDTH / 2, top + HEIGHT + CAPTION / 2), caption, "#333", font, "mm"
        )
    return whole


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus")
    parser.add_argument("texts", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--temperature", type=float, action="append", help="may repeat; the default is 0")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with Engine.from_corpus(args.corpus) as engine:
        for temperature in args.temperature or [0]:
            pictures = []
            for seed, text in enumerate(args.texts.read_text("utf-8").splitlines()):
                try:
                    scene = engine.imagine(
                        text=text, solver="evidence", temperature=temperature, seed=seed, layout=True
                    )
                except NotFound as error:
                    print(error)
                else:
                    pictures.append((text, scene.layout.to_png(WIDTH)))
            for start in range(0, len(pictures), ON_A_SHEET):
                path = args.folder / f"{temperature:g}-{start // ON_A_SHEET + 1}.png"
                sheet(dict(pictures[start : start + ON_A_SHEET]), 3).save(path)
                print(path)


if __name__ == "__main__":
    main()
