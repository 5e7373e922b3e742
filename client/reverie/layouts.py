"""A scene laid out, and the forms that other tools read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from reverie.descriptions import Description, Statement
from reverie.errors import InvalidArgument
from reverie.messages import read
from reverie.result_base import Result
from reverie_protos.v1 import reverie_pb2 as pb

_GLIGEN_BOXES = 30  # it drops any more in silence


class Box(NamedTuple):
    """A region of a picture, in fractions of its width and height, from the top left."""

    xmin: float
    ymin: float
    xmax: float
    ymax: float

    @classmethod
    def from_message(cls, corners: Sequence[float]) -> Self:
        return cls(*corners[:])


@dataclass(frozen=True, slots=True)
class Relation:
    """Something that a layout shows: `label` is above, inside, beside or larger than `other`."""

    label: str
    relation: str
    other: str
    share: float  # of the corpus's images in which it is so too
    images: int  # that have a box for both


class LayoutObject(NamedTuple):
    """One thing in a layout. The .proto describes each field."""

    id: str
    label: str
    box: Box
    depth: float = 0
    drawing: str = ""
    sort: str = "thing"
    colour: str = ""
    owner: str = ""
    mirrored: bool = False
    pinned: bool = False
    asked: bool = False
    from_vocabulary: bool = False


@dataclass(frozen=True, repr=False)
class Layout(Result):
    """The objects of a scene, in a picture. A notebook shows it.

    `boxes`, `order` and `relations` cover each label's first object only.
    """

    boxes: dict[str, Box] = field(hash=False)
    order: tuple[str, ...]  # for drawing, the rearmost first
    relations: tuple[Relation, ...]
    pinned: tuple[str, ...]
    without_boxes: tuple[str, ...]  # the corpus never boxes these, so they are placed neutrally
    pictograms: dict[str, str] = field(hash=False)
    method: str
    temperature: float
    seed: int
    graph: str
    version: str
    objects: tuple[LayoutObject, ...]  # the rearmost first
    backdrop: tuple[LayoutObject, ...]
    caption: tuple[str, ...]  # the labels that are no things
    unmet: tuple[Statement, ...]
    ignored: tuple[str, ...]
    aspect: float
    night: bool
    description: Description  # `layout(description=…)` places the same objects again

    @classmethod
    def from_message(cls, layout: pb.Layout) -> Self:
        regions = layout.regions[:]
        return read(
            cls,
            layout,
            boxes={region.label: Box.from_message(region.box) for region in regions},
            pinned=tuple(region.label for region in regions if region.pinned),
            without_boxes=tuple(region.label for region in regions if region.without_boxes),
            pictograms={region.label: region.pictogram for region in regions if region.pictogram},
        )

    def to_svg(self, style: str = "picture", names: bool = True) -> str:
        """Return an illustration, or with the style "boxes" a diagram."""
        from reverie import drawing  # most programs draw nothing, and the command line must start quickly

        return drawing.draw(self, style, names)

    def to_png(self, width: int = 1280, style: str = "picture", names: bool = True) -> bytes:
        """Return the same drawing as the content of a PNG file, `width` pixels across."""
        from reverie import drawing

        return drawing.png(self.to_svg(style, names), width)

    _repr_svg_ = to_svg

    def to_coco(self, width: int = 640, height: int = 480, image_id: int = 1) -> dict[str, Any]:
        """Return the content of a COCO annotations file, for one image of this size in pixels."""
        things = self._things()
        categories = {
            label: number for number, label in enumerate(sorted({each.label for each in things}), 1)
        }
        annotations = []
        for number, each in enumerate(things, 1):
            xmin, ymin, xmax, ymax = each.box
            bbox = [xmin * width, ymin * height, (xmax - xmin) * width, (ymax - ymin) * height]
            ids = {"id": number, "image_id": image_id, "category_id": categories[each.label]}
            shape = {"bbox": bbox, "area": bbox[2] * bbox[3], "segmentation": [], "iscrowd": 0}
            annotations.append(ids | shape)
        return {
            "info": {"description": f"Imagined by Reverie from {self.graph}", "version": self.version},
            "images": [{"id": image_id, "file_name": f"{image_id}.png", "width": width, "height": height}],
            "annotations": annotations,
            "categories": [{"id": number, "name": label} for label, number in categories.items()],
        }

    def to_gligen(self) -> dict[str, Any]:
        """Return keyword arguments for a layout-to-image model, as diffusers' GLIGEN pipeline names them."""
        if len(things := self._things()) > _GLIGEN_BOXES:
            raise InvalidArgument(f"GLIGEN takes {_GLIGEN_BOXES} boxes, and this layout has {len(things)}.")
        return {
            "prompt": ", ".join(self.boxes),
            "gligen_phrases": [f"{each.colour} {each.label}".strip() for each in things],
            "gligen_boxes": [list(each.box) for each in things],
        }

    def _things(self) -> list[LayoutObject]:
        return [each for each in self.objects if each.sort not in ("place", "quality")]
