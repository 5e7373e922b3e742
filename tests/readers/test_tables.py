import gzip
import json
import random

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from reverie_graph.corpus import ReadOptions, count_label_sets
from tests.support.samples import EXPECTED, IMAGES, PAIRS, WIDE, as_csv, images_of, read, refusal, write

LABELS = sorted(set().union(*IMAGES.values()))


def listed(join):
    return [[image, join(labels)] for image, labels in IMAGES.items()]


SHAPES = {
    "pairs": [["image", "label"], *PAIRS],
    "pairs, other spellings": [["Image ID ", "TAG"], *PAIRS],
    "pairs, plural": [["image", "tags"], *PAIRS],
    "pairs, reversed": [["label", "id"], *(pair[::-1] for pair in PAIRS)],
    "pairs, numbered": [["id", "image_id", "label"], *([n, *pair] for n, pair in enumerate(PAIRS))],
    "pairs, pandas index": [["", "image", "label"], *([n, *pair] for n, pair in enumerate(PAIRS))],
    "pairs, extras": [["image", "label", "confidence", "url"], *([*p, 0.9, "file:///a"] for p in PAIRS)],
    "pairs, boxes": [["filename", "width", "class", "xmin"], *([i, 640, label, 3] for i, label in PAIRS)],
    "pairs, no header": PAIRS,
    "wide": [["id", *(f"label_{n}" for n in range(1, 6))], *WIDE],
    "wide, short header": [["id", "labels"], *WIDE],
    "wide, no header": WIDE,
    "list, semicolons": [["id", "tags"], *listed("; ".join)],
    "list, bars": [["image", "label"], *listed("|".join)],
    "list, lines": [["image", "keywords"], *listed("\n".join)],
    "list, JSON": [["id", "labels"], *listed(json.dumps)],
    "list, Python": [["id", "labels"], *listed(repr)],
    "list, Python 2": [["id", "labels"], *listed(lambda labels: f"[u{', u'.join(map(ascii, labels))}]")],
    "list, numpy": [["id", "labels"], *listed(lambda labels: f"[{' '.join(map(repr, labels))}]")],
    "list, CSV": [["id", "labels"], *listed(lambda labels: as_csv([labels]).strip())],
    "one-hot": [["file", *LABELS], *([i, *(int(x in own) for x in LABELS)] for i, own in IMAGES.items())],
}

DRESSINGS = {
    "plain": lambda rows: rows,
    "title": lambda rows: [["Survey 2024"], [], *rows],
    "title that could be a name": lambda rows: [["Image labels"], *rows],
    "comments": lambda rows: [["# Exported today"], *rows],
    "empty rows": lambda rows: [*rows[:2], [], ["", ""], *rows[2:], ["", "", ""]],
    "padded": lambda rows: [[*row, "", ""] for row in rows],
}


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("delimiter", ",;\t|")
def test_every_shape_reads_alike_however_it_is_saved(tmp_path, shape, delimiter):
    for dressing, dress in DRESSINGS.items():
        for quoting in (0, 1):
            text = as_csv(dress(SHAPES[shape]), delimiter=delimiter, quoting=quoting)
            corpus = read(write(tmp_path / "t.CSV", text))
            assert (images_of(corpus), corpus.summary.images_read) == (EXPECTED, 5), (dressing, text)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_reads_alike_from_a_workbook(tmp_path, shape):
    rows = [[None, *row] for row in [["Survey"], [], *SHAPES[shape]]]
    path = workbook(tmp_path / "t.xlsx", Notes=[["Made in 2024"]], Data=rows)
    assert images_of(read(path)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_unicode_needs_no_option(tmp_path, encoding, line_end):
    content = as_csv(SHAPES["pairs"], lineterminator=line_end).encode(encoding)
    assert images_of(read(write(tmp_path / "t.csv", content))) == EXPECTED
    assert images_of(read(write(tmp_path / "t.csv.gz", gzip.compress(content)))) == EXPECTED


def test_another_encoding_is_never_guessed(tmp_path):
    path = write(tmp_path / "t.csv", as_csv(SHAPES["pairs"]).encode("cp1252"))
    assert "t.csv, line 11" in refusal(path)
    assert "--encoding" in refusal(path)
    assert images_of(read(path, encoding="windows-1252")) == EXPECTED


def test_excels_separator_line_and_a_title_with_commas(tmp_path):
    text = "sep=;\n" + as_csv([["Survey 2024", "by the lab"], *SHAPES["pairs"]], delimiter=";")
    assert images_of(read(write(tmp_path / "t.csv", text))) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "Image labels, spring survey\n\nimage,label\na,cat\na,dog\n",
        "image label\na cat\na dog\n",
        "image:labels\na:cat,dog\n",
        "image,label,present\na,cat,1\na,dog,1\na,sea,0\n",
    ],
)
def test_tables_as_people_type_them(tmp_path, text):
    assert images_of(read(write(tmp_path / "t.txt", text))) == {"a": {"cat", "dog"}}


