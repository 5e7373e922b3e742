"""The formats. A new one is a module that offers `read(file)`, and a line in FORMATS."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Literal

from reverie_graph.errors import CorpusError

if TYPE_CHECKING:
    from reverie_graph.readers.files import InputFile

# A line or row number (0 for none), an image id and some of its labels. Records that share an id add up.
Record = tuple[int, str, Sequence[str]]

# What it means when two files use one id: the same image, different images, or either.
# "rows" are only row numbers, which nothing can make the same image.
IdScope = Literal["global", "file", "unknown", "rows"]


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

    def read(self, file: "InputFile") -> Iterable[Record] | Probabilities:
        file.ids = self.ids
        content: Iterable[Record] | Probabilities = import_module(f"{__name__}.{self.module}").read(file)
        return content


_JSON = (".json", ".jsonl", ".ndjson")

FORMATS = {
    "tsv": Format("tables.delimited", "tab-separated table", (".tsv", ".tab", ".txt"), is_table=True),
    "csv": Format("tables.delimited", "text table", (".csv", ".tsv", ".tab", ".txt"), is_table=True),
    "xlsx": Format("tables.workbook", "Excel workbook", (".xlsx", ".xlsm"), is_table=True),
    "parquet": Format("tables.parquet", "Parquet table", (".parquet", ".pq"), is_table=True),
    "jsonl": Format("tables.json_rows", "JSON records", _JSON, is_table=True),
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
