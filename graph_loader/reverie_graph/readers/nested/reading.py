"""Following a layout's paths, or the user's own, through a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from jmespath.exceptions import JMESPathError

from reverie_graph.boxes import BoxForm
from reverie_graph.readers import class_names, json_stream, names
from reverie_graph.readers.files import InputFile
from reverie_graph.readers.findings import Finding, Terms, Understood
from reverie_graph.readers.nested.layouts import LAYOUTS, Layout
from reverie_graph.readers.nested.paths import fits, getter, quoted
from reverie_graph.readers.nested.records import Records, images_at
from reverie_graph.readers.nested.shapes import size_in, traits_of
from reverie_graph.readers.nested.things import Image, Thing, UnclearLabel, things_in, with_boxes
from reverie_graph.readers.rewriting import in_words
from reverie_graph.readers.values import BLANK, text_of


def read(file: InputFile, name: str) -> Iterator[Finding]:
    layouts = LAYOUTS[name]
    if len(layouts) > 1:
        first = json_stream.first_records(file.start())
        layouts = [layout for layout in layouts if fits(layout, first)] or layouts
    layout = _with_options(file, layouts[0])
    return read_records(*images_at(file, layout.images), layout)


def read_records(file: InputFile, records: Records, layout: Layout) -> Iterator[Finding]:
    """Read images that are already parsed, such as a table's rows."""
    layout = _with_options(file, layout)
    sample = list(islice(records, 50))
    if not layout.id and sample and isinstance(sample[0][1], dict):
        layout = replace(layout, id=_id_path(sample))
    if not layout.signature:
        paths = {part: getattr(layout, part) for part in ("images", "id", "objects", "label", "box", "size")}
        yield Understood(", ".join(f"{part} at {path}" for part, path in paths.items() if path))
    prefix, _, within = layout.classes.partition(" | ")
    classes = getter(within or "@")(next(json_stream.items(file, prefix), None)) if prefix else None
    is_known = layout.units and not (file.options.box_path or file.options.objects_path)
    form = BoxForm(layout.order, layout.units, is_certain=True) if is_known else BoxForm()
    terms = Terms(file.unit, form, has_ids=bool(layout.id))
    findings = with_boxes(terms, _followed(file, chain(sample, records), layout))
    # A tool that writes labels in words never means a number as a class.
    has_numbers = not layout.signature or layout.order is not None
    listed = class_names.in_json(classes)
    if has_numbers or listed or file.options.class_names:
        findings = iter(in_words(file, findings, listed, must_name=True))
    yield from findings


def _with_options(file: InputFile, layout: Layout) -> Layout:
    return replace(layout, **paths) if (paths := file.options.paths) else layout  # type: ignore[arg-type]


def _id_path(sample: list[tuple[int, Any]]) -> str:
    """Return the key that names the images, or "" if they are to be numbered."""
    plain = {key: value for key, value in sample[0][1].items() if isinstance(value, str | int)}
    if "_key" in plain:
        return "_key"
    keys = sorted(filter(names.is_id_name, plain), key=names.id_rank)
    keys += [key for key, value in plain.items() if names.is_picture_name(value)]
    return quoted(keys[0]) if keys else ""


def _followed(file: InputFile, records: Records, layout: Layout) -> Iterator[Image]:
    id_of, size_of, objects_of, label_of, box_of = (
        getter(path) if path and path != "@" else _itself
        for path in (layout.id, layout.size, layout.objects, layout.label, layout.box)
    )
    has_boxes = file.options.keeps_boxes and (layout.units or not layout.signature or layout.box)

    def things_of(thing: Any) -> Iterable[Thing]:
        shape = box_of(thing) if has_boxes and (layout.label or layout.box) else None
        if layout.box and isinstance(shape, dict):
            shape = {"box": shape}  # so that it gets a warning if it cannot be read
        if not layout.label and layout.objects != "@" and isinstance(thing, dict):
            return things_in([thing], [shape] if shape else None)  # as one of a list, it is never a tally
        return things_in(label_of(thing), shape, traits_of(thing) if isinstance(thing, dict) else None)

    number = 0
    try:
        for count, (number, image) in enumerate(records, 1):
            if layout.id == "_file":
                image = image if isinstance(image, dict) else {"label": image}
                image["_file"] = file.stem
            if not isinstance(image, dict):
                raise TypeError("is not an object, as an image should be")
            if (name := id_of(image) if layout.id else count) is None:
                raise TypeError(f"has no image id at {layout.id}. Say where it is with --id-path")
            objects = objects_of(image)
            if not isinstance(objects, list):
                objects = [objects] if objects else []
            things = [found for thing in objects for found in things_of(thing)]
            yield number, text_of(name), things, size_in(size_of(image)) if has_boxes else (BLANK, BLANK)
    except UnclearLabel as error:
        objects = "LIST" if layout.objects == "@" else "" if layout.signature else layout.objects
        within = layout.label and layout.label.rpartition(" || ")[2] + "."
        raise file.error(error.advised(objects, within), number) from error
    except (TypeError, JMESPathError, RecursionError) as error:
        raise file.error(f"{str(error)[:300]}.", number) from error


def _itself(value: Any) -> Any:
    return value
