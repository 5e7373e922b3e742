"""How to read a corpus."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus. What is left as None is taken from the files, where that is certain."""

    min_labels: int = 5  # images with fewer distinct labels are dropped
    format: str | None = None  # a name in readers.FORMATS
    encoding: str | None = None
    drop_labels: Collection[str] = ()
    merge_labels: Mapping[str, str] = field(default_factory=dict)  # from each synonym to the label kept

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
