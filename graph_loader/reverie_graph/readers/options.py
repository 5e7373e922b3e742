"""How to read a corpus."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from reverie_graph.boxes import BoxForm
from reverie_graph.errors import CorpusError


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

    # Tables. A column is given by its name, or by its number from 1.
    header: bool | None = None
    id_column: str | None = None  # "none" for a table without ids
    label_columns: Sequence[str] = ()
    delimiter: str | None = None  # between cells
    label_separator: str | None = None  # between the labels in one cell; "none" keeps cells whole
    sheet: str | None = None

    class_names: str | None = None  # the path of Open Images' class descriptions
    total_images: int | None = None  # behind a matrix of probabilities
    papers_filter: bool = False  # skip Peekaboom rounds that contain an "x"

    @property
    def keeps_boxes(self) -> bool:
        return self.boxes is None or self.boxes.lower() != "none"

    def __post_init__(self) -> None:
        if not isinstance(self.boxes, str | None):
            raise CorpusError(f'boxes takes text, such as "xywh,pixels" or "none", not {self.boxes!r:.40}.')
        if self.boxes is not None and self.keeps_boxes:
            BoxForm.named(self.boxes)
        if self.min_labels < 1:
            raise CorpusError(f"--min-labels must be at least 1, not {self.min_labels}.")
        if self.total_images is not None and not 1 <= self.total_images < 2**31:
            raise CorpusError(f"--total-images must be from 1 to {2**31 - 1:,}, not {self.total_images}.")
        if self.shared_ids not in (None, "merge", "separate"):
            raise CorpusError(f"--shared-ids takes merge or separate, not {self.shared_ids!r}.")
        if isinstance(self.drop_labels, str) or isinstance(self.label_columns, str):
            raise CorpusError("drop_labels and label_columns each take a list, not one string.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise CorpusError(
                f"--encoding {self.encoding!r} is not known. Try windows-1252 or utf-16."
            ) from None
