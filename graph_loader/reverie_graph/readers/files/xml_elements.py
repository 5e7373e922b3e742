"""XML without its entities, and with errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from defusedxml import DefusedXmlException, ElementTree

from reverie_graph.limits import MAX_DOCUMENT_BYTES
from reverie_graph.readers.files import InputFile


def root(file: InputFile) -> Any:
    """Return the whole of a file that describes one image."""
    with _opened(file, MAX_DOCUMENT_BYTES) as stream:
        return _without_namespaces(ElementTree.fromstring(stream.read()))


def children(file: InputFile) -> Iterator[Any]:
    """Yield each element just within the root, and then forget it, as a file may hold a whole data set."""
    with _opened(file) as stream:
        depth = 0
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            depth += 1 if event == "start" else -1
            if event == "end" and depth == 1:
                yield _without_namespaces(element)
                element.clear()


def _without_namespaces(element: Any) -> Any:
    for own in element.iter():
        own.tag = own.tag.rpartition("}")[2]
    return element


@contextmanager
def _opened(file: InputFile, limit: int = 0) -> Iterator[IO[Any]]:
    with file.text(limit) if file.options.encoding else file.binary(limit) as stream:
        start = stream.read(100)
        stream.seek(0)
        stream.read(len(start) - len(start.lstrip()))  # white space may not stand before a declaration
        try:
            yield stream
        except DefusedXmlException as error:
            raise file.error("declares XML entities, which are never expanded. Remove them.") from error
        except ElementTree.ParseError as error:
            hint = "" if file.head().isascii() else " If the file is not UTF-8, name its --encoding."
            file.unit = "line"
            raise file.error(f"is not valid XML: {error}.{hint}", error.position[0]) from error
        except (ValueError, LookupError) as error:
            raise file.error(f"its text cannot be decoded ({error}). Name its --encoding.") from error
