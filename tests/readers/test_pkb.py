import gzip
import random
import time

import pytest

from reverie_graph.errors import CorpusError
from tests.support.samples import images_of, read, refusal, round_line, write

PASSED = "(n)((i1)(old))(23.37.8.4.7.2005)(297 212)(p 1007 b 9)(((1343 b)((x)()))((2839 p)((x)())))\n"
SOLVED_AFTER_X = (
    "(n)((i1)(sea))(1.1.1.1.1.2005)(1 1)(p 1 b 2)(((1 b)((x)()))((2 p)((g)(sea)))((3 b)((q)(5))))\n"
)
GAME = round_line("i1", "cat", "dog", "cat") + round_line("i1", "rug", "mat") + PASSED + SOLVED_AFTER_X


def test_labels_are_the_words_of_solved_rounds(tmp_path):
    corpus = read(
        write(tmp_path / "i1.pkb", GAME + round_line("i1", "Big  Box", "big box") + "(r)(other)\n\n")
    )
    assert images_of(corpus) == {"i1": {"cat", "sea", "big box"}}
    assert corpus.summary.counts == {
        "unsolved rounds, skipped": 2,
        "lines that are not (n) rounds, skipped": 1,
    }


def test_the_papers_filter_skips_every_line_with_an_x(tmp_path):
    path = write(tmp_path / "i1.pkb", GAME + round_line("i1", "box", "box"))
    assert images_of(read(path, papers_filter=True)) == {"i1": {"cat"}}


def test_typed_brackets_do_not_break_a_round(tmp_path):
    text = round_line("i1", "cat", ":)", "((", "cat") + round_line("i1", "bow (tie)", "Bow (tie)", "a")
    assert images_of(read(write(tmp_path / "a.pkb", text + round_line("i1", "bow", "bow)")))) == {
        "i1": {"cat", "bow (tie)"}
    }


def test_a_folder_as_people_keep_it(tmp_path):
    write(tmp_path / "a.PKB", GAME.replace("\n", "\r\n").encode("utf-16"))
    write(tmp_path / "more" / "b.pkb.gz", gzip.compress(round_line("i2", "dog", "dog").encode()))
    for stray in ("README.txt", "notes.csv", "Thumbs.db", ".DS_Store", "._a.pkb"):
        write(tmp_path / stray, "stray,file\n")
    corpus = read(tmp_path)
    assert images_of(corpus) == {"i1": {"cat", "sea"}, "i2": {"dog"}}
    assert corpus.summary.counts["other files in folders, skipped"] == 3


def test_every_truncation_of_a_line_is_named(tmp_path):
    line = round_line("i1", "cat", "dog", "cat").strip()
    for end in range(1, len(line)):
        assert "bad.pkb, line 5: is not a whole" in refusal(
            write(tmp_path / "bad.pkb", GAME + line[:end] + "\n" + GAME)
        )


def test_seeded_damage_gives_a_clear_error_or_only_solved_words(tmp_path):
    rng, outcomes = random.Random(1), set()
    for _ in range(1500):
        content = bytearray(GAME.encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content[at : at + rng.choice([0, 1, 1, 30])] = rng.choice(
                [b"", b"(", b")", b"\n", b"7", rng.randbytes(1)]
            )
        try:
            labels = set(read(write(tmp_path / "f.pkb", bytes(content))).graph.labels)
        except CorpusError as error:
            assert "f.pkb" in str(error)
            outcomes.add("refused")
        else:
            assert labels <= {"cat", "sea"}
            outcomes.add("read")
    assert outcomes == {"refused", "read"}


@pytest.mark.parametrize("filler", ["(", ")", ")))", "((1 p)((g)(", "))(1"])
def test_a_long_bad_line_takes_no_backtracking(tmp_path, filler):
    started = time.process_time()
    for start in ("(n)((i)(", "(n)((i)(w))(1)(1 1)(p 1 b 2)(((1 p)((g)("):
        assert "line 1" in refusal(write(tmp_path / "a.pkb", start + filler * 200_000 + "!"))
    assert time.process_time() - started < 5
