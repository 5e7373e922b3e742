"""A scene laid out, and the forms that other tools read."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from reverie.result_base import Result
from reverie_protos.v1 import reverie_pb2 as pb


class Box(NamedTuple):
    """A region of a picture, in fractions of its width and height, from the top left."""

    xmin: float
    ymin: float
    xmax: float
    ymax: float


@dataclass(frozen=True, slots=True)
class Relation:
    """Something that a layout shows: `label` is above, inside, beside or larger than `other`."""

    label: str
    relation: str
    other: str
    share: float  # of the corpus's images in which it is so too
    images: int  # that have a box for both


@dataclass(frozen=True, repr=False)
class Layout(Result):
    """A box for each label. A notebook shows it as a picture."""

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

    @classmethod
    def from_message(cls, layout: pb.Layout) -> Self:
        regions = layout.regions[:]
        return cls(
            {region.label: Box(*region.box[:]) for region in regions},
            tuple(layout.order[:]),
            tuple(Relation(r.label, r.relation, r.other, r.share, r.images) for r in layout.relations[:]),
            tuple(region.label for region in regions if region.pinned),
            tuple(region.label for region in regions if region.without_boxes),
            {region.label: region.pictogram for region in regions if region.pictogram},
            layout.method,
            layout.temperature,
            layout.seed,
            layout.graph,
            layout.version,
        )

    def to_svg(self) -> str:
        """Return the drawing."""
        from reverie.picture import (
            draw,  # most programs draw nothing, and the command line must start quickly
        )

        return draw({label: self.boxes[label] for label in self.order}, self.pictograms, self.without_boxes)

    _repr_svg_ = to_svg

    def to_coco(self, width: int = 640, height: int = 480, image_id: int = 1) -> dict[str, Any]:
        """Return the content of a COCO annotations file, for one image of this size in pixels."""
        categories = {label: number for number, label in enumerate(sorted(self.boxes), 1)}
        annotations = []
        for number, label in enumerate(self.order, 1):
            xmin, ymin, xmax, ymax = self.boxes[label]
            bbox = [xmin * width, ymin * height, (xmax - xmin) * width, (ymax - ymin) * height]
            ids = {"id": number, "image_id": image_id, "category_id": categories[label]}
            annotations.append(ids | {"bbox": bbox, "area": bbox[2] * bbox[3], "iscrowd": 0})
        return {
            "info": {"description": f"Imagined by Reverie from {self.graph}", "version": self.version},
            "images": [{"id": image_id, "file_name": f"{image_id}.png", "width": width, "height": height}],
            "annotations": annotations,
            "categories": [{"id": number, "name": label} for label, number in categories.items()],
        }

    def to_gligen(self) -> dict[str, Any]:
        """Return keyword arguments for a layout-to-image model, as diffusers' GLIGEN pipeline names them."""
        return {
            "prompt": ", ".join(self.boxes),
            "gligen_phrases": list(self.order),
            "gligen_boxes": [list(self.boxes[label]) for label in self.order],
        }
