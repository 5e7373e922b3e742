"""The pictograms of the boxes style."""

import pytest

from reverie_server.layout.pictograms import choose_pictograms


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        (["dog", "cars", "teddy bear", "sky"], {"dog": "🐕", "cars": "🚗", "teddy bear": "🧸"}),
        (["glass", "china", "jersey", "bow", "metal", "cancer", "seat", "bats", ""], {}),
        (["mouse"], {}),
        (["mouse", "whiskers"], {"mouse": "🐁"}),
        (["mouse", "desk"], {"mouse": "🖱️"}),
        (["mouse", "desk", "whiskers"], {}),
        (["bank", "river"], {}),
        (["ear", "elephant"], {"elephant": "🐘"}),
    ],
)
def test_a_pictogram_is_right_or_absent(scene, expected):
    assert choose_pictograms(scene) == expected
