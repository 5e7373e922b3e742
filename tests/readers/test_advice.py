"""Whatever is done to a case, a refusal's advice leads to its images in one step."""

import argparse
import re
import shlex
import shutil
from contextlib import suppress
from itertools import combinations, product

import pytest

from reverie_graph.corpus import read_corpus
from reverie_graph.errors import CorpusError
from reverie_server.cli.corpus_options import add_read_options, read_options
from tests.support.cases import CASES, case, label_sets
from tests.support.samples import write

pytestmark = pytest.mark.filterwarnings("ignore::reverie_graph.errors.CorpusWarning")

LISTS = r".*classes\.\w+|data\.yaml|dataset_meta\.json"
LABEL_KEYS = "labels?|tags|keywords|class|class_label|class_name|name|category"


def renamed(old, new):
    def change(path, text):
        if path.suffix == ".csv":
            header, _, rows = text.partition("\n")
            return re.sub(rf"\b({old})\b", new, header, count=1, flags=re.IGNORECASE) + "\n" + rows
        first = re.search(rf'"({old})"\s*:', text)
        return text.replace(first[0], f'"{new}":') if first else text

    return change


def wrapped(path, text):
    text = f"[{','.join(text.splitlines())}]" if path.suffix in (".jsonl", ".ndjson", ".manifest") else text
    return f'{{"count": 6, "found": {text}}}' if text.lstrip().startswith("[") else text


CHANGES = {
    "nothing": lambda path, text: text,
    "its labels have an unknown name": renamed(LABEL_KEYS, "wotsit"),
    "its ids have an unknown name": renamed("image|image_id|id|filename|file_name|file", "ref"),
    "its list of classes is elsewhere": lambda path, text: None if re.fullmatch(LISTS, path.name) else text,
    "its records are within an object": wrapped,
    "it has no header": lambda path, text: text.partition("\n")[2] if path.suffix == ".csv" else text,
    "its scores are weak": lambda path, text: re.sub(
        r'(?<="score": )0\.\d|(?<="confidence": )0\.\d', "0.1", text
    ),
}
# With no header, these no longer say what they hold. The two tools' files become JSON of no known form, which
# takes several paths to describe.
BEYOND_HELP = {
    "its labels have an unknown name": "fiftyone-labels",
    "its ids have an unknown name": "labelbox",
    "it has no header": "one-hot-with-split-flag open-images-points",
}


def ways_to_follow(message, lists):
    """Yield the flags that a user who knows the file might make of the advice, fewest first."""
    columns = ["wotsit", "ref", "all", *map(str, range(1, 11))]
    known = {
        "--label-column": [*columns, "name", "category_id"],
        "--id-column": columns,
        "--class-names": lists,
    }
    known |= {"--label-path": ["wotsit"], "--id-path": ["ref"], "--label-separator": [","]}
    offers = {}
    for flag, word in re.findall(r"(--[a-z-]+)(?= ('[^']*'|\S*\w)|)", message):
        if flag in ("--header", "--no-header", "--labels-as-written", "--strip-scores"):
            offers[flag] = [[flag]]
        else:
            values = [*shlex.split(word if word.count("'") != 1 else ""), *known.get(flag, [])]
            offers.setdefault(flag, []).extend([flag, str(value)] for value in values)
    for size in (1, 2, 3):
        for chosen in combinations(offers.values(), size):
            yield from ([word for flag in way for word in flag] for way in product(*chosen))


def load(path, flags=()):
    add_read_options(parser := argparse.ArgumentParser(exit_on_error=False))
    return label_sets(read_corpus([path], read_options(parser.parse_args(flags))))


def changed(name, change, folder):
    """Return a changed copy of the case, and the lists of classes that its owner has."""
    shutil.copytree(CASES / name, folder, ignore=shutil.ignore_patterns("expected*"))
    for path in folder.rglob("*.*"):
        if path.is_file() and path.suffix not in (".jpg", ".parquet"):
            text = change(path, path.read_text("utf-8"))
            path.unlink() if text is None else write(path, text)
    return [path for path in (CASES / name).rglob("*") if re.fullmatch(LISTS, path.name)]


@pytest.mark.parametrize("change", CHANGES)
def test_following_the_advice_gives_the_images(tmp_path, change):
    dead_ends = {}
    for name in sorted({path.name for path in CASES.iterdir()} - set(BEYOND_HELP.get(change, "").split())):
        original, images = case(name)
        if not images:
            continue
        lists = changed(name, CHANGES[change], folder := tmp_path / "a/b/c" / name)
        lists.append(write(tmp_path / "labels", "\n".join(sorted(set().union(*images)))))
        try:
            load(path := folder / original.relative_to(CASES / name))
        except CorpusError as refusal:
            if "--" in str(refusal) and not any(
                leads_to(images, path, flags) for flags in ways_to_follow(str(refusal), lists)
            ):
                dead_ends[name] = str(refusal).replace(str(folder), "")
    assert not dead_ends, "\n".join(map(str, dead_ends.items()))


def leads_to(images, path, flags):
    with suppress(CorpusError, argparse.ArgumentError):
        return load(path, flags) == images
    return False
