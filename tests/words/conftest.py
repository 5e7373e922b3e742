import pytest


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    monkeypatch.delenv("REVERIE_MEANING_MODEL", raising=False)
