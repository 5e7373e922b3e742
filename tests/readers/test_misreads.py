"""Tables and lists that could pass for something else. Each gives its images, at once or by advice."""

import json
import re
import shlex

import pytest

from tests.support.samples import images_of, read, refusal, write
from tests.support.seaside import (
    ARFF,
    ATTRIBUTES,
    IMAGES,
    LABELS,
    each_image,
    each_pair,
    hot,
    label_sets,
    lines,
)

GRID = [(at, label, label in own) for label in LABELS for at, own in enumerate(IMAGES)]


def grid(name, no, yes):
    return lines(f"photo,tag,{name}", *(f"p{at},{label},{[no, yes][has]}" for at, label, has in GRID))


def one_hot(cells, name="", more=lambda image: ""):
    return each_image(
        lambda image, own: f"{image},{cells(own)}{more(image)}", f"file,{','.join(LABELS)}{name}"
    )


def records(labels):
    return each_image(lambda image, own: json.dumps({"image": image, "labels": labels(own)}))


READ_AT_ONCE = {
    "counts": one_hot(hot(yes=["2", "1", "12"])),
    "counts with gaps": one_hot(hot("", ["2.0", "1.0", "3.0"])),
    "counts before the id": each_image(
        lambda image, own: f"{hot(yes='21')(own)},{image}", f"{','.join(LABELS)},file"
    ),
    "numpy's noughts": one_hot(hot("0.000000000000000000e+00", ["1e+00"])),
    "a split flag": one_hot(hot(), ",is_train", lambda image: f",{int(image < 'p2')}"),
    "a split in two columns": one_hot(hot(), ",train,test", lambda image: ",1,0" if image < "p2" else ",0,1"),
    "a split's flag by its use": one_hot(hot(), ",use_for_training", lambda image: ",1"),
    "counts and their total": one_hot(hot(yes="23"), ",n_objects", lambda image: ",7"),
    "a dash, then a list": each_image(lambda image, own: f"{image} - {', '.join(own)}"),
    "a name with spaces, then a list": each_image(lambda image, own: f"my {image} {','.join(own)}"),
    "a header over lists": each_image(lambda image, own: f"{image} {','.join(own)}", "image tags"),
    "numpy's scores": each_image(
        lambda image, own: f'{image},"{dict.fromkeys(own, 0)}"'.replace(": 0", ": np.float32(0.5)"),
        "image,tags",
    ),
    "an object for each label": records(lambda own: {one: {"present": one in own} for one in LABELS}),
    "deleted objects": records(
        lambda own: [{"label": one, "deleted": int(one not in own)} for one in LABELS]
    ),
    "detections": records(lambda own: [{"class": one} for one in own]).replace("labels", "detections"),
    "a map of scores": json.dumps({f"p{at}.png": dict.fromkeys(own, 0.8) for at, own in enumerate(IMAGES)}),
    "a remark beside flags": one_hot(hot(), ",remarks", lambda image: ",checked"),
    "a remark beside pairs": each_pair(
        lambda image, label, n: f"{image},{label},{'checked' * (n % 2)}", "image,label,notes"
    ),
    "a fold": one_hot(hot(), ",fold", lambda image: f",{image[1]}"),
    "present": grid("Present", "", "x"),
    "answers": grid("answer", "No", "Yes"),
    "a flag of any name": grid("seen", "FALSE", "TRUE"),
    "absent": grid("absent", "1", "0"),
    "a status": each_pair(lambda image, label, n: f"{image},{label},present", "image,label,status")
    + "p0.png,dog,absent\n",
    "via's csv": each_pair(
        lambda image, label, n: f'{image},{n},"{{""kind"":""{label}""}}"',
        "filename,region_id,region_attributes",
    ),
    "a trait": each_pair(lambda image, label, n: f"{image},{label},{n % 2}", "image,label,difficult"),
    "row ids": each_pair(lambda image, label, n: f"{n},{image},{label}", "ID,source,Label"),
    "row ids and photos": each_pair(lambda image, label, n: f"{n},{image[:2]},{label}", "id,picture,tag"),
    "class numbers": each_pair(
        lambda image, label, n: f"{image},{LABELS.index(label)},{label}", "image,label,label_name"
    ),
    "class ids": each_pair(
        lambda image, label, n: f"{image},{LABELS.index(label)},{label}", "file,class_id,name"
    ),
    "a label before its box": each_pair(lambda image, label, n: f"{image},{label},0.{n},0.2,0.9,0.4"),
    "automl's classes": each_image(lambda image, own: f"TEST,gs://b/{image},{','.join(own)}"),
    "a picture, then a list": each_image(lambda image, own: f"{image}: {', '.join(own)}"),
    "a number, then a list": each_image(lambda image, own: f"100{image[1]} {','.join(own)}"),
    "scores": each_image(lambda image, own: f"{image}\t" + "\t".join(f"{label} (0.9)" for label in own)),
    "percentages": each_image(lambda image, own: f"{image},{' 91%; '.join(own)} 37%", "image,tags"),
    "a flag in another language": grid("sichtbar", "nein", "ja"),
    "counts of every label": grid("individuals", "0", "3"),
    "deleted rows": each_pair(lambda image, label, n: f"{image},{label},False", "image,label,deleted")
    + "p0.png,dog,True\n",
    "a flag of the image": each_pair(
        lambda image, label, n: f"{image},{label},{int(image < 'p2')}", "image,label,outdoor"
    ),
    "a flag beside a box": each_pair(
        lambda image, label, n: f"{image},{label},0,0,1,1,{n % 2}", "image,label,x1,y1,x2,y2,lit"
    ),
    "a split's longer name": one_hot(hot(), ",in_validation_set", lambda image: f",{int(image < 'p2')}"),
    "objects with answers": records(
        lambda own: [{"name": one, "value": ["no", "yes"][one in own]} for one in LABELS]
    ),
    "a list of answers": each_image(
        lambda image, own: json.dumps(
            {"id": image, "tags": LABELS, "present": [one in own for one in LABELS]}
        )
    ),
    "lists of numbers and of names": each_image(
        lambda image, own: f'{image},"{list(map(LABELS.index, own))}","{own}"', "image,labels,label_names"
    ),
    "weka's baskets": ARFF.format("", ATTRIBUTES.replace("0, 1", " t"))
    + each_image(lambda image, own: hot("?", "t")(own)),
    "a Python dict": each_image(lambda image, own: f'{image},"{dict.fromkeys(own, 0.5)}"', "image,tags"),
    "Python's pairs": each_image(lambda image, own: f'{image},"{[(one, 0.5) for one in own]}"', "image,tags"),
    "true and false": records(lambda own: {label: label in own for label in LABELS}),
    "objects that may be absent": records(
        lambda own: [{"name": one, "present": one in own} for one in LABELS]
    ),
    "a class beside its name": records(lambda own: [{"label": 3, "class_name": label} for label in own]),
    "meka": ARFF.format(": -C -5", "@attribute hue numeric\n" + ATTRIBUTES)
    + each_image(lambda image, own: f"0.5,{hot()(own)}"),
    "an arff with ids": ARFF.format("", "@attribute id string\n" + ATTRIBUTES)
    + each_image(lambda image, own: f"'{image}',{hot()(own)}"),
}


