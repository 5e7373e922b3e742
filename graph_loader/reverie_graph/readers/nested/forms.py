"""Where each tool's JSON keeps its images, labels and boxes. A new format of this kind is one more entry.

Paths are JMESPath. Besides its own keys, an image that is a value of an object has `_key`, `_stem` (the key
without a picture's suffix) and `_value`. The id `_file` is the name of the file that describes the image,
and `_nth` is that with the image's number in the file.
`named(object, pattern)` lists the values whose keys match. The box `[0]` stands for one that cannot be read.
"""

from dataclasses import dataclass, replace
from typing import Literal

# Where an id names one image: everywhere, only within its file, or nobody knows. "rows" are not ids at all,
# but the numbers of rows, so two files never share an image by them.
IdScope = Literal["global", "file", "unknown", "rows"]


@dataclass(frozen=True)
class JsonForm:
    """A path that is left empty is found by the usual names of keys."""

    title: str = "JSON"
    signature: str = ""  # true of one of the first records, or of as much of it as the file's start holds
    images: str = ""  # from the top: `a.b` for a list, `a.b.*` for an object's values, empty for each record
    classes: str = ""  # from the top: the list that class numbers point into; a JMESPath may follow a bar
    id: str = ""  # from an image
    names: str = ""  # from an image: the names of the class numbers that it uses
    size: str = ""  # from an image: its width and height
    objects: str = "@"  # from an image
    label: str = ""  # from an object
    box: str = ""  # from an object
    order: str | None = None  # of a box that is a bare list of four numbers
    units: str | None = None
    ids: IdScope = "unknown"
    from_zero: bool = True  # whether class numbers are known to count from 0


_VIA = JsonForm(
    "VIA regions",
    signature="values(@)[0].[filename, regions] | [0] && [1] != null",
    images="*",
    id="filename",
    size="file_attributes",
    # The first version keeps regions in an object, and the second in a list.
    objects="type(regions) == 'object' && values(regions) || regions",
    # A lone attribute that holds a number gives the class's, where others would be counts of their names.
    label="(region_attributes.* | @ && length(@) == `1` && to_number([0])) || region_attributes",
    box="shape_attributes",
    units="pixels",
)
_VOTT = JsonForm(
    "VoTT regions",
    signature="asset.name && regions != null",
    id="asset.path || asset.name",
    size="asset.size",
    objects="regions",
    label="tags",
    box="boundingBox || points",
    units="pixels",
)
# A choice that is made for one region, such as "occluded", describes it and is no label.
_RESULTS = (
    "[?!was_cancelled].result[] | [?value && !(value.choices && "
    "(value.x != null || value.points || value.vertices))]"
    ".merge(value, {original_width: original_width, original_height: original_height})"
)
_LABEL_STUDIO = JsonForm(
    "Label Studio tasks",
    signature="type(data) == 'object'"
    " && ((annotations || completions)[0].result != null || annotations == `[]` && project)",
    id="data.image || id",
    objects="(annotations || completions)" + _RESULTS,
    label="named(@, '.*labels|choices')[0] || taxonomy[*][-1]",
    units="percent",
)
_FIFTYONE_LABELS = "values(@)[].[detections, classifications, polylines, keypoints][][]"
_FIFTYONE = JsonForm(
    "FiftyOne samples",
    signature=f"filepath && ({_FIFTYONE_LABELS} | [0]._cls)",
    id="filepath",
    # Fields have any names. Without the usual one, what has no confidence is taken before a model's guesses.
    objects=f"(ground_truth && {{own: ground_truth}} || @) | {_FIFTYONE_LABELS}"
    " | ([?confidence == null] || [?confidence != `0`])",
    label="label",
    box="bounding_box || _cls == 'Polyline' && points",
    order="xywh",
    units="fractions",
)

_GOOGLE = JsonForm(
    "Google Cloud Vision results",
    signature="named(@, 'label_?[aA]nnotations|localized_?[oO]bject_?[aA]nnotations')",
    id="_file",
    ids="file",
    objects="named(@, 'label_?[aA]nnotations|localized_?[oO]bject_?[aA]nnotations')[]",
    label="description || name",
    # A coordinate of 0 is left out.
    box="(boundingPoly.normalizedVertices || bounding_poly.normalized_vertices)[].[x || `0`, y || `0`]",
    units="fractions",
)
# Each labelling job adds two keys of its own naming. A later job of boxes corrects an earlier one.
_JOBS, _LAST_BOXES = "named(@, '.*-metadata')", "(values(@)[?image_size] | [-1])"


def _only(keys: str) -> str:
    """Return a signature's test that a record has no other keys, such as one that names its image."""
    return f"length(named(@, '{keys}')) == length(@)"


