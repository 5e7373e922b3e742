"""A renderer has models of only some objects, as SOILIE-3D has, and wants scenes of 3 to 8 of them.

python examples/allow_list.py [CUE]
"""

import sys

from reverie import Client, ReverieError

# Names that the graph lacks are only listed, in Scene.unknown, so a renderer can pass its whole catalogue.
MODELS = [
    "bed", "blanket", "book", "bookshelf", "chair", "clock", "curtain", "desk", "keyboard", "lamp", "laptop",
    "mirror", "monitor", "mug", "pillow", "plant", "rug", "sofa", "table", "utah teapot", "wardrobe",
]  # fmt: skip


def main(cue: str = "bed") -> None:
    with Client() as client:
        for size in range(3, 9):
            scene = client.imagine(cue, graph="demo", size=size, allow=MODELS, seed=1)
            if not scene.complete:
                print(f"Too few models go with {cue} for a scene of {size}.")
                break
            print(f"{size} objects: {', '.join(scene.labels)}")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:2])
    except ReverieError as error:
        sys.exit(str(error))
