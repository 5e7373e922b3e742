"""Following a form's paths, or the user's own, through a file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from jmespath.exceptions import JMESPathError

from reverie_graph.boxes import BoxForm
from reverie_graph.readers import names
from reverie_graph.readers.boxes.shapes import Thing, records_of, size_in, traits_of
from reverie_graph.readers.files import InputFile, json_stream
from reverie_graph.readers.labels import class_names
from reverie_graph.readers.labels.codes import in_words
from reverie_graph.readers.nested.forms import FORMS, JsonForm
from reverie_graph.readers.nested.paths import fits, getter, quoted
from reverie_graph.readers.nested.records import Records, first_images, images_at
from reverie_graph.readers.nested.things import UnclearLabel, things_in
from reverie_graph.readers.values import BadValue, Record, text_of


def read(file: InputFile, name: str) -> Iterable[Record]:
    first = first_images(file) if len(FORMS[name]) > 1 else []
    form = next((form for form in FORMS[name] if fits(form, first)), FORMS[name][0])
    return read_records(file, images_at(file, file.options.images_path or form.images), form)


def read_records(file: InputFile, records: Records, form: JsonForm) -> Iterable[Record]:
    """Read images that are already parsed, such as a table's rows."""
    form, first = replace(form, **file.options.paths), list(islice(records, 1))
    if not form.id and first and isinstance(first[0][1], dict):
        form = replace(form, id=_id_path(file, first[0][1]))
    if (
        not form.signature
        and not form.label
        and form.objects == "@"
        and (given := file.options.label_columns)
    ):
        form = replace(
            form, label=quoted(given[0]) if len(given) < 2 else f"[{', '.join(map(quoted, given))}][]"
        )
    if not form.signature:
        paths = {part: getattr(form, part) for part in ("images", "id", "objects", "label", "box", "size")}
        file.understood(", ".join(f"{part} at {path}" for part, path in paths.items() if path))
    file.has_ids = bool(form.id)
    prefix, _, within = form.classes.partition(" | ")
    listed = class_names.in_json(prefix and getter(within)(next(json_stream.items(file, prefix), None)))
    found = _followed(file, chain(first, records), form)
    # A tool that writes labels in words never means a number as a class.
    has_numbers = not form.signature or form.order or listed or file.options.class_names
    return in_words(file, found, listed, must_name=True, from_zero=form.from_zero) if has_numbers else found


def _id_path(file: InputFile, image: dict[str, Any]) -> str:
    """Return the key that names the images, or "" if they are to be numbered."""
    if file.options.id_column:  # an earlier refusal may have asked for it
        listed = {str(at): key for at, key in enumerate(image, 1)} | {key: key for key in image}
        keys = [quoted(listed.get(name, name)) for name in file.options.id_columns]
        return f"join('/', [{', '.join(keys)}][].to_string(@))" if keys[1:] else "".join(keys)
    plain = {key: value for key, value in image.items() if isinstance(value, str | int)}
    if "_key" in plain:
        return "_key"
    keys = sorted(filter(names.is_id_name, plain), key=names.id_rank)
    keys += [key for key, value in plain.items() if names.is_picture_name(value)]
    return quoted(keys[0]) if keys else ""


def _followed(file: InputFile, records: Records, form: JsonForm) -> Iterator[Record]:
    id_of, size_of, objects_of, label_of, box_of = map(
        getter, (form.id, form.size, form.objects, form.label, form.box)
    )
    is_known = not (file.options.box_path or file.options.objects_path)
    known = BoxForm(form.order, form.units, is_certain=bool(form.units)) if is_known else BoxForm()

    def things_of(thing: Any) -> Iterable[Thing]:
        shape = box_of(thing) if form.label or form.box else None
        if form.box and isinstance(shape, dict):
            shape = {"box": shape}  # so that it gets a warning if it cannot be read
        if not form.label and form.objects != "@" and isinstance(thing, dict):
            return things_in([thing], [shape] if shape else None)  # as one of a list, it is never a tally
        return things_in(label_of(thing), shape, traits_of(thing) if isinstance(thing, dict) else None)

    try:
        for count, (file.number, image) in enumerate(records, 1):
            if form.id.endswith(("_file", "_nth")):
                image = image if isinstance(image, dict) else {"label": image}
                image |= {"_file": file.stem, "_nth": f"{file.stem}:{count}"}
            if not isinstance(image, dict):
                raise BadValue("is not an object, as an image should be")
            if (name := id_of(image) if form.id else count) is None:
                raise BadValue(f"has no image id at {form.id}. Say where it is with --id-path")
            objects = found if isinstance(found := objects_of(image) or [], list) else [found]
            things: Iterable[Thing] = chain.from_iterable(map(things_of, objects))
            if form.names and isinstance(listed := getter(form.names)(image), dict):
                classes = class_names.ClassList({key: text_of(own) for key, own in listed.items()})
                things = [(classes.names_of(labels), shape, traits) for labels, shape, traits in things]
            yield from records_of(file, text_of(name), things, size_in(size_of(image)), known)
    except UnclearLabel as error:
        path = "LIST" if form.objects == "@" else "" if form.signature else form.objects
        raise BadValue(error.advised(path, form.label and form.label.rpartition(" || ")[2] + ".")) from error
    except (TypeError, JMESPathError) as error:
        raise BadValue(str(error)[:300]) from error
