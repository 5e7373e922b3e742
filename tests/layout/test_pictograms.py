"""The pictograms of the boxes style."""

import pytest


@pytest.mark.parametrize(
    ("scene", "label", "expected"),
    [
        (["cars", "road"], "cars", "🚗"),
        (["mouse", "cheese"], "mouse", "🐁"),
        (["mouse", "keyboard"], "mouse", "🖱️"),
        (["bat", "moon"], "bat", "🦇"),
        (["bat", "baseball", "helmet"], "bat", None),
    ],
)
def test_a_pictogram_is_right_or_absent(bare, scene, label, expected):
    assert bare.layout(scene).pictograms.get(label) == expected