@pytest.mark.parametrize("kind", READ_AT_ONCE)
def test_what_is_certain_is_read(tmp_path, kind):
    corpus = read(write(tmp_path / "t.txt", READ_AT_ONCE[kind]), boxes="xyxy")
    assert (label_sets(corpus), corpus.summary.warnings) == (IMAGES, [])


NAMES = {"class_names": "names"}


@pytest.mark.parametrize(
    ("text", "advice", "options"),
    [
        (one_hot(hot(), ",checked", lambda _: ",True"), "--ignore-column", {"ignore_columns": ["checked"]}),
        (
            each_image(lambda image, own: f"{image},{':2|'.join(own)}:1|dog:0", "image,tags"),
            "--strip-scores",
            {"strip_scores": True},
        ),
        (one_hot(hot(), ",review", lambda _: ",approved"), "--ignore-column", {"ignore_columns": ["review"]}),
        (one_hot(hot(), ",test", lambda image: ",1"), "may say which split", {"ignore_columns": ["test"]}),
        (records(lambda own: [[-1, 1][label in own] for label in LABELS]), "rows of 0 and 1", NAMES),
        (
            each_image(lambda image, own: f"{image},{f' 9{image[1]};'.join(own)} 85", "image,tags"),
            "--strip-scores",
            {"strip_scores": True},
        ),
        (
            lines(*(f"p{at},{label},{has:d}" for at, label, has in GRID)),
            "--label-column",
            {"label_columns": ["2"]},
        ),
        (
            records(lambda own: [{"name": f"thing {at}", "category": one} for at, one in enumerate(own)]),
            "--objects-path labels --label-path KEY",
            {"objects_path": "labels", "label_path": "category"},
        ),
        (one_hot(hot(), ",year", lambda _: ",1999"), "--ignore-column", {"ignore_columns": ["year"]}),
        (
            one_hot(hot(yes="13111")),
            "--label-column (which may repeat, or be all)",
            {"label_columns": ["all"]},
        ),
        (records(lambda own: [int(label in own) for label in LABELS]), "rows of 0 and 1", NAMES),
        (records(lambda own: [label in own for label in LABELS]), "rows of 0 and 1", NAMES),
        (
            each_image(lambda i, own: f"{i},[{hot('0.', ['1.'], ' ')(own)}]", "id,labels"),
            "rows of 0 and 1",
            NAMES,
        ),
        (
            each_image(lambda image, own: f"{image},{hot(mark='')(own)}", "id,labels"),
            "rows of 0 and 1",
            NAMES,
        ),
        (
            each_pair(lambda i, label, n: f"{n},{i[:2]},{label}", "id,asset,tag"),
            "--id-column",
            {"id_column": "2"},
        ),
        (each_image(lambda image, own: f"{image},{hot()(own)}"), "--class-names", NAMES),
        (records(lambda own: [{"category_id": LABELS.index(one)} for one in own]), "--class-names", NAMES),
        (
            each_pair(lambda image, label, n: f"{image},640,480,{label},0.9,{n},2,30,40"),
            "--label-column",
            {"label_columns": ["4"]},
        ),
        (
            each_pair(lambda image, label, n: f"{image},0.{n},{label}", "image,label,thing"),
            "looks like coordinates or scores: '0.0', '0.1', '0.2'",
            {"label_columns": ["thing"]},
        ),
        (
            each_pair(lambda image, label, n: f"{image},{n} 2 30 40,{label}", "image,label,thing"),
            "rows of numbers",
            {"label_columns": ["thing"]},
        ),
        (
            lines("image,thing,label", *(f"p{at},{label},{int(has)}" for at, label, has in GRID)),
            "answers of yes or no",
            {"label_columns": ["thing"]},
        ),
        (
            ARFF.format("", "@attribute hue real\n" + ATTRIBUTES)
            + each_image(lambda _, own: f"0.5,{hot()(own)}"),
            "--class-names",
            NAMES,
        ),
        (
            json.dumps(
                {"meta": {}, "data": [{"id": at, "tags": sorted(own)} for at, own in enumerate(IMAGES)]}
            ),
            "--images-path",
            {"images_path": "data"},
        ),
    ],
)
def test_what_is_not_is_refused_with_advice_that_works(tmp_path, monkeypatch, text, advice, options):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "names", lines(*LABELS))
    assert advice in refusal(path := write(tmp_path / "t.txt", text))
    assert label_sets(read(path, **options)) == IMAGES


