"""The formats. A new one is an entry in nested/forms.py, or a module with `read(file)` and a line here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module

from reverie_graph.errors import CorpusError
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.nested.forms import FORMS, IdScope
from reverie_graph.readers.values import Record


@dataclass(frozen=True)
class Format:
    """One kind of file. Its module, and that module's libraries, are imported only to read one."""

    module: str
    title: str
    suffixes: tuple[str, ...]  # of the files to take from a folder when this format is asked for
    ids: IdScope = "unknown"
    is_table: bool = False
    variant: str | None = None  # which of its formats a module that reads several is to read

    def read(self, file: InputFile) -> Iterable[Record]:
        read: Callable[..., Iterable[Record]] = import_module(f"{__name__}.{self.module}").read
        return read(file, self.variant) if self.variant else read(file)


_LINES = "formats.text_lines"
_JSON = (".json", ".jsonl", ".ndjson", ".manifest")

FORMATS = {
    "tsv": Format("tables.delimited", "tab-separated table", (".tsv", ".tab", ".txt"), is_table=True),
    "csv": Format("tables.delimited", "text table", (".csv", ".tsv", ".tab", ".txt"), is_table=True),
    "xlsx": Format("tables.workbook", "Excel workbook", (".xlsx", ".xlsm"), is_table=True),
    "parquet": Format("tables.parquet", "Parquet table", (".parquet", ".pq"), is_table=True),
    "jsonl": Format("tables.json_rows", "JSON records", _JSON, is_table=True),
    "reverie": Format("formats.reverie_lines", "Reverie's JSON Lines", _JSON, is_table=True),
    "pkb": Format("formats.peekaboom", "Peekaboom rounds", (".pkb",), ids="global"),
    "image-names": Format(_LINES, "SOILIE's image names", (".txt",), ids="global", variant="image-names"),
    "pickle": Format("formats.pickles", "SOILIE's pickle", (".pkl", ".pickle", ".p", ""), ids="global"),
    "coco": Format("formats.coco", "COCO annotations", (".json",)),
    "lvis": Format("formats.coco", "LVIS annotations", (".json",)),
    "voc": Format("formats.voc", "Pascal VOC or LabelMe XML", (".xml",), ids="file"),
    "labelme": Format("formats.voc", "LabelMe XML", (".xml",), ids="file"),
    "cvat": Format("formats.cvat", "CVAT's XML", (".xml",)),
    "xmp": Format("formats.xmp", "XMP sidecars", (".xmp",), ids="file"),
    "via3": Format("formats.via3", "VIA 3 project", (".json",)),
    "yolo": Format(_LINES, "YOLO labels", (".txt",), ids="file", variant="yolo"),
    "yolo-keras": Format(_LINES, "YOLO labels for Keras", (".txt",), variant="yolo-keras"),
    "kitti": Format(_LINES, "KITTI labels", (".txt",), ids="file", variant="kitti"),
    "box-lines": Format(_LINES, "one image's boxes", (".txt",), ids="file", variant="box-lines"),
    "tags": Format(_LINES, "one image's tags", (".txt",), ids="file", variant="tags"),
    "lists": Format(_LINES, "ids with lists of labels", (".txt",), is_table=True, variant="lists"),
    "arff": Format("formats.arff", "ARFF", (".arff",)),
    "ade20k": Format("formats.ade20k", "the ADE20K index", (".mat",), ids="global", variant="all"),
    "ade20k-objects": Format(
        "formats.ade20k", "the ADE20K index", (".mat",), ids="global", variant="objects"
    ),
    "open-images": Format("tables.delimited", "Open Images labels", (".csv",), ids="global"),
} | {
    name: Format("nested.images", first.title, _JSON, ids=first.ids, variant=name)
    for name, (first, *_) in FORMS.items()
}

CHOICES = f"--format takes {', '.join(FORMATS)}"


def format_named(name: str) -> Format:
    if (found := FORMATS.get(name.lower().replace("_", "-"))) is None:
        raise CorpusError(f"There is no format {name!r}: {CHOICES}.")
    return found
