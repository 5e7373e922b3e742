"""The formats. A new one is a module that offers `read(file)`, and a line in FORMATS."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from reverie_graph.boxes import BoxForm
from reverie_graph.errors import CorpusError

if TYPE_CHECKING:
    from reverie_graph.readers.files import InputFile

# A box's four numbers, then its image's width and height. Each is as the file has it: a number, text or None.
Box = Sequence[Any]

# A line or row number (0 for none), an image id, some of the image's labels, and a box that they fill.
# Records that share an id add up.
Record = tuple[int, str, Sequence[str], Box | None]

# What it means when two files use one id: the same image, different images, or either.
# "rows" are only row numbers, which nothing can make the same image.
IdScope = Literal["global", "file", "unknown", "rows"]


@dataclass(frozen=True)
class Terms:
    """How to take the records that follow."""

    boxes: BoxForm = field(default_factory=BoxForm)
    is_exact: bool = False  # no person or spreadsheet has touched the ids and labels


@dataclass(frozen=True)
class Synonyms:
    """Other names that the corpus gives a label."""

    label: str
    names: Sequence[str]


Finding = Record | Terms | Synonyms


class Probabilities(dict[str, dict[str, tuple[float | None, float]]]):
    """From a, to b, to n(a,b) if it is known, and P(b|a). What a reader gives when it has no images."""


@dataclass(frozen=True)
class Format:
    """One kind of file. Its module, and that module's libraries, are imported only to read one."""

    module: str
    title: str
    suffixes: tuple[str, ...]  # of the files to take from a folder when this format is asked for
    ids: IdScope = "unknown"
    is_table: bool = False

    def read(self, file: "InputFile") -> Iterable[Finding] | Probabilities:
        file.ids = self.ids
        content: Iterable[Finding] | Probabilities = import_module(f"{__name__}.{self.module}").read(file)
        return content


_JSON = (".json", ".jsonl", ".ndjson")

FORMATS = {
    "tsv": Format("tables.delimited", "tab-separated table", (".tsv", ".tab", ".txt"), is_table=True),
    "csv": Format("tables.delimited", "text table", (".csv", ".tsv", ".tab", ".txt"), is_table=True),
    "xlsx": Format("tables.workbook", "Excel workbook", (".xlsx", ".xlsm"), is_table=True),
    "parquet": Format("tables.parquet", "Parquet table", (".parquet", ".pq"), is_table=True),
    "jsonl": Format("tables.json_rows", "JSON records", _JSON, is_table=True),
    "reverie": Format("exact", "Reverie's JSON Lines", _JSON, is_table=True),
    "pkb": Format("pkb", "Peekaboom rounds", (".pkb",), ids="global"),
    "image-names": Format("image_names", "SOILIE's image names", (".txt",), ids="global"),
    "pickle": Format("pickles", "SOILIE's pickle", (".pkl", ".pickle", ".p", ""), ids="global"),
    "coco": Format("coco", "COCO annotations", (".json",)),
    "lvis": Format("coco", "LVIS annotations", (".json",)),
    "visual-genome": Format("visual_genome", "Visual Genome objects", _JSON),
    "voc": Format("voc", "Pascal VOC or LabelMe XML", (".xml",), ids="file"),
    "labelme": Format("voc", "LabelMe XML", (".xml",), ids="file"),
    "tate": Format("tate", "Tate records", _JSON, ids="global"),
    "ade20k": Format("ade20k", "the ADE20K index", (".mat",), ids="global"),
    "open-images": Format("tables.delimited", "Open Images labels", (".csv",), ids="global"),
}

CHOICES = f"--format takes {', '.join(FORMATS)}"


def format_named(name: str) -> Format:
    if (found := FORMATS.get(name.lower().replace("_", "-"))) is None:
        raise CorpusError(f"There is no format {name!r}: {CHOICES}.")
    return found