def test_odd_labels_can_be_kept(tmp_path):
    path = write(tmp_path / "t.csv", "book,tags\n1,741.5;823.9\n2,823.9;004.6\n")
    assert "--labels-as-written" in refusal(path)
    assert read(path, labels_as_written=True).graph.labels == ["004.6", "741.5", "823.9"]


@pytest.mark.parametrize("copies", [1, 400])  # the first no may come long after the rows that are sampled
@pytest.mark.parametrize(
    ("no", "yes"),
    [("0", "1"), ("rejected", "approved"), ("", "x"), ("not found", "found"), ("-", "+"), ("unseen", "seen")],
)
def test_a_flag_that_may_mean_absent_is_asked_about(tmp_path, copies, no, yes):
    pairs = each_pair(lambda image, label, n: f"{image},{label},{yes}")
    path = write(tmp_path / "t.csv", f"image,label,seen\n{pairs * copies}p1.png,dog,{no}\n")
    assert "--presence-column 3" in refusal(path)
    assert label_sets(read(path, presence_column="3")) == IMAGES
    for options in ({"presence_column": "none"}, {"ignore_columns": ["seen"]}):
        assert "dog" in read(path, **options).graph.labels


@pytest.mark.parametrize("column", ["n", "Freq", "num_objects", "animal count"])
def test_a_nought_that_may_be_a_count_is_asked_about(tmp_path, column):
    pairs = each_pair(lambda image, label, n: f"{image},{label},{len(label)}")
    path = write(tmp_path / "t.csv", f"image,label,{column}\n{pairs}")
    assert label_sets(read(path)) == IMAGES
    write(path, f"image,label,{column}\n{pairs}p1.png,dog,0\n")
    assert "--presence-column 3" in refusal(path)
    assert label_sets(read(path, presence_column="3")) == IMAGES