def test_quotes_in_the_plain_form_belong_to_labels(tmp_path):
    images = {"a1": ['"hamlet"', "'lear'", "x"], "a2": ['"open', "y"], "a3": ['shut"', 'say "hi"', "a, b"]}
    for count in (1, 2, 3):
        some = dict(list(images.items())[:count])
        text = "".join("\t".join([image, *labels]) + "\n" for image, labels in some.items())
        assert images_of(read(write(tmp_path / "t.tsv", text))) == {i: set(own) for i, own in some.items()}


def test_a_spreadsheets_quotes_in_the_plain_form_do_not(tmp_path):
    path = write(tmp_path / "t.txt", 'a1\t"man, old"\tcat\na2\tcat\tdog\n')
    assert images_of(read(path)) == {"a1": {"man, old", "cat"}, "a2": {"cat", "dog"}}


def test_an_image_whose_labels_are_column_names_is_no_header(tmp_path):
    path = write(tmp_path / "t.tsv", "img4\timage\tlabel\ttag\nimg5\tid\tlabels\n")
    assert images_of(read(path)) == {"img4": {"image", "label", "tag"}, "img5": {"id", "labels"}}


def test_the_plain_form_may_have_words_for_ids(tmp_path):
    path = write(tmp_path / "t.tsv", "kitchen\tpan\tsink\nbeach\tsand\tsea\n")
    assert images_of(read(path)) == {"kitchen": {"pan", "sink"}, "beach": {"sand", "sea"}}


@pytest.mark.parametrize(
    "text",
    ["labels\ncat;dog\ndog;sea\n", "tag1,tag2\ncat,dog\ndog,sea\n", 'tags,width\n"cat,dog",9\n"dog,sea",9\n'],
)
def test_without_ids_each_row_is_an_image(tmp_path, text):
    assert images_of(read(write(tmp_path / "t.csv", text))) == {"1": {"cat", "dog"}, "2": {"dog", "sea"}}


AB = [{"cat", "dog"}, {"dog", "sea"}]
COLUMNS = {"id_column": "ref", "label_columns": ["Thing"]}


