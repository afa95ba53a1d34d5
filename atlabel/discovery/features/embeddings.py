"""Turns texts into sentence embeddings with an ONNX model. It needs the extra `embeddings`."""

import os
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atlabel.model.errors import AtlabelError
from atlabel.model.progress import advance

MODEL_VARIABLE = "ATLABEL_EMBEDDINGS"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
"""The ONNX export of sentence-transformers/all-MiniLM-L6-v2."""

_MOST_TOKENS = 256
_MOST_CHARACTERS = 2000
_TEXTS_AT_ONCE = 8
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"


class Embedder:
    """A sentence model. A text's embedding is the mean of its tokens' vectors, at length 1."""

    def __init__(self, model: str) -> None:
        runtime = _from_the_extra("onnxruntime")
        tokenizers = _from_the_extra("tokenizers")
        weights, tokenizer = _files_in(model) if Path(model).is_dir() else _downloaded(model)
        options = runtime.SessionOptions()
        # Threads that spin while they wait would take a core from people who are labelling.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            settings = tokenizers.Tokenizer.from_file(tokenizer)
            settings.truncation = tokenizers.Truncation(_MOST_TOKENS)
            settings.padding = tokenizers.Padding()
            self._tokenizer = settings.compile()
            self._session = runtime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self.width: int = self._embed_together(["A test."]).shape[1]
        except Exception as error:
            # Neither library has a base class for its errors.
            raise AtlabelError(f"{model}: this is not a usable sentence model: {error}") from error

    def embed(self, texts: Sequence[str], doing: str = "") -> NDArray[np.float32]:
        """Return one row for each text, of which the first 256 tokens are read.

        Progress is reported as `doing`, unless that is empty.
        """
        # Texts of like length go together, so that little time is spent on padding.
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        vectors = np.zeros((len(distinct), self.width), np.float32)
        for start in range(0, len(distinct), _TEXTS_AT_ONCE):
            if doing:
                advance(doing, start, len(distinct))
            end = start + _TEXTS_AT_ONCE
            vectors[start:end] = self._embed_together(distinct[start:end])
        rows = {text: row for row, text in enumerate(distinct)}
        return vectors[[rows[text] for text in texts]]

    def _embed_together(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode_batch([text[:_MOST_CHARACTERS] for text in texts])
        inputs = {
            "input_ids": np.array([text.ids for text in encoded], np.int64),
            "attention_mask": np.array([text.attention_mask for text in encoded], np.int64),
            "token_type_ids": np.array([text.type_ids for text in encoded], np.int64),
        }
        wanted = {given.name: inputs[given.name] for given in self._session.get_inputs()}
        tokens = self._session.run(None, wanted)[0]
        sums = np.einsum("ntd,nt->nd", tokens, inputs["attention_mask"].astype(np.float32))
        return unit_rows(sums)


def chosen_model() -> str:
    """Return the name or the folder of the model to use."""
    chosen = os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL
    folder = Path(chosen).expanduser()
    return str(folder.resolve()) if folder.is_dir() else chosen


@lru_cache(maxsize=1)
def embedder(model: str) -> Embedder:
    """Load a model, once in each process."""
    return Embedder(model)


def unit_rows(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: NDArray[np.float32] = (vectors / np.maximum(lengths, 1e-9)).astype(np.float32)
    return scaled


def _from_the_extra(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise AtlabelError("Embeddings need an extra: pip install 'atlabel[embeddings]'") from error


def _files_in(folder: str) -> tuple[str, str]:
    weights = [path for name in _MODEL_FILES if (path := Path(folder, name)).is_file()]
    tokenizer = Path(folder, _TOKENIZER_FILE)
    if not weights or not tokenizer.is_file():
        raise AtlabelError(
            f"{folder}: a model's folder needs {_TOKENIZER_FILE}, and {' or '.join(_MODEL_FILES)}."
        )
    return str(weights[0]), str(tokenizer)


def _downloaded(name: str) -> tuple[str, str]:
    hub = _from_the_extra("huggingface_hub")
    advance(f"Loading {name}")
    try:
        weights = hub.hf_hub_download(name, _MODEL_FILES[0])
        return weights, hub.hf_hub_download(name, _TOKENIZER_FILE)
    except (OSError, ValueError, hub.errors.EntryNotFoundError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise AtlabelError(
            f"{name}: this is not a folder, and it could not be fetched from Hugging Face "
            f"({cause}). Set {MODEL_VARIABLE} to a model's name there, or to its folder."
        ) from error
