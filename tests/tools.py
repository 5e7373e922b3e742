"""Programs that some tests drive, and that users need not have."""

import os
import shutil

import pytest


def program(name):
    if path := shutil.which(name):
        return path
    stop = pytest.fail if os.environ.get("REVERIE_REQUIRE_TOOLS") else pytest.skip
    return stop(f"{name} is not on PATH")
