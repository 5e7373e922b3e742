"""Public corpora, as sparse and shallow git checkouts of fixed commits."""

import os
import re
import shutil
import stat
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from reverie_graph.errors import CorpusError


@dataclass(frozen=True)
class Dataset:
    """Where a corpus is, and whom it belongs to."""

    repository: str
    commit: str
    path: str  # the one file or folder to check out
    credit: str
    terms: str
    cue: str  # for a first scene
    extra: tuple[str, str] | None = None  # a commit, and a file to take from it if the checkout lacks it


DATASETS = {
    "peekaboom": Dataset(
        "https://github.com/githubjimmyd/soilie.git",
        "eb677b8c27847615f24699eb94b5d23591f296db",
        "FileData/peekaboom/results",
        "Peekaboom (von Ahn, Liu and Blum, 2006), labelled by the game's players; SOILIE's copy, about 1 GB.",
        "Reverie knows of no licence for it. Cite its authors, and ask them before you pass it on.",
        "mouse",
    ),
    "ade20k": Dataset(
        "https://github.com/CSAILVision/unifiedparsing.git",
        "c0b2ae1e5aee233f5dc61c5cf9b9e1302cb27111",
        "meta_file/ade20k/index_ade20k.mat",
        "ADE20K, by Zhou, Zhao, Puig, Fidler, Barriuso and Torralba.",
        "ADE20K's own terms of use apply. Read them on its site before you use it or pass it on.",
        "kitchen",
    ),
    "tate": Dataset(
        "https://github.com/tategallery/collection.git",
        "a51d8afc988ed083557e2950f4d0b644e7719f4a",
        "artworks",
        "Tate's subject index of its collection.",
        "CC0. The artworks' images are not included, and are not CC0.",
        "castle",
    ),
    "vrd": Dataset(
        "https://github.com/StanfordVL/ReferringRelationships.git",
        "a8411cf3805e9dc713dbf78587e7ba418adfc757",
        "data/VRD",
        "The Visual Relationship data set, by Lu, Krishna, Bernstein and Fei-Fei (2016).",
        "Reverie knows of no licence for it. Cite its authors, and ask them before you pass it on.",
        "street",
        extra=("6dec7aa44afbd33b53010435edec5add7c01c015", "data/VRD/objects.json"),  # the classes' names
    ),
}

# The files must arrive as they were committed, and nothing in them may be followed or run.
_SETTINGS = ("core.autocrlf=false", "core.symlinks=false", f"core.hooksPath={os.devnull}", "gc.auto=0")

# Set inside a git hook, these would turn our commands on the user's own repository.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


def fetch(dataset: Dataset, checkout: Path, *, show_progress: bool = False) -> Path:
    """Make the checkout unless it is there, and return the path to load. It appears whole or not at all."""
    if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", dataset.commit):
        raise CorpusError(f"A commit is given by its whole hash, not {dataset.commit!r}.")
    if shutil.which("git") is None:
        raise CorpusError("Fetching needs git, which is not on the PATH.")
    checkout = checkout.absolute()
    checkout.parent.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(checkout.with_name(f".{checkout.name}.lock"), timeout=0):
            if checkout.exists():
                _check_existing(dataset, checkout)
            else:
                _download(dataset, checkout, show_progress)
    except filelock.Timeout:
        raise CorpusError(f"Another fetch is writing {checkout}.") from None
    return checkout / dataset.path


def _check_existing(dataset: Dataset, checkout: Path) -> None:
    head = checkout / ".git" / "HEAD"
    is_ours = head.is_file() and head.read_bytes().strip() == dataset.commit.encode()
    if (
        not is_ours
        or not (checkout / dataset.path).exists()
        or _git(checkout, "status", "--porcelain", "-uno")
    ):
        raise CorpusError(
            f"{checkout} exists, and is not an unchanged copy of commit {dataset.commit[:10]}. "
            "Remove it, or fetch --to another folder."
        )


def _download(dataset: Dataset, checkout: Path, show_progress: bool) -> None:
    partial = checkout.with_name(f".{checkout.name}.partial")
    _remove(partial)  # what a killed fetch left
    partial.mkdir()
    local = Path(dataset.repository)
    address = local.resolve().as_uri() if local.exists() else dataset.repository
    verbosity = "--progress" if show_progress else "--quiet"
    try:
        _git(partial, "init", "--quiet")
        _git(partial, "remote", "add", "--", "origin", address)
        _git(partial, "sparse-checkout", "set", "--no-cone", f"/{dataset.path}")
        # With no blobs fetched here, the checkout asks for only those of the path.
        shallow = "fetch", verbosity, "--depth=1", "--filter=blob:none", "--no-tags", "origin"
        _git(partial, *shallow, dataset.commit)
        _git(partial, "-c", "advice.detachedHead=false", "checkout", verbosity, "--detach", dataset.commit)
        if not (partial / dataset.path).exists():
            raise CorpusError(f"Commit {dataset.commit[:10]} has no {dataset.path}.")
        if dataset.extra and not (partial / dataset.extra[1]).exists():
            _git(partial, *shallow, dataset.extra[0])
            (partial / dataset.extra[1]).write_text(_git(partial, "show", ":".join(dataset.extra)), "utf-8")
        partial.rename(checkout)
    finally:
        _remove(partial)


def _remove(folder: Path) -> None:
    """Remove a checkout. Git makes its packs read-only, and Windows will not delete such files."""
    for path in folder.rglob("*"):
        with suppress(OSError):
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


def _git(folder: Path, *arguments: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATORS}
    done = subprocess.run(
        ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *arguments],
        cwd=folder,
        env=environment | {"GIT_TERMINAL_PROMPT": "0"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if "--progress" in arguments else subprocess.PIPE,
        text=True,
        errors="replace",
    )
    if done.returncode:
        cause = " ".join(done.stderr.split()) if done.stderr else "its message is above."
        raise CorpusError(f"Nothing was fetched, because git failed: {cause}")
    return done.stdout
