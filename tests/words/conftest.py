import pytest


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in "REVERIE_MEANING", "REVERIE_MEANING_MODEL":
        monkeypatch.delenv(name, raising=False)