@pytest.mark.parametrize(
    ("text", "named", "options", "expected"),
    [
        ("ref,thing\n1,cat\n1,dog\n2,dog\n2,sea\n", "--label-column", COLUMNS, AB),
        ("ref\tthing\n1\tcat\n1\tdog\n2\tdog\n2\tsea\n", "--label-column", COLUMNS, AB),
        ("ref,label\na,cat\na,dog\nb,dog\nb,sea\n", "--id-column", {"id_column": "1"}, AB),
        ("cat,dog\ndog,sea\n", "--id-column none", {"id_column": "none"}, AB),
        ("cat\tdog\ndog\tsea\n", "--id-column none", {"id_column": "none"}, AB),
        (
            "0,1,2\na1,cat,dog\na2,dog,sea\n",
            "header",
            {"header": True, "id_column": "0", "label_columns": ["all"]},
            AB,
        ),
        ("a,cat,dog\na2,dog,sea\n", "--no-header", {"header": False, "id_column": "1"}, AB),
        ("id,first,second\n1,cat,dog\n2,dog,sea\n", "'first', 'second'", {"label_columns": ["all"]}, AB),
        ("id,label,tags\n1,a,cat|dog\n2,b,dog|sea\n", "--label-column", {"label_columns": ["tags"]}, AB),
        ("1,cat,1.9\n1,dog,0.8\n2,dog,0.7\n2,sea,1\n", "column 3", {"label_columns": ["2"]}, AB),
        ("id,tags\n1,cat dog\n2,dog sea\n", "--label-separator", {"label_separator": "space"}, AB),
        ("1,cat,dog,NA,NA\n2,dog,sea,NA,NA\n", "filled with NA", {"drop_labels": ["na"]}, AB),
        ("a1 cat dog\na2 dog sea\n", "--delimiter", {"delimiter": "space"}, AB),
        ("a1:cat,dog\na2:dog,sea\n", "--format image-names", {"format": "image-names"}, AB),
        (
            'id,tags\n1,"dog, sea"\n1,dog\n1,sea\n',
            "--label-separator none",
            {"label_separator": "none"},
            [{"dog, sea", "dog", "sea"}],
        ),
    ],
)
def test_what_is_unclear_is_refused_with_the_option_that_settles_it(tmp_path, text, named, options, expected):
    path = write(tmp_path / "t.txt", text)
    assert named in refusal(path)
    assert list(images_of(read(path, **options)).values()) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("image,label\na1,cat\n,dog\n", "line 3: has no image id"),
        ("image,label\na1,cat\na1,man, old\n", "line 3: has 3 cells under a header of 2"),
        ('image,label\na1,cat\na1,"dog\na2,sea\n', "line 3: a quote is not closed"),
        ("image,label\n1.23E+15,cat\n", "line 2: the image id '1.23E+15' was rounded"),
        ("image,label\na1,cat\na1,#N/A\n", "line 3: the label #N/A is a spreadsheet's error"),
        ('"image"\t"tags"\n"1"\t"11"\t"cat"\n"2"\t"12"\t"dog"\n', "a cell more than the header"),
        ("id,a,b,c,d,e,f\n1,1,0,0,1,0,1\n2,0,1,1,0,1,7\n", "line 3: column 'f' holds '7'"),
        ("a1,1,0,1\na2,0,1,1\n", "rows of 0 and 1"),
        ("a1,cat\nimage,label\na2,dog\n", "line 2: looks like a header"),
        ("id,tags\n1,cat;man, old\n2,sea;sky\n", "rows longer than its header"),
        ("a1:cat,dog\na2:sea\n", "--format image-names"),
        ("image,label\n", "holds no images"),
    ],
)
def test_a_bad_table_is_refused_with_its_line_and_cause(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path / "t.csv", text))


@pytest.mark.parametrize("header", ["video,label,frame\n", ""])
def test_several_columns_make_one_id(tmp_path, header):
    path = write(tmp_path / "t.csv", header + "v1,cat,1\nv1,rug,1\nv2,dog,1\nv1/1,sea,2\nv1,sky,1/2\n")
    assert images_of(read(path, id_column=["1", "3"])) == {
        "v1/1": {"cat", "rug"},
        "v2/1": {"dog"},
        "v1/1/2": {"sea"},
        "v1/1%2F2": {"sky"},
    }
    assert "has no image id" in refusal(write(path, header + "v1,cat,1\nv1,rug,\n"), id_column=["1", "3"])


def test_a_list_that_first_appears_late_is_not_taken_as_one_label(tmp_path):
    rows = [["id", "tags"], *([n, "cat"] for n in range(4000)), [4000, "cat;dog"]]
    assert "line 4002: 'cat;dog' may be one label or several" in refusal(
        write(tmp_path / "t.csv", as_csv(rows))
    )


def test_numbers_and_truth_values_read_as_they_show(tmp_path):
    expected = {"1": {"1984", "7", "true"}, "20": {"2.5", "7"}}
    rows = [["id", "label1", "label2", "label3"], [1.0, 1984.0, 7, True], [20, 2.5, 7.0]]
    assert images_of(read(workbook(tmp_path / "t.xlsx", Data=rows))) == expected
    columns = {
        "id": [1.0, 20.0],
        "label1": [1984, 2.5],
        "label2": [7, 7],
        "label3": [True, None],
        "label4": [float("nan")] * 2,
    }
    parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    assert images_of(read(tmp_path / "t.parquet")) == expected