@pytest.mark.parametrize("answers", [(False, True), (0, 1), ("no", "yes")])
def test_an_objects_flag_is_asked_about_too(tmp_path, answers):
    text = records(lambda own: [{"name": one, "was seen": answers[one in own]} for one in LABELS])
    advice = re.findall(r"say (--.*?name)\.", refusal(path := write(tmp_path / "t.jsonl", text)))
    followed = [read(path, objects_path=own[1], label_path=own[3]) for own in map(shlex.split, advice)]
    assert list(map(label_sets, followed)) == [IMAGES, [set(LABELS)] * 3]


@pytest.mark.parametrize(
    "odd",
    [
        "3d 4x4 10:30 16:9 c++",
        "16:9 4:3 1:1 2.35:1 1:2.5",
        "iso:400 aperture:2.8 rating:0 ev:0.3 year:2019",
        "python:3.9 python:3.11 node:18.2 go:1.21 vault:0.9",
        "floor:0 floor:1 floor:2 floor:3 floor:4",
        "250.00 401.9 428.0 v58.61 414.01",
        "1984 2001 0042 7 1999",
    ],
)
def test_labels_with_numbers_stay_as_they_are(tmp_path, odd):
    images = [[odd.split()[LABELS.index(label)] for label in own] for own in IMAGES * 4]
    forms = {
        "t.csv": lines("id,tags", *(f"p{at},{';'.join(own)}" for at, own in enumerate(images))),
        "t.json": json.dumps([{"labels": [{"name": label} for label in own]} for own in images]),
    }
    for name, text in forms.items():
        found = label_sets(read(write(tmp_path / name, text)))
        assert sorted(map(sorted, found)) == sorted(map(sorted, images))


def test_lists_of_years_have_no_ids(tmp_path):
    images = [[1990, 1995], [1995, 2001, 1984], [1990, 1984], [2001, 1990, 1995]]
    corpus = read(write(tmp_path / "t.json", json.dumps(images)))
    assert label_sets(corpus) == [set(map(str, own)) for own in images]


