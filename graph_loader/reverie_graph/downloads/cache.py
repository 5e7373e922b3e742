"""Where downloads are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    folder = os.environ.get("REVERIE_CACHE") or platformdirs.user_cache_dir("reverie", appauthor=False)
    return Path(folder).expanduser().resolve()
