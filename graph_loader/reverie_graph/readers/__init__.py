"""The formats. A new one is a module that offers `read(file)`, and a line in FORMATS."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from reverie_graph.errors import CorpusError
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding

# Where an id names one image: everywhere, only within its file, or nobody knows. "rows" are not ids at all,
# but the numbers of rows, so two files never share an image by them.
IdScope = Literal["global", "file", "unknown", "rows"]


@dataclass(frozen=True)
class Format:
    """One kind of file. Its module, and that module's libraries, are imported only to read one."""

    module: str
    title: str
    suffixes: tuple[str, ...]  # of the files to take from a folder when this format is asked for
    ids: IdScope = "unknown"
    is_table: bool = False

    def read(self, file: InputFile) -> Iterable[Finding]:
        findings: Iterable[Finding] = import_module(f"{__name__}.{self.module}").read(file)
        return findings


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
