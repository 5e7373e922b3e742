"""The sentence model of the extra `meaning`: finding it, and turning text into vectors."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.int8]
VECTOR_LENGTH = 360  # small whole numbers take little room, and sum exactly in any order

_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_MOST_CHARACTERS = 200  # well within the model's 512 tokens
_RETRY_SECONDS = 600
_OFF = "REVERIE_MEANING turns matching by meaning off."
_NO_EXTRA = 'To match more words by meaning, pip install "reverie[meaning]" and set REVERIE_MEANING=1.'
_NOT_ASKED = "To match more words by meaning, set REVERIE_MEANING=1, which downloads a model of 23 MB."
_BAD_FOLDER = (
    "Words are not matched by meaning: the folder in REVERIE_MEANING_MODEL must hold tokenizer.json, "
    "and model_quantized.onnx or model.onnx."
)
_NO_DOWNLOAD = (
    f"Words are not matched by meaning: {_REPOSITORY} could not be downloaded ({{}}). "
    "Check the network, or name a folder that holds it in REVERIE_MEANING_MODEL."
)
_NO_LOAD = "Words are not matched by meaning: onnxruntime and tokenizers could not load the model ({})."


class NoModel(Exception):
    """The message says why, and is fit to show to a user."""


class Model:
    def __init__(self, tokenizer: Path, network: Path) -> None:
        # Unless this is set before it starts, ONNX Runtime reports its use to its makers.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs = [wanted.name for wanted in self._session.get_inputs()]
        unpadded = Tokenizer.from_str(json.dumps(json.loads(tokenizer.read_bytes()) | {"padding": None}))
        # From version 1 of tokenizers, only a compiled one encodes.
        self._tokenizer: Any = getattr(unpadded, "compile", lambda: unpadded)()
        self.id = hashlib.sha256((_sha256(tokenizer) + _sha256(network)).encode()).hexdigest()[:16]
        self.dimensions = len(self.vector("word"))

    def vector(self, text: str) -> Vectors:
        """Texts go one at a time, because a quantised network scales its sums by the whole batch."""
        ids = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        pooled = self._session.run(None, {name: given[name] for name in self._inputs})[0][0].sum(axis=0)
        scaled = np.rint(pooled * (VECTOR_LENGTH / np.linalg.norm(pooled)))
        return np.asarray(scaled.clip(-127, 127), np.int8)

    def pieces(self, text: str) -> list[int]:
        """Return the words, and parts of rarer words, that the model reads a text as."""
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)


_lock = threading.Lock()
_models: dict[tuple[str, str], Model] = {}  # by the two settings
_failures: dict[tuple[str, str], tuple[float, str]] = {}


def shared_model() -> Model:
    """Return the process's one model, downloading it only if asked to. A failure stands for ten minutes."""
    wish = os.environ.get("REVERIE_MEANING", "").strip().lower()
    settings = wish, os.environ.get("REVERIE_MEANING_MODEL", "")
    with _lock:
        if settings not in _models:
            retry_at, reason = _failures.get(settings, (0.0, ""))
            if time.monotonic() < retry_at:
                raise NoModel(reason)
            try:
                _models[settings] = _load(*settings)
            except NoModel as error:
                _failures[settings] = time.monotonic() + _RETRY_SECONDS, str(error)
                raise
        return _models[settings]


def _load(wish: str, folder: str) -> Model:
    if wish in ("0", "false", "no", "off"):
        raise NoModel(_OFF)
    if not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
        raise NoModel(_NO_EXTRA)
    is_asked_for = wish in ("1", "true", "yes", "on")
    with _failing_as(_NO_DOWNLOAD):
        files = (
            _files_in(Path(folder).expanduser())
            if folder
            else [_hub_file(name, is_asked_for) for name in _SHA256]
        )
    with _failing_as(_NO_LOAD):
        return Model(*files)


@contextmanager
def _failing_as(reason: str) -> Iterator[None]:
    try:
        yield
    except NoModel:
        raise
    except Exception as error:  # the three libraries have no one type for a failure
        # Remote callers read the reason, and the error's message may hold a path or an address.
        raise NoModel(reason.format(getattr(error, "strerror", None) or type(error).__name__)) from error


def _files_in(folder: Path) -> list[Path]:
    networks = [
        folder / inner / name for name in ("model_quantized.onnx", "model.onnx") for inner in ("onnx", "")
    ]
    network = next(filter(Path.is_file, networks), None)
    if network is None or not (folder / "tokenizer.json").is_file():
        raise NoModel(_BAD_FOLDER)
    return [folder / "tokenizer.json", network]


def _hub_file(name: str, may_download: bool) -> Path:
    """Return a file from Hugging Face's own cache. Only a missing or damaged one needs the network."""
    import huggingface_hub as hub

    path = hub.try_to_load_from_cache(_REPOSITORY, name, revision=_REVISION)
    if isinstance(path, str) and _sha256(Path(path)) == _SHA256[name]:
        return Path(path)
    if not may_download:
        raise NoModel(_NOT_ASKED)
    # Its environment variable would come too late where the caller's program has imported the library.
    hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    # Offline this fails at once, where a download would retry for half a minute.
    hub.get_hf_file_metadata(hub.hf_hub_url(_REPOSITORY, name, revision=_REVISION), timeout=10)
    fetched = Path(hub.hf_hub_download(_REPOSITORY, name, revision=_REVISION, force_download=True))
    if _sha256(fetched) != _SHA256[name]:
        raise NoModel(_NO_DOWNLOAD.format(f"{name} has the wrong checksum"))
    return fetched


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
