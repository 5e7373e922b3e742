"""Files in the forms that people bring, each with its right answer in expected.json."""

import json
from pathlib import Path

from tests.support.samples import images_of

CASES = Path(__file__).parents[1] / "readers" / "cases"


def case(name):
    expected = json.loads((CASES / name / "expected.json").read_text())
    return CASES / name / expected["path"], sorted(map(sorted, expected.get("images", ())))


def label_sets(corpus):
    return sorted(map(sorted, images_of(corpus).values()))
