"""Weka's ARFF, dense or sparse, as Mulan and MEKA use it: some attributes are labels, with values 0 and 1."""

import html
import re
from collections.abc import Iterator

from reverie_graph.readers import names
from reverie_graph.readers.files import InputFile, input_file
from reverie_graph.readers.labels import class_names
from reverie_graph.readers.values import BadValue, Record, amount

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+((?:{_QUOTED}|[^,'"])++)""")
_MULAN_LABEL = re.compile(r"""<label\s+name\s*=\s*(["'])(.*?)\1""")


def read(file: InputFile) -> Iterator[Record]:
    lines = ((number, line.strip()) for number, line in enumerate(file.lines(), 1))
    lines = ((number, line) for number, line in lines if line and not line.startswith("%"))
    relation, attributes, kinds = "", [], []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if found := _ATTRIBUTE.match(line):
            attributes.append(_unquoted(found[1]))
            kinds.append(found[2])
        else:
            relation += line
    # A sparse row leaves out an attribute that has its first value.
    values = [[_unquoted(value) for value in _VALUE.findall(kind.strip("{} "))] for kind in kinds]
    labels, how = _label_positions(file, relation, attributes, values)
    implied = {at for at in labels if kinds[at].startswith("{") and any(map(amount, values[at][:1]))}
    id_at = next(
        (at for at, name in enumerate(attributes) if names.is_id_name(name) and at not in labels), None
    )
    file.understood(f"{len(labels):,} of {len(attributes):,} attributes are labels, {how}")
    file.has_ids = id_at is not None
    for count, (file.number, line) in enumerate(lines, 1):
        row = _row(line, len(attributes))
        image = str(count) if id_at is None else row.get(id_at, "0")
        present = {at for at, value in row.items() if at in labels and (amount(value) or 0) > 0}
        yield file.number, image, [attributes[at] for at in present | (implied - row.keys())], None


def _row(line: str, width: int) -> dict[int, str]:
    if line.startswith("{"):
        cells = [cell.split(None, 1) for cell in _VALUE.findall(line[1:].partition("}")[0])]
        if all(len(cell) == 2 and cell[0].isdecimal() and int(cell[0][:18]) < width for cell in cells):
            return {int(at): _unquoted(value) for at, value in cells}
    elif len(values := _VALUE.findall(re.sub(r",\s*\{[\d.]+\}$", "", line))) == width:  # less a row's weight
        return dict(enumerate(map(_unquoted, values)))
    raise BadValue(f"is not a row of the {width:,} attributes: {line[:60]!r}")


def _label_positions(
    file: InputFile, relation: str, attributes: list[str], values: list[list[str]]
) -> tuple[set[int], str]:
    positions = range(len(attributes))
    listed, how = list(file.options.label_columns), "as named"
    if file.options.class_names and (classes := class_names.find(file)):
        listed = list(classes.names.values())
    elif not listed:
        listed, how = _mulans_labels(file, attributes)
    if listed and listed != ["all"]:
        if unknown := set(listed) - set(attributes):
            raise file.error(f"has no attribute {min(unknown)!r}, which is listed as a label.")
        return set(map(attributes.index, listed)), how
    if found := re.search(r"-C (-?[1-9]\d{0,8})", relation):  # MEKA's: so many first, or last if negative
        return set(
            positions[: int(found[1])] if int(found[1]) > 0 else positions[int(found[1]) :]
        ), "as its -C says"
    # Weka's own baskets have the one value t, and ? where an item is missing.
    answers = [[amount(value) for value in own] for own in values]
    flags = {at for at in positions if answers[at] in ([0, 1], [1, 0], [1])}
    if flags and (listed or all(at in flags or names.is_detail_name(attributes[at]) for at in positions)):
        return flags, "having the values 0 and 1"
    raise file.error(
        "it is not certain which of its attributes are labels. List them in a file, one a line, for "
        "--class-names, or say --label-column all if they are those with the values 0 and 1."
    )


def _mulans_labels(file: InputFile, attributes: list[str]) -> tuple[list[str], str]:
    """Return the labels in the XML file of the same name, or else in the only one beside it, if it fits."""
    own = file.path.with_name(re.sub(r"[-_](train|test)\d*$", "", file.stem) + ".xml")
    near = [own] if own.is_file() else list(file.path.parent.glob("*.xml"))
    text = input_file(near[0], file.options).whole_text() if len(near) == 1 else ""
    listed = [html.unescape(name) for _, name in _MULAN_LABEL.findall(text)]
    if listed and (near == [own] or set(listed) <= set(attributes)):
        return listed, f"as {near[0].name} says"
    return [], ""


def _unquoted(value: str) -> str:
    value = value.strip()
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if value[:1] in ("'", '"') else value
