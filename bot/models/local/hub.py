"""Choosing a model that fits this machine, and fetching it from Hugging Face."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import TypeVar

from bot.core.errors import KalaError
from bot.core.text import shorten
from bot.models.local.machine import GB, cores, free_disk, free_memory

ASK_AGAIN_SECONDS = 24 * 3600
HUB_SECONDS = 10
SPARE_DISK = GB // 2

_WEIGHTS = ("model.safetensors", "model-*.safetensors", "model.bin")
_FILES = (*_WEIGHTS, "*.json", "*.jinja", "vocabulary.txt", "tokenizer.model")

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Candidate:
    source: str
    """A Hugging Face repository, or a folder."""
    memory: float = 0
    """The free bytes without which it is not even looked up."""
    cores: int = 1


def say(words: str) -> None:
    print(words, file=sys.stderr, flush=True)


def fitting(candidates: Sequence[Candidate]) -> list[str]:
    free = free_memory()
    if fit := [option.source for option in candidates if option.memory <= free and option.cores <= cores()]:
        return fit
    raise KalaError(f"{_short_of('memory', free, min(option.memory for option in candidates))}, so none was downloaded")


def load_first(sources: Sequence[str], load: Callable[[Path], T], memory: float, notes: Path) -> tuple[str, T]:
    """The first source that can be fetched and loaded. Its weights need `memory` times their size."""
    failed = []
    for source in sources:
        last = source == sources[-1]
        if not last and _failed_lately(notes, source):
            say(f"Skipping {source}, which could not be used earlier today.")
            continue
        try:
            loaded = load(_fetch(source, memory))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # a panic in Rust is no Exception
            problem = f"{source} could not be fetched or loaded: {_cause(error)}"
            if last:
                raise KalaError(problem) from None
            say(f"{problem}. Trying a smaller model.")
            failed.append(source)
        else:
            for other in failed:  # only now is it clear that the network as a whole was not to blame
                _note_failure(notes, other)
            return source, loaded
    raise KalaError("no model is named")


def weight_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.iterdir() if _is_weights(file.name))


def _fetch(source: str, memory: float) -> Path:
    folder = Path(source) if Path(source).is_absolute() else _cached(source)
    if folder is None:
        return _download(source, memory)
    _require("memory", free_memory(), weight_bytes(folder) * memory)
    return folder


def _cached(repo: str) -> Path | None:
    """A whole copy from earlier, found without the network."""
    from huggingface_hub import snapshot_download

    with suppress(OSError):
        folder = Path(snapshot_download(repo, allow_patterns=list(_FILES), local_files_only=True))
        names = [file.name for file in folder.iterdir()]
        weights = list(filter(_is_weights, names))
        shards = weights[0].removesuffix(".safetensors").partition("-of-")[2] if weights else ""
        if len(weights) >= int(shards or 1) and {"config.json", "tokenizer.json"} <= set(names):
            return folder
    return None


def _download(repo: str, memory: float) -> Path:
    from huggingface_hub import HfApi, constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.utils.tqdm import disable_progress_bars

    listed = HfApi().model_info(repo, files_metadata=True, timeout=HUB_SECONDS).siblings or []
    files = [file for file in listed if "/" not in file.rfilename and any(fnmatch(file.rfilename, p) for p in _FILES)]
    sizes = [
        file.size or get_hf_file_metadata(hf_hub_url(repo, file.rfilename)).size or 0
        for file in files
        if _is_weights(file.rfilename)
    ]
    if not sizes:
        raise KalaError("it has no safetensors weights")
    _require("memory", free_memory(), sum(sizes) * memory)
    _require("disk", free_disk(Path(constants.HF_HUB_CACHE)), sum(sizes) + SPARE_DISK)
    say(f"Downloading {repo} ({sum(sizes) / GB:.1f} GB). This happens once.")
    # The weights come last, so that a copy which has them is whole. Only they are worth a progress bar.
    for name in sorted((file.rfilename for file in files), key=_is_weights):
        with nullcontext() if _is_weights(name) else disable_progress_bars():
            path = hf_hub_download(repo, name)
    return Path(path).parent


def _is_weights(name: str) -> bool:
    return any(fnmatch(name, pattern) for pattern in _WEIGHTS)


def _require(what: str, free: float, needed: float) -> None:
    if free < needed:
        raise KalaError(_short_of(what, free, needed))


def _short_of(what: str, free: float, needed: float) -> str:
    return f"this machine has {free / GB:.1f} GB of free {what} and a local model needs {needed / GB:.1f} GB"


def _cause(error: BaseException) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    return f"Hugging Face answered HTTP {status}" if status else shorten(str(error) or repr(error), 200).rstrip(".")


def _marker(notes: Path, source: str) -> Path:
    return notes / f"{source.replace('/', '--')}.failed"


def _failed_lately(notes: Path, source: str) -> bool:
    marker = _marker(notes, source)
    return marker.exists() and time.time() - marker.stat().st_mtime < ASK_AGAIN_SECONDS


def _note_failure(notes: Path, source: str) -> None:
    with suppress(OSError):
        notes.mkdir(parents=True, exist_ok=True)
        _marker(notes, source).touch()
