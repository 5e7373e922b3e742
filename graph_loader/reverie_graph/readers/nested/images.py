"""Following a form's paths, or the user's own, through a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from jmespath.exceptions import JMESPathError

from reverie_graph.boxes import BoxForm
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import size_in, traits_of
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.findings import Finding, Terms, Understood
from reverie_graph.readers.labels import class_names
from reverie_graph.readers.labels.codes import in_words
from reverie_graph.readers.nested.forms import FORMS, JsonForm
from reverie_graph.readers.nested.paths import fits, getter, quoted
from reverie_graph.readers.nested.records import Records, images_at
from reverie_graph.readers.nested.things import Image, Thing, UnclearLabel, things_in, with_boxes
from reverie_graph.readers.values import BLANK, text_of


def read(file: InputFile, name: str) -> Iterator[Finding]:
    forms = FORMS[name]
    if len(forms) > 1:
        first = json_stream.first_records(file.start())
        forms = [form for form in forms if fits(form, first)] or forms
    form = _with_options(file, forms[0])
    return read_records(*images_at(file, form.images), form)


def read_records(file: InputFile, records: Records, form: JsonForm) -> Iterator[Finding]:
    """Read images that are already parsed, such as a table's rows."""
    form = _with_options(file, form)
    sample = list(islice(records, 50))
    if not form.id and sample and isinstance(sample[0][1], dict):
        form = replace(form, id=_id_path(sample))
    if not form.signature:
        paths = {part: getattr(form, part) for part in ("images", "id", "objects", "label", "box", "size")}
        yield Understood(", ".join(f"{part} at {path}" for part, path in paths.items() if path))
    prefix, _, within = form.classes.partition(" | ")
    classes = getter(within or "@")(next(json_stream.items(file, prefix), None)) if prefix else None
    is_known = form.units and not (file.options.box_path or file.options.objects_path)
    boxes = BoxForm(form.order, form.units, is_certain=True) if is_known else BoxForm()
    terms = Terms(file.unit, boxes, has_ids=bool(form.id))
    findings = with_boxes(terms, _followed(file, chain(sample, records), form))
    # A tool that writes labels in words never means a number as a class.
    has_numbers = not form.signature or form.order is not None
    listed = class_names.in_json(classes)
    if has_numbers or listed or file.options.class_names:
        findings = iter(in_words(file, findings, listed, must_name=True))
    yield from findings


def _with_options(file: InputFile, form: JsonForm) -> JsonForm:
    return replace(form, **paths) if (paths := file.options.paths) else form  # type: ignore[arg-type]


def _id_path(sample: list[tuple[int, Any]]) -> str:
    """Return the key that names the images, or "" if they are to be numbered."""
    plain = {key: value for key, value in sample[0][1].items() if isinstance(value, str | int)}
    if "_key" in plain:
        return "_key"
    keys = sorted(filter(names.is_id_name, plain), key=names.id_rank)
    keys += [key for key, value in plain.items() if names.is_picture_name(value)]
    return quoted(keys[0]) if keys else ""


def _followed(file: InputFile, records: Records, form: JsonForm) -> Iterator[Image]:
    id_of, size_of, objects_of, label_of, box_of = (
        getter(path) if path and path != "@" else _itself
        for path in (form.id, form.size, form.objects, form.label, form.box)
    )
    has_boxes = file.options.keeps_boxes and (form.units or not form.signature or form.box)

    def things_of(thing: Any) -> Iterable[Thing]:
        shape = box_of(thing) if has_boxes and (form.label or form.box) else None
        if form.box and isinstance(shape, dict):
            shape = {"box": shape}  # so that it gets a warning if it cannot be read
        if not form.label and form.objects != "@" and isinstance(thing, dict):
            return things_in([thing], [shape] if shape else None)  # as one of a list, it is never a tally
        return things_in(label_of(thing), shape, traits_of(thing) if isinstance(thing, dict) else None)

    number = 0
    try:
        for count, (number, image) in enumerate(records, 1):
            if form.id == "_file":
                image = image if isinstance(image, dict) else {"label": image}
                image["_file"] = file.stem
            if not isinstance(image, dict):
                raise TypeError("is not an object, as an image should be")
            if (name := id_of(image) if form.id else count) is None:
                raise TypeError(f"has no image id at {form.id}. Say where it is with --id-path")
            objects = objects_of(image)
            if not isinstance(objects, list):
                objects = [objects] if objects else []
            things = [found for thing in objects for found in things_of(thing)]
            yield number, text_of(name), things, size_in(size_of(image)) if has_boxes else (BLANK, BLANK)
    except UnclearLabel as error:
        objects = "LIST" if form.objects == "@" else "" if form.signature else form.objects
        within = form.label and form.label.rpartition(" || ")[2] + "."
        raise file.error(error.advised(objects, within), number) from error
    except (TypeError, JMESPathError, RecursionError) as error:
        raise file.error(f"{str(error)[:300]}.", number) from error


def _itself(value: Any) -> Any:
    return value
