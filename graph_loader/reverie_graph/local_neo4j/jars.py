"""Downloads Neo4j's jars into the user's cache. They are GPL, so Reverie ships only their sums."""

import hashlib
import logging
import os
import sys
from collections.abc import Mapping
from importlib.resources import files
from multiprocessing.pool import ThreadPool
from pathlib import Path

import filelock
import pooch
import requests
from tqdm import tqdm

from reverie_graph.downloads.cache import cache_folder
from reverie_graph.local_neo4j.errors import DownloadFailed

DOWNLOAD_THREADS = 4
RETRIES = 2


def pinned_jars() -> dict[str, str]:
    """Map each jar's path in a Maven repository to its SHA-256 sum."""
    lines = files(__package__).joinpath("jars.txt").read_text(encoding="utf-8").splitlines()
    return {path: digest for digest, path in map(str.split, lines)}


def jar_folder() -> Path:
    return cache_folder() / "neo4j-jars"


def install_jars(pins: Mapping[str, str]) -> list[Path]:
    """Return the jars' paths, after downloading any that is absent or damaged."""
    folder = jar_folder()
    missing = [path for path, digest in pins.items() if not _is_whole(folder / path, digest)]
    if missing:
        print(f"Downloading Neo4j ({len(missing)} of {len(pins)} files) into {folder}", file=sys.stderr)
        folder.mkdir(parents=True, exist_ok=True)
        # Several homes share one cache; the lock also shows that no temporary file is still in use.
        with filelock.FileLock(folder / "lock"):
            for unfinished in folder.rglob("tmp*"):
                unfinished.unlink(missing_ok=True)
            _download({path: pins[path] for path in missing}, folder)
    return [folder / path for path in pins]


def _is_whole(jar: Path, digest: str) -> bool:
    if not jar.is_file():
        return False
    with jar.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


def _repository() -> str:
    mirror = os.environ.get("REVERIE_MAVEN_MIRROR", "").strip()
    if not mirror:
        from jgo.constants import MAVEN_CENTRAL_URL  # slow to import, and seldom needed

        return str(MAVEN_CENTRAL_URL)
    if not mirror.lower().startswith(("http://", "https://")):
        raise DownloadFailed("REVERIE_MAVEN_MIRROR must be an address that starts with https:// or http://.")
    return mirror


def _download(pins: dict[str, str], folder: Path) -> None:
    pooch.get_logger().setLevel(logging.WARNING)  # it would print each address, with a mirror's password
    repository = pooch.Pooch(folder, _repository().rstrip("/") + "/", pins, retry_if_failed=RETRIES)
    downloader = pooch.HTTPDownloader(chunk_size=1 << 16)

    def fetch(path: str) -> None:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            repository.fetch(path, downloader=downloader)
        except (requests.RequestException, ValueError) as error:
            raise DownloadFailed(
                f"Could not download Neo4j's {Path(path).name}: {_cause(error)}. Finished files are kept, "
                "so try again, or name a mirror of Maven Central in REVERIE_MAVEN_MIRROR."
            ) from None

    # Unlike an executor's threads, these do not hold up Ctrl-C until a stalled download times out.
    with ThreadPool(DOWNLOAD_THREADS) as pool:
        for _ in tqdm(pool.imap_unordered(fetch, pins), total=len(pins), unit="file", disable=None):
            pass


def _cause(error: Exception) -> str:
    """Say what went wrong without the library's own text, which quotes the address and any password in it."""
    match error:
        case requests.HTTPError(response=requests.Response(status_code=status)):
            return f"the server answered with HTTP status {status}"
        case requests.exceptions.SSLError():
            return "no trusted TLS connection could be made (REQUESTS_CA_BUNDLE names other certificates)"
        case requests.exceptions.InvalidURL():
            return "the address of the mirror or proxy is not valid"
        case requests.RequestException():
            return "the server could not be reached, or the connection broke"
        case _:
            return "what arrived does not have the pinned SHA-256 sum"
