"""The output folder, which holds a whole set of results or none."""

import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from reverie.errors import FailedPrecondition
from reverie_server.evaluation.parallel import ignoring

REPORT, SUMMARY, CUES, SCENES = "report.html", "summary.json", "cues.csv", "scenes.csv"
VARIETY = "variety.csv"
KEPT, HALF = "kept-images.jsonl.gz", "{}-{}.jsonl.gz"


@contextmanager
def drafting(folder: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a folder to write in. Its files move into the folder only if the block ends well."""
    if _results(folder) and not overwrite:
        raise FailedPrecondition(f"{folder} already holds results. Choose another --output, or --overwrite.")
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=folder))
    try:
        yield draft
    except BaseException:
        with ignoring(signal.SIGINT, signal.SIGTERM), suppress(OSError):
            shutil.rmtree(draft)
            for path in made:
                path.rmdir()
        raise
    with ignoring(signal.SIGINT, signal.SIGTERM):
        if _results(folder) and not overwrite:
            kept = draft.rename(folder / draft.name.replace(".unfinished", "later"))
            raise FailedPrecondition(f"Another run wrote to {folder} meanwhile. These results are in {kept}.")
        for old in _results(folder):
            old.unlink()
        for file in list(draft.iterdir()):
            file.replace(folder / file.name)
        draft.rmdir()


def _results(folder: Path) -> list[Path]:
    names = REPORT, SUMMARY, CUES, SCENES, VARIETY, KEPT, HALF.format("held-out", "*")
    return [file for name in names for file in folder.glob(name)]