def test_two_sheets_of_data_need_a_choice(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Old=[["id", "tag"], [1, "cat"]], New=SHAPES["pairs"])
    assert "--sheet: 'Old', 'New'" in refusal(path)
    assert images_of(read(path, sheet="new")) == EXPECTED


def test_a_formula_without_a_result_is_not_an_empty_cell(tmp_path):
    path = workbook(tmp_path / "t.xlsx", Data=[["id", "tag"], [1, "cat"], [1, "=LOWER(B2)"]])
    assert "row 3: the label is a formula" in refusal(path)


def test_parquet_lists_and_pairs(tmp_path):
    pictures = [{"bytes": b"\xff\xd8"}] * 5
    lists = {"image": pictures, "id": list(IMAGES), "Tags": list(IMAGES.values()), "vector": [[0.5]] * 5}
    parquet.write_table(pa.table(lists), tmp_path / "lists.parquet")
    assert images_of(read(tmp_path / "lists.parquet")) == EXPECTED
    images, labels = zip(*PAIRS, strict=True)
    parquet.write_table(
        pa.table({"image": images, "label": pa.array(labels).dictionary_encode()}), tmp_path / "p"
    )
    assert images_of(read(write(tmp_path / "p.gz", gzip.compress((tmp_path / "p").read_bytes())))) == EXPECTED


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


RECORDS = [{"id": image, "labels": labels, "width": 640} for image, labels in IMAGES.items()]


@pytest.mark.parametrize("name", ["t.json", "t.jsonl", "t"])
@pytest.mark.parametrize(
    "text",
    [
        lines(RECORDS),
        lines({"Image": image, "Tag": label} for image, label in PAIRS),
        lines({"ID": r["id"], "Labels": r["labels"]} if n % 2 else r for n, r in enumerate(RECORDS)),
        lines({"id": i, "tags": [{"name": x, "score": 1} for x in own]} for i, own in IMAGES.items()),
        lines(WIDE),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "[" + ",\n".join(map(json.dumps, RECORDS)) + "]",
        json.dumps(IMAGES, indent=2),
    ],
    ids=range(9),
)
def test_json_shapes(tmp_path, name, text):
    assert images_of(read(write(tmp_path / name, text))) == EXPECTED


def test_json_lists_of_labels_alone(tmp_path):
    assert list(images_of(read(write(tmp_path / "t.jsonl", lines(IMAGES.values())))).values()) == list(
        EXPECTED.values()
    )


def test_a_first_list_of_one_label_is_no_title(tmp_path):
    assert images_of(read(write(tmp_path / "t.json", '[["cat"], ["dog", "sea"]]')))["1"] == {"cat"}


def test_one_column_of_lists_with_quotes_round_some(tmp_path):
    path = write(tmp_path / "t.csv", 'tags\n"man, old;sea"\ncat;dog\nsea;sky\n')
    assert images_of(read(path))["1"] == {"man, old", "sea"}


def test_a_bad_json_line_is_named(tmp_path):
    assert "line 6: is not valid JSON" in refusal(write(tmp_path / "t.jsonl", lines(RECORDS) + '{"id": 1,\n'))
    assert "line 6: a list stands" in refusal(
        write(tmp_path / "t.jsonl", lines([*RECORDS, {"id": 1, "labels": [[]]}]))
    )


@pytest.mark.parametrize("seed", range(20))
def test_any_labels_come_back_from_a_table_with_a_header(tmp_path, seed):
    rng = random.Random(seed)
    images = {
        f"i{n}": ["".join(rng.choices("ab É,;|\"'=[\\", k=rng.randint(1, 5))) + "z" for _ in range(4)]
        for n in range(20)
    }
    rows = [["image", "tag1", "tag2", "tag3", "tag4"], *([image, *own] for image, own in images.items())]
    path = write(tmp_path / "t.csv", as_csv(rows, delimiter=rng.choice(",;\t|")))
    assert read(path).graph.version == count_label_sets(images, ReadOptions(min_labels=1)).graph.version
