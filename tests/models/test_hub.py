"""Downloading models with the real huggingface_hub client, from a mirror on loopback."""

import json

import pytest

from bot.core.errors import KalaError
from bot.models.local import hub
from tests.fakes.fake_hub import REPOSITORY, FakeHub
from tests.models.helpers import hub_copy

constants = pytest.importorskip("huggingface_hub.constants", reason="needs the `local` or `voice` extra")

SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"]
INDEX = "model.safetensors.index.json"
TOKENIZER = ["config.json", "tokenizer.json", "tokenizer_config.json"]
CHAT = [*TOKENIZER, "model.safetensors"]
SHARDED = [*TOKENIZER, "generation_config.json", "chat_template.jinja", INDEX, *SHARDS]
WHISPER = ["config.json", "tokenizer.json", "generation_config.json", "preprocessor_config.json", "model.safetensors"]
FASTER_WHISPER = ["config.json", "tokenizer.json", "vocabulary.txt", "model.bin"]
CLUTTER = {"trainer_state.json": 403, "all_results.json": 500, "vocab.json": b"{}", "pytorch_model.bin": b"again"}


def repository(names):
    index = json.dumps({"weight_map": dict(zip("abc", [*SHARDS, SHARDS[0]], strict=True))})
    return CLUTTER | {name: (index if name == INDEX else name).encode() for name in names}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    with FakeHub() as server:
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        yield server


@pytest.fixture
def fetch(tmp_path):
    def fetch(layouts=hub.CHAT):
        return hub.load_first([REPOSITORY], lambda source: hub.fetch(source, layouts, memory=1), tmp_path)[1]

    return fetch


@pytest.mark.parametrize("missing_status", [403, 404])
@pytest.mark.parametrize(
    ("layouts", "needed"),
    [(hub.CHAT, CHAT), (hub.CHAT, SHARDED), (hub.WHISPER, WHISPER), (hub.WHISPER, FASTER_WHISPER)],
)
def test_only_what_loading_needs_is_fetched_and_only_once(mirror, fetch, layouts, needed, missing_status):
    mirror.files, mirror.missing_status = repository(needed), missing_status
    folder = fetch(layouts)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {name: mirror.files[name] for name in needed}
    assert sorted(mirror.downloads) == sorted(needed)
    assert not CLUTTER.keys() & set(mirror.requests)

    mirror.requests.clear()
    assert fetch(layouts) == folder
    assert not mirror.requests


@pytest.mark.parametrize(("name", "status"), [("tokenizer.json", 403), ("chat_template.jinja", 500), (SHARDS[1], 404)])
def test_a_download_that_failed_names_the_file_and_is_finished_next_time(mirror, fetch, name, status):
    mirror.files = repository(SHARDED) | {name: status}
    with pytest.raises(KalaError, match=f"HTTP {status} for {name}"):
        fetch()
    mirror.files = repository(SHARDED)
    assert sorted(file.name for file in fetch().iterdir()) == sorted(SHARDED) == sorted(mirror.downloads)


def test_a_copy_that_lacks_a_shard_is_completed(mirror, fetch):
    mirror.files = repository(SHARDED)
    (fetch() / SHARDS[1]).unlink()
    assert (fetch() / SHARDS[1]).exists()


def test_a_repository_without_usable_weights_says_so(mirror, fetch):
    mirror.files = repository(TOKENIZER)
    with pytest.raises(KalaError, match=r"no model\.safetensors"):
        fetch()
    assert not mirror.downloads


@pytest.mark.parametrize("what", ["memory", "disk"])
def test_nothing_is_downloaded_for_a_model_that_does_not_fit(mirror, fetch, monkeypatch, what):
    mirror.files = repository(CHAT)
    monkeypatch.setattr(hub, f"free_{what}", lambda *_: 1)
    with pytest.raises(KalaError, match=f"free {what}"):
        fetch()
    assert not mirror.downloads


@pytest.mark.parametrize(
    ("name", "status", "outcome"),
    [
        ("model.safetensors", 403, pytest.skip.Exception),
        ("model.safetensors", 500, OSError),
        ("tokenizer.json", 403, OSError),
    ],
)
def test_real_model_tests_skip_only_when_the_weights_are_refused(mirror, name, status, outcome):
    mirror.files = repository(CHAT) | {name: status}
    with pytest.raises((OSError, pytest.skip.Exception)) as caught:
        hub_copy(REPOSITORY)
    assert isinstance(caught.value, outcome)