def test_class_numbers_give_way_to_the_words_that_they_always_match(tmp_path):
    pairs = each_pair(lambda image, label, n: f"{image},{LABELS.index(label)},{label}")
    assert label_sets(read(write(tmp_path / "t.csv", "image,label,species\n" + pairs * 3))) == IMAGES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (grid("value", "0", "1").replace("rope,1", "rope,1?"), "holds '1?', not yes or no"),
        (grid("status", "absent", "sighted"), "holds 'sighted', not yes or no"),
        (READ_AT_ONCE["a Python dict"].replace("'rope':", "'rope'"), "line 4: .* is neither JSON nor Python"),
        ("id,tags\n1,Places;Paris|People;Ann\n2,People;Bo|Places;Rome\n", "both '|' and ';'"),
        ('id,tags\n1,"a|b, c|d"\n2,"e|f, g|h"\n3,"i|j, k|l|m"\n', "both '|' and ','"),
        ('id,tags\n1,"a, pet|b, pet|c"\n2,"d, pet|e"\n3,"f, pet|b, g"\n', "both '|' and ','"),
        ("a1,cat,yes\na1,dog,no\nb1,dog,yes\n", "column 3 ('yes', …) does not look like labels"),
        ("1,5,9\n2,5,7,8\n1,2,7\n3,4\n", "--id-column none"),
        ("[310, 254]\n[127, 402, 977]\n[508, 66]\n", "--id-column none"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, text, cause):
    assert all(part in refusal(write(tmp_path / "t.txt", text)) for part in cause.split(" .* "))


def test_a_melted_table_may_start_with_thousands_of_rows_of_one_label(tmp_path):
    rows = (
        f"p{at},{label},{at % every // (every - 1)}"
        for label, every in [("a", 2), ("b", 4)]
        for at in range(4000)
    )
    graph = read(write(tmp_path / "t.csv", lines("image,label,value", *rows))).graph
    assert graph.label_images.tolist() == [2000, 1000]


def test_numbered_label_columns_of_noughts_and_ones_are_one_hot(tmp_path):
    path = write(tmp_path / "t.csv", "id,label_0,label_1\na,1,0\nb,1,1\nc,0,1\n")
    assert images_of(read(path)) == {"a": {"0"}, "b": {"0", "1"}, "c": {"1"}}


def test_numbers_under_ids_that_count_up_are_labels(tmp_path):
    corpus = read(write(tmp_path / "t.csv", "1,2,3\n2,1,7\n3,7,2,9\n"))
    assert images_of(corpus) == {"1": {"2", "3"}, "2": {"1", "7"}, "3": {"7", "2", "9"}}
    assert "--class-names" in corpus.summary.warnings[0]


@pytest.mark.parametrize(
    "form", ["{} [0.9]", "({}:0.9)", "{} - 0.9", "{}_0.9", "{}@90%", "0.9 {}", "{}:9e-01"]
)
def test_a_score_is_taken_off_however_it_is_joined(tmp_path, form):
    text = each_image(lambda image, own: f"{image},{';'.join(map(form.format, own))}", "image,tags")
    assert label_sets(read(write(tmp_path / "t.csv", text))) == IMAGES


@pytest.mark.parametrize(
    "record",
    [
        lambda at, own: {"name": f"p{at}.png", "tags": ",".join(own), "public": False},
        lambda at, own: {"id": at + 2} | {label: int(label in own) for label in LABELS},
    ],
)
@pytest.mark.parametrize("key", ["data", "images"])
def test_images_within_an_object_are_read_as_they_would_be_at_the_top(tmp_path, key, record):
    path = write(tmp_path / "t.json", json.dumps({key: [record(*own) for own in enumerate(IMAGES)]}))
    assert "--images-path" in refusal(path)
    assert label_sets(read(path, images_path=key)) == IMAGES
