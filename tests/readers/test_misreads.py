"""Tables and lists that could pass for something else. Each gives its images, at once or by advice."""

import io
import json
import tarfile
import zipfile

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.support.samples import images_of, read, refusal, write

IMAGES = [{"boat", "sea", "gull"}, {"sea", "rock"}, {"boat", "rope", "rock"}]
LABELS = ["boat", "gull", "rock", "rope", "sea"]
PAIRS = [(at, label) for at, own in enumerate(IMAGES) for label in sorted(own)]
GRID = [(at, label, label in own) for label in LABELS for at, own in enumerate(IMAGES)]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


def each_image(row, header=""):
    return lines(header, *(row(f"p{at}.png", sorted(own)) for at, own in enumerate(IMAGES))).lstrip()


def each_pair(row, header=""):
    return lines(header, *(row(f"p{at}.png", label, n) for n, (at, label) in enumerate(PAIRS))).lstrip()


def grid(name, no, yes):
    return lines(f"photo,tag,{name}", *(f"p{at},{label},{[no, yes][has]}" for at, label, has in GRID))


def hot(no="0", yes=("1",), mark=","):
    return lambda own: mark.join(
        yes[at % len(yes)] if label in own else no for at, label in enumerate(LABELS)
    )


def one_hot(cells, name="", more=lambda image: ""):
    return each_image(
        lambda image, own: f"{image},{cells(own)}{more(image)}", f"file,{','.join(LABELS)}{name}"
    )


def records(labels):
    return each_image(lambda image, own: json.dumps({"image": image, "labels": labels(own)}))


LISTS = each_image(lambda image, own: f"{image},{'|'.join(own)}", "image,tags")
ARFF = "% Made today\n@RELATION 'sea{}'\n\n{}\n@DATA\n"
ATTRIBUTES = lines(*(f"@attribute '{label}' {{0, 1}}" for label in LABELS))

READ_AT_ONCE = {
    "counts": one_hot(hot(yes=["2", "1", "12"])),
    "counts with gaps": one_hot(hot("", ["2.0", "1.0", "3.0"])),
    "counts before the id": each_image(
        lambda image, own: f"{hot(yes='21')(own)},{image}", f"{','.join(LABELS)},file"
    ),
    "numpy's noughts": one_hot(hot("0.000000000000000000e+00", ["1e+00"])),
    "a split flag": one_hot(hot(), ",is_train", lambda image: f",{int(image < 'p2')}"),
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
    "percentages": each_image(lambda image, own: f"{image},{' 91%; '.join(own)} 7%", "image,tags"),
    "words with counts": each_image(lambda image, own: f"{image},{':2|'.join(own)}:1|dog:0", "image,tags"),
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


def label_sets(corpus):
    return list(images_of(corpus).values())


@pytest.mark.parametrize("kind", READ_AT_ONCE)
def test_what_is_certain_is_read(tmp_path, kind):
    corpus = read(write(tmp_path / "t.txt", READ_AT_ONCE[kind]), boxes="xyxy")
    assert (label_sets(corpus), corpus.summary.warnings) == (IMAGES, [])


NAMES = {"class_names": "names"}


@pytest.mark.parametrize(
    ("text", "advice", "options"),
    [
        (one_hot(hot(), ",checked", lambda _: ",True"), "--ignore-column", {"ignore_columns": ["checked"]}),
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
            each_pair(lambda image, label, n: f"{image},640,480,{label},{n},2,30,40"),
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


def test_a_flag_that_may_mean_absent_is_a_warning(tmp_path):
    text = each_pair(lambda image, label, n: f"{image},{label},1", "image,label,seen") + "p1.png,dog,0\n"
    path = write(tmp_path / "t.csv", text)
    assert "--presence-column" in read(path).summary.warnings[0]
    assert label_sets(read(path, presence_column="seen")) == IMAGES
    assert read(path, presence_column="none").summary.warnings == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (grid("value", "0", "1").replace("rope,1", "rope,1?"), "holds '1?', where others say if"),
        (READ_AT_ONCE["a Python dict"].replace("'rope':", "'rope'"), "line 4: .* is neither JSON nor Python"),
        ("id,tags\n1,Places;Paris|People;Ann\n2,People;Bo|Places;Rome\n", "both '|' and ';'"),
        ('id,tags\n1,"a|b, c|d"\n2,"e|f, g|h"\n3,"i|j, k|l|m"\n', "both '|' and ','"),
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
    ("name", "content"),
    [
        ("classes.csv", lines("id,label", *(f"{at},{label}" for at, label in enumerate(LABELS)))),
        ("vocabulary.json", json.dumps({"tags": LABELS})),
        ("all.json", json.dumps(LABELS)),
        ("label_map.json", json.dumps({label: at for at, label in enumerate(LABELS)})),
        ("tags.csv", lines("tag", *LABELS)),
        ("SampleSubmission.csv", "image,tags\nq1.png,sea|sky\nq2.png,sea|sky\n"),
        ("test_predictions_example.csv", lines("image,tags", *(f"q{at}.png,sea|sky" for at in range(9)))),
        ("test.csv", "image\nq1.png\nq2.png\n"),
    ],
)
def test_a_folders_other_files_are_not_images(tmp_path, name, content):
    write(tmp_path / "train.csv", LISTS)
    write(tmp_path / name, content)
    assert label_sets(read(tmp_path)) == IMAGES


def test_a_list_of_classes_names_a_tables_numbers_and_is_no_corpus(tmp_path):
    table = write(
        tmp_path / "t.csv", each_pair(lambda i, label, n: f"{i},{LABELS.index(label)}", "image,label")
    )
    classes = write(tmp_path / "more" / "classes.json", json.dumps({"labels": LABELS}))
    assert label_sets(read(table, classes)) == IMAGES
    assert "is a list of class names" in refusal(classes)


@pytest.mark.parametrize("join", ["\n".join, ", ".join, lambda own: lines(*(f"{one} 0.9" for one in own))])
def test_a_file_of_tags_for_each_image(tmp_path, join):
    for at, own in enumerate(IMAGES):
        write(tmp_path / f"classroom {at}.txt", join(sorted(own)))
    assert images_of(read(tmp_path)) == {f"classroom {at}": own for at, own in enumerate(IMAGES)}


def test_a_file_of_labels_for_each_image_is_no_list_of_classes(tmp_path):
    for at, own in enumerate(IMAGES):
        write(tmp_path / f"{at}.json", json.dumps({"labels": sorted(own)}))
    assert label_sets(read(tmp_path)) == IMAGES


def test_archives_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("t.csv", LISTS)
    assert all("zip archive" in refusal(path) for path in (tmp_path, tmp_path / "set.zip"))
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as packed:
        packed.addfile(tarfile.TarInfo("t.csv"), io.BytesIO())
    assert "tar archive" in refusal(tmp_path / "set.tar.gz")


def test_text_files_beside_a_table_and_tables_that_are_not_text(tmp_path):
    write(tmp_path / "train.csv", LISTS)
    write(tmp_path / "labels" / "a.txt", "0 0.5 0.5 0.2 0.2\n" * 50)
    parquet.write_table(pa.table({"image": ["q"], "tags": [["sea", "sky"]]}), tmp_path / "val.parquet")
    assert label_sets(read(tmp_path)) == [*IMAGES, {"sea", "sky"}]
