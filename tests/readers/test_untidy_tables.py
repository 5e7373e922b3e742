"""What people and their tools leave around a table changes nothing, or is refused with its cause."""

import pytest

from tests.support.samples import images_of, read, refusal, write

EXPECTED = {"a1": {"cat", "sofa"}, "a2": {"dog", "rug", "cat"}}
PAIRS = "image,label\na1,cat\na1,sofa\na2,dog\na2,rug\na2,cat\n"
LISTS = "ID;Tags\na1;cat, sofa\na2;dog, rug, cat\n"
ONE_HOT = "id,cat,sofa,dog,rug\na1,1,1,0,0\na2,1,0,1,1\n"
WIDE = "a1,cat,sofa,\na2,dog,rug,cat\n"


@pytest.fixture
def saved(tmp_path):
    return lambda text: write(tmp_path / "t.csv", text)


@pytest.mark.parametrize("table", [PAIRS, LISTS], ids=["pairs", "lists"])
@pytest.mark.parametrize(
    "title",
    [
        "Photos, summer 2020",
        "Photos\nExported 2020-01-01\n",
        "#photos",
        '"Best" photos',
        '"Open',
        "Photos; all",
    ],
)
def test_a_title_may_hold_a_headers_words_and_odd_quotes(saved, title, table):
    assert images_of(read(saved(f"{title}\n{table}"))) == EXPECTED


@pytest.mark.parametrize("table", [PAIRS, ONE_HOT], ids=["pairs", "one-hot"])
@pytest.mark.parametrize(
    "closing", ["Total,5", ",\nGrand total:,5", "\nExported on Monday, by me\nNote: checked,twice"]
)
def test_totals_and_notes_below_are_skipped_and_named(saved, table, closing):
    corpus = read(saved(f"{table}{closing}\n"))
    assert images_of(corpus) == EXPECTED
    assert "note or total" in corpus.summary.warnings[0]


@pytest.mark.parametrize(
    ("text", "images"),
    [
        ("id,tag\nkitchen,pan\n\nliving room,sofa\n", {"kitchen", "living room"}),
        ("id,tag\na1,pan\n\nliving room,sofa\na2,rug\n", {"a1", "living room", "a2"}),
        ("id,tag\na1.jpg,pan\n\nmy cat.jpg,sofa\n", {"a1.jpg", "my cat.jpg"}),
        ("label,image\ncat,7\ntotal,7\nsum,8\n", {"7", "8"}),
        ("id,tag\n# 1,cat\n# 2,dog\n", {"# 1", "# 2"}),
        ('tags\n"cat, dog"\n"photo, tag"\n"dog, sea"\n', {"1", "2", "3"}),
    ],
)
def test_images_that_resemble_notes_and_headers_are_kept(saved, text, images):
    assert set(images_of(read(saved(text)))) == images


@pytest.mark.parametrize(
    "text",
    [
        "Image, labels\n" + PAIRS,
        "Photos, summer\n" + ONE_HOT,
        PAIRS.replace("a2,dog", "\ufeffImage,Label\na2,dog"),
        "".join(f'"{line}"\n' for line in PAIRS.splitlines()),
        "| image | tags |\n|---|---|\n| a1 | cat, sofa |\n| a2 | dog, rug, cat |\n",
        LISTS.replace("Tags", "Tags (comma separated)"),
        "Image,Label A,Label B,Label C\n" + WIDE,
        "Image,Label,Second label,Third label\n" + WIDE,
        "image,tags,Unnamed: 2,Unnamed: 3\n" + WIDE,
        ONE_HOT.replace("cat,sofa,dog,rug", "tag_cat,tag_sofa,tag_dog,tag_rug"),
        "id\ttags\na1\t{'cat', np.str_('sofa')}\na2\t{'dog', 'rug', 'cat'}\na3\tset()\n",
        '"id","tag1","tag2","tag3"\n"a1","cat","sofa",NA\n"a2","dog","rug","cat"\n',
        '"id" "tags"\n"4" "a1" "cat;sofa"\n"9" "a2" "dog;rug;cat"\n',
        'id,tags\na1,"c(""cat"", ""sofa"")"\na2,"c(""dog"", ""rug"", ""cat"")"\na3,character(0)\n',
        'id\tlabel\na1\t{"choices": ["cat", "sofa"]}\n'
        'a2\t[{"x": 1, "rectanglelabels": ["dog", "rug"]}, {"x": 2, "rectanglelabels": ["cat"]}]\n',
    ],
)
def test_habits_of_people_and_tools_are_undone(saved, text):
    assert images_of(read(saved(text))) == EXPECTED


@pytest.mark.parametrize("text", ['"id","tag"\n"a1","NA"\n', '"id","tag"\na1,NA\n'])
def test_na_is_a_label_unless_r_wrote_it(saved, text):
    assert images_of(read(saved(text))) == {"a1": {"na"}}


def test_a_title_does_not_renumber_images(saved):
    text = "tags\ncat;dog\ndog;sea\n"
    assert read(saved(text)).graph.version == read(saved(f"My survey\n\n{text}")).graph.version


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PAIRS.replace("dog", "dog,check this").replace(",", ";"), "line 4: has 3 cells"),
        (LISTS.replace("sofa", "sofa;check this"), "rows longer than its header"),
        ("id;tag1;tag2\na1;cat;sofa;;check this\na2;dog;rug\n", "line 2: has 5 cells"),
        ("image\tlabel\n1\tkitchen\tpan\n2\tkitchen\tsink\n", "row number or an image id"),
        ("id,tags\na1,cat/sofa\na2,dog/rug\n", "--label-separator"),
        ('{"id": {"0": "a1"}, "tags": {"0": ["cat"]}}', 'orient="records"'),
    ],
)
def test_what_could_pass_for_a_label_is_refused(saved, text, cause):
    assert cause in refusal(saved(text))
