"""How to read a corpus."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from reverie_graph.boxes import BoxForm
from reverie_graph.errors import CorpusError

_SPELT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "newline": "\n"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus. What is left as None is taken from the files, where that is certain."""

    min_labels: int = 1  # images with fewer distinct labels are dropped
    format: str | None = None  # a name in readers.FORMATS
    encoding: str | None = None
    drop_labels: Collection[str] = ()
    merge_labels: Mapping[str, str] = field(default_factory=dict)  # from each synonym to the label kept
    shared_ids: Literal["merge", "separate"] | None = None  # whether one id in two files is one image
    boxes: str | None = None  # their order, their units or both, as in "xywh,pixels"; "none" ignores them
    image_sizes: str | None = None  # for boxes in pixels: "640x480", a file of sizes, or a folder of pictures
    class_names: str | None = None  # the path of a list that names class numbers or machine ids
    labels_as_written: bool = False  # take labels as they are, even if they look like numbers or scores
    strip_scores: bool = False  # a number after a label, as in "cat:2", is its score or count

    # Tables. A column is given by its name, or by its number from 1.
    header: bool | None = None
    id_column: str | Sequence[str] | None = None  # several make one id; "none" for a table without ids
    label_columns: Sequence[str] = ()
    ignore_columns: Sequence[str] = ()
    box_columns: Sequence[str] = ()  # one of whole boxes or four of numbers, then perhaps width and height
    presence_column: str | None = None  # says whether a row's label is in the image; "none" if no column does
    delimiter: str | None = None  # between cells
    label_separator: str | None = None  # between the labels in one cell; "none" keeps cells whole
    sheet: str | None = None

    # Nested records. These are the parts of a readers.nested.forms.JsonForm.
    images_path: str | None = None
    id_path: str | None = None
    size_path: str | None = None
    objects_path: str | None = None
    label_path: str | None = None
    box_path: str | None = None

    total_images: int | None = None  # behind a matrix of probabilities
    papers_filter: bool = False  # skip Peekaboom rounds that contain an "x"
    min_confidence: float | None = None  # labels that a detector scored lower are left out

    @property
    def keeps_boxes(self) -> bool:
        return self.boxes is None or self.boxes.lower() != "none"

    @property
    def id_columns(self) -> list[str]:
        given = [self.id_column] if isinstance(self.id_column, str) else self.id_column or ()
        return [name for name in given if name != "none"]

    @property
    def paths(self) -> dict[str, Any]:
        """The paths that are given, by their names in a form."""
        parts = ("images", "id", "size", "objects", "label", "box")
        return {part: path for part in parts if (path := getattr(self, f"{part}_path"))}

    def __post_init__(self) -> None:
        for name in ("delimiter", "label_separator"):
            if isinstance(mark := getattr(self, name), str):
                object.__setattr__(self, name, _SPELT.get(mark.lower(), mark))
        if not isinstance(self.id_column, str | None):
            if len(given := tuple(self.id_column)) > 1 and "none" in given:
                raise CorpusError("--id-column none cannot go with another --id-column.")
            object.__setattr__(self, "id_column", given if len(given) > 1 else next(iter(given), None))
        if not isinstance(self.boxes, str | None):
            raise CorpusError(f'boxes takes text, such as "xywh,pixels" or "none", not {self.boxes!r:.40}.')
        if self.boxes is not None and self.keeps_boxes:
            BoxForm.named(self.boxes)
        if self.min_labels < 1:
            raise CorpusError(f"--min-labels must be at least 1, not {self.min_labels}.")
        if self.min_confidence is not None and not 0 <= self.min_confidence <= 100:
            raise CorpusError(f"--min-confidence takes a score, such as 0.5, not {self.min_confidence}.")
        if self.total_images is not None and not 1 <= self.total_images < 2**31:
            raise CorpusError(f"--total-images must be from 1 to {2**31 - 1:,}, not {self.total_images}.")
        if self.shared_ids not in (None, "merge", "separate"):
            raise CorpusError(f"--shared-ids takes merge or separate, not {self.shared_ids!r}.")
        for name in ("drop_labels", "label_columns", "ignore_columns", "box_columns"):
            if isinstance(getattr(self, name), str):
                raise CorpusError(f"{name} takes a list, not one string.")
        if len(self.box_columns) not in (0, 1, 3, 4, 6):
            raise CorpusError(
                "--box-columns takes one column or four, then perhaps the width's and height's."
            )
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise CorpusError(
                f"--encoding {self.encoding!r} is not known. Try windows-1252 or utf-16."
            ) from None
