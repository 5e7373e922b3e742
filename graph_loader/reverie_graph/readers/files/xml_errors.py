"""XML without its entities, and with errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager

from defusedxml import DefusedXmlException, ElementTree

from reverie_graph.readers.files import InputFile


@contextmanager
def parsing(file: InputFile) -> Iterator[None]:
    try:
        yield
    except DefusedXmlException as error:
        raise file.error("declares XML entities, which are never expanded. Remove them.") from error
    except ElementTree.ParseError as error:
        hint = "" if file.head().isascii() else " If the file is not UTF-8, name its --encoding."
        raise file.error(f"is not valid XML: {error}.{hint}", error.position[0]) from error
    except (ValueError, LookupError) as error:
        raise file.error(f"its text cannot be decoded ({error}). Name its --encoding.") from error
