import io
import shutil
import subprocess
import wave

import pytest

from bot.core.errors import KalaError
from bot.models.local import whisper
from bot.models.local.hub import Candidate
from tests.fakes.fake_llm import Reply
from tests.models.helpers import KEY, hub_copy, in_turn

TINY = "openai/whisper-tiny"


@pytest.fixture
def note(tmp_path):
    if not (shutil.which("espeak-ng") and shutil.which("opusenc")):
        pytest.skip("needs espeak-ng and opusenc")
    wav, ogg = tmp_path / "note.wav", tmp_path / "note.ogg"
    subprocess.run(["espeak-ng", "-s", "140", "-w", wav, "Remind me to pay the electricity bill tomorrow"], check=True)
    subprocess.run(["opusenc", "--quiet", wav, ogg], check=True)
    return ogg.read_bytes()


@pytest.fixture
def extra():
    if not whisper.installed():
        pytest.skip("needs the `voice` extra")


@pytest.fixture
def no_extra(monkeypatch):
    monkeypatch.setattr(whisper, "installed", lambda: False)


def silence(seconds, rate=8000):
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 1, rate, 0, "NONE", ""))
        file.writeframes(b"\x80" * rate * seconds)
    return data.getvalue()


async def test_real_whisper_hears_a_real_note(build, llm, extra, note, monkeypatch):
    hub_copy(TINY)
    monkeypatch.setattr(whisper, "DEFAULTS", (Candidate("maker/missing"), Candidate(TINY)))
    heard = (await build(provider_env={"HF_ENDPOINT": llm.root}).transcribe(note, "voice.oga", "en-US")).text
    assert {"remind", "electricity", "tomorrow"} <= set(heard.lower().replace(".", "").split())
    assert not llm.uploads
    with pytest.raises(KalaError, match="No speech"):
        await build(voice_model=f"local/{TINY}").transcribe(silence(2), "voice.wav", None)


async def test_damaged_audio_is_refused_before_any_download(build, llm, extra):
    with pytest.raises(KalaError, match="damaged"):
        await build(provider_env={"HF_ENDPOINT": llm.root}).transcribe(b"OggS" + bytes(500), "voice.ogg", None)
    assert not llm.other_requests


def test_only_short_self_contained_audio_is_decoded(llm, extra, monkeypatch):
    from bot.models.local import whisper_worker

    monkeypatch.setattr(whisper_worker, "MAX_MINUTES", 1)
    with pytest.raises(KalaError, match="longer than 1 minutes"):
        whisper_worker.decode(silence(61))
    with pytest.raises(KalaError, match="not audio"):
        whisper_worker.decode(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{llm.root}/a.ts\n".encode())
    assert not llm.other_requests


async def test_gpt_transcribe_is_told_the_language_in_a_list(build, llm):
    await build(voice_model="openai/gpt-transcribe").transcribe(b"OggS", "a.oga", "id")
    assert llm.uploads[-1].fields == {"model": "gpt-transcribe", "languages[]": "id"}


@pytest.mark.parametrize(
    ("settings", "model"),
    [
        ({"voice_model": "openai/gpt-4o-transcribe"}, "gpt-4o-transcribe"),
        ({}, "whisper-1"),
        ({"model": "groq/any", "voice_model": "groq/whisper-large-v3"}, "whisper-large-v3"),
    ],
)
async def test_a_provider_transcribes(build, llm, no_extra, settings, model):
    llm.transcribe = in_turn(Reply("busy", status=503), " bayar listrik ")
    assert (await build(**settings).transcribe(b"OggS\x00\xff", '../a"b.oga', "id")).text == "bayar listrik"
    upload = llm.uploads[-1]
    assert (upload.audio, upload.filename) == (b"OggS\x00\xff", "voice.ogg")
    assert (upload.fields["model"], upload.fields["language"]) == (model, "id")
    assert upload.headers["authorization"] == f"Bearer {KEY}"


async def test_a_providers_refusal_is_passed_on_without_the_key(build, llm):
    llm.transcribe = lambda _: Reply(f"Invalid file format, {KEY}", status=400)
    with pytest.raises(KalaError, match="Invalid file format") as caught:
        await build(voice_model="openai/whisper-1").transcribe(b"x", "a.ogg", None)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(("size", "cause"), [(0, "empty"), (25_000_001, "over 25 MB"), (1, "EXTRAS=voice")])
async def test_what_cannot_be_transcribed_says_why(build, no_extra, size, cause):
    with pytest.raises(KalaError, match=cause):
        await build(model="anthropic/any").transcribe(bytes(size), "a.ogg", None)
