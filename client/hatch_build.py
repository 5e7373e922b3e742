"""Adds the stubs, which live outside this folder, to the wheel and the sdist."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STUBS = "reverie_protos"


class AddStubs(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        in_sdist = (root / "PKG-INFO").exists()
        folder = root if in_sdist else root.parent / "protos"
        build_data["force_include"][str(folder / STUBS)] = STUBS
