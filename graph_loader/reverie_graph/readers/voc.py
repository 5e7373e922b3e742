"""Pascal VOC and LabelMe: one XML file an image, whose labels are the names of its objects."""

from collections.abc import Iterator

from defusedxml import DefusedXmlException, ElementTree

from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import (
    Counted,
    Finding,
)


def read(file: InputFile) -> Iterator[Finding]:
    content = file.whole()
    try:
        root = ElementTree.fromstring((file.decode(content) if file.options.encoding else content).lstrip())
    except DefusedXmlException as error:
        raise file.error("declares XML entities, which are never expanded. Remove them.") from error
    except ElementTree.ParseError as error:
        hint = "" if content.isascii() else " If the file is not UTF-8, name its --encoding."
        raise file.error(f"is not valid XML: {error}.{hint}", error.position[0]) from error
    except (ValueError, LookupError) as error:
        raise file.error(f"its text cannot be decoded ({error}). Name its --encoding.") from error
    if root.tag.rpartition("}")[2].lower() != "annotation":
        raise file.error("is neither Pascal VOC nor LabelMe: its root is not <annotation>.")

    labels = []
    for thing in root.iterfind("{*}object"):  # not the owner's name, nor a VOC object's parts
        if thing.findtext("{*}deleted", "").strip().lower() in ("1", "true"):
            yield Counted("deleted objects, skipped")
        else:
            labels.append(thing.findtext("{*}name", ""))
    # Not <filename>, which tools leave stale when an annotation is copied.
    yield 0, file.path.name[: len(file.name) - len(file.suffix)], labels, None
