"""What some tests need, and users need not have."""

import os
import shutil

import pytest


def absent(reason, required_by="REVERIE_REQUIRE_TOOLS"):
    """Skip the test, or fail it if that variable is set."""
    (pytest.fail if os.environ.get(required_by) else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or absent(f"{name} is not on PATH")
