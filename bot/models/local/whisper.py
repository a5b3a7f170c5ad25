"""Transcription by Whisper on this machine."""

import asyncio
import base64
from importlib.util import find_spec

from bot.config.settings import Settings
from bot.core.codec import load
from bot.core.errors import KalaError, MissingExtra
from bot.locale import Text, msg
from bot.models.faults import Failure
from bot.models.local import process
from bot.models.local.hub import Candidate, fitting
from bot.models.local.machine import GB

DEFAULTS = (
    Candidate("Systran/faster-whisper-small", memory=1.5 * GB),
    Candidate("openai/whisper-base", memory=1 * GB),
    Candidate("openai/whisper-tiny", memory=0.6 * GB),
)
DEADLINE_SECONDS = 1800


def installed() -> bool:
    return find_spec("faster_whisper") is not None


class LocalWhisper:
    """One note at a time, each in a fresh process, so that Whisper takes no memory between notes."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings = name, settings
        self._turn = asyncio.Lock()

    async def transcribe(self, audio: bytes, filename: str, language: str | None) -> str:
        if not installed():
            raise MissingExtra(msg("Local transcription"), "voice")
        async with self._turn:
            worker = await process.start("whisper_worker", self._settings, *self._sources())
            try:
                process.send(worker, {"audio": base64.b64encode(audio).decode(), "language": language})
                async with asyncio.timeout(DEADLINE_SECONDS):
                    result = await process.receive(worker)
            except TimeoutError:
                raise Failure("timeout", msg("this machine is too slow for a recording of that length")) from None
            finally:
                await process.stop(worker)
        if "bad_audio" in result:
            raise KalaError(load(Text, result["bad_audio"]))
        if "problem" in result:
            raise Failure("unavailable", result["problem"])
        return str(result["text"])

    def _sources(self) -> list[str]:
        try:
            return [process.source(self._name)] if self._name else fitting(DEFAULTS)
        except KalaError as error:
            raise Failure("unavailable", str(error)) from None