# A tool may write several forms. The first signature that fits decides.
FORMS = {
    "tate": [
        JsonForm(
            "Tate records",
            "acno",
            id="acno",
            label="subjects.children[].children[].children[].name",
            box="`null`",
            ids="global",
        )
    ],
    "labelme-json": [
        JsonForm(
            "labelme's JSON",
            signature="type(shapes) == 'array'"
            " && (imagePath || shapes[0].points || version && flags != null)"
            # The picture itself may come first, and fill the file's start.
            " || imageData == '' && !(keys(@)[?!starts_with(@, 'image') && !ends_with(@, 'Color')"
            " && @ != 'flags' && @ != 'version'])",
            id="_file",
            ids="file",
            size="[imageWidth, imageHeight]",
            objects="shapes[?label != '__ignore__' && label != '_background_'] || [{label: flags}]",
            label="label",
            box="shape_type == 'circle' && {centre: points[0], rim: points[1]} || points",
            units="pixels",
        )
    ],
    "supervisely": [
        JsonForm(
            "Supervisely annotations",
            signature="objects[0].classTitle || (size.height && objects == `[]` && tags != null)",
            id="_file",
            ids="file",
            size="size",
            objects="objects",
            label="classTitle",
            box="points.exterior || bitmap || geometryType != 'graph' && geometryType && `[0]`",
            units="pixels",
        )
    ],
    "label-studio": [
        _LABEL_STUDIO,
        # Cloud storage holds a file for each annotation, with its task inside.
        replace(
            _LABEL_STUDIO,
            signature="task.data && result != null",
            id="task.data.image || task.id",
            objects="[@]" + _RESULTS,
        ),
    ],
    "datumaro": [
        JsonForm(
            "Datumaro items",
            signature="dm_format_version || type(categories.label.labels) == 'array'",
            images="items",
            classes="categories.label.labels",
            id="id",
            size="image.size[::-1]",
            objects="annotations",
            label="label_id",
            box="bbox || type != 'points' && type != 'skeleton' && points && {outline: points}"
            " || position && `[0]`",
            order="xywh",
            units="pixels",
        )
    ],
    "fiftyone": [
        JsonForm(
            "FiftyOne labels",
            signature="type(labels) == 'object' && (sort(keys(@)) == ['classes', 'labels']"
            " || keys(@) == ['labels'] && (labels.*[] | [0].bounding_box))",
            images="labels.*",
            classes="classes",
            id="_key",
            objects="[_value]",
            order="xywh",
            units="fractions",
        ),
        _FIFTYONE,
        replace(_FIFTYONE, signature="samples[0].filepath && samples[0].*._cls", images="samples"),
    ],
    "via": [
        _VIA,
        replace(_VIA, signature="filename && regions[0].shape_attributes", images=""),
        replace(
            _VIA,
            signature="_via_settings || _via_img_metadata",
            images="_via_img_metadata.*",
            classes='_via_attributes.region | *.options | [?"1"] | @ && length(@) == `1` && [0]',
        ),
    ],
    "vott": [
        replace(_VOTT, signature="videoSettings || (assets.* | [0].asset)", images="assets.*"),
        _VOTT,
        replace(
            _VOTT,
            signature="frames && inputTags || (frames.*[] | [0].tags && [0].x1 != null)",
            images="frames.*",
            id="_key",
            size="_value[0].[width, height]",
            objects="_value",
            box="{x1: x1, y1: y1, x2: x2, y2: y2}",
        ),
    ],
    "visual-genome": [
        JsonForm(
            "Visual Genome objects",
            signature="objects[?names || name && (object_id != null || synsets != null)]",
            id="image_id || id",
            objects="objects",
            label="names || name",
            units="pixels",
        )
    ],
    "vrd": [
        JsonForm(
            "VRD relationships",
            signature="*[] | [0].subject.bbox",
            images="*",
            id="_stem",
            ids="global",
            objects="_value[].[subject, object][]",
            label="category",
            box="bbox",
            order="yyxx",
            units="pixels",
        )
    ],
    "coco-results": [
        JsonForm(
            "COCO results",
            signature="image_id != null && category_id != null && score != null && "
            + _only("(image_|category_)?id|score|bbox|segmentation|keypoints|area|iscrowd|file_name"),
            id="image_id",
            label="category_id",
            from_zero=False,
            order="xywh",
        )
    ],
    "detections": [
        JsonForm(
            "one image's detections",
            signature="(name || label) && (box || box_2d) && "
            + _only("name|label|class|confidence|score|box|box_2d|track_id|segments|keypoints|mask"),
            id="_file",
            ids="file",
            label="name || label",
        )
    ],
    "google-vision": [
        _GOOGLE,
        replace(
            _GOOGLE,
            signature=f"responses[?{_GOOGLE.signature}]",
            images="responses",
            id="context.uri || _nth",
        ),
    ],
    "azure-vision": [
        JsonForm(
            "Azure Vision results",
            signature="metadata.width && (requestId || modelVersion) && named(@, '(tags|objects)(Result)?')",
            id="_file",
            ids="file",
            size="metadata",
            objects="[tags, objects, tagsResult.values,"
            " objectsResult.values[?tags].merge(tags[0], {rectangle: boundingBox})][]",
            label="name || object",
            box="rectangle",
            units="pixels",
        )
    ],
    "sagemaker": [
        JsonForm(
            "SageMaker Ground Truth manifest",
            signature=f'"source-ref" && {_JOBS}',
            id='"source-ref"',
            names=f"{_JOBS}[?type == 'groundtruth/object-detection'] | [-1].\"class-map\"",
            size=f"{_LAST_BOXES}.image_size[0]",
            objects=f"[{_LAST_BOXES}.annotations, {_JOBS}[?contains(type || '', 'image-classification')]"
            '.{label: "class-name" || "class-map".*}][]',
            label="class_id || label",
            units="pixels",
        )
    ],
    "labelbox": [
        JsonForm(
            "Labelbox export",
            signature="data_row.id && projects",
            id="data_row.global_key || data_row.id",  # two pictures may share an external_id
            size="media_attributes",
            objects="projects.*.labels[].annotations"
            ".[objects, classifications[].[radio_answer, checklist_answers]][][][][]",
            label="name",
            box="bounding_box || polygon || line",
            units="pixels",
        )
    ],
    "exiftool": [
        JsonForm(
            "ExifTool's JSON",
            "SourceFile",
            id="SourceFile",
            label="named(@, '(.*:)?(Subject|Keywords)')[]",
            box="`null`",
        )
    ],
    "json": [JsonForm()],
}
