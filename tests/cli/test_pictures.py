from PIL import Image


def test_flags_say_what_a_text_says(run):
    [worded] = run("layout", "--text", "two black cats under a table", "--json")
    flags = "--count", "cat=2", "--relation", "cat, under, table", "--colour", "cat=black"
    [flagged] = run("layout", "cat", "table", *flags, "--json")
    assert worded["objects"] == flagged["objects"]
    assert sorted(each["id"] for each in flagged["objects"]) == ["cat", "cat#2", "table"]


def test_what_was_not_used_or_not_shown_is_said(run):
    run("layout", "--text", "a sleepy cat on a table", "--relation", "cat,under,table")
    assert "Not used: sleepy." in run.notes and 'Could not show "cat under table"' in run.notes


def test_a_png_has_the_chosen_size_and_shape(run, tmp_path):
    path = tmp_path / "cat.png"
    run("imagine", "cat", "--png", path, "--width", 320, "--aspect", "16:9")
    assert Image.open(path).size == (320, 180)
    assert "--force" in run("imagine", "cat", "--png", path, status=1)
