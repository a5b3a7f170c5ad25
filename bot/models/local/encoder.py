"""Embeddings from a sentence encoder on this machine."""

import asyncio
from asyncio.subprocess import Process
from collections.abc import Sequence
from importlib.util import find_spec

from bot.config.settings import Settings
from bot.core.errors import MissingExtra
from bot.core.messages import Json
from bot.locale import msg
from bot.models.faults import Failure
from bot.models.local import process

DEFAULT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class LocalEncoder:
    """The model stays loaded in a worker, which is started again if it ends."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings = name or DEFAULT, settings
        self._worker: Process | None = None
        self._turn = asyncio.Lock()
        self._exchanges: set[asyncio.Task[Json]] = set()

    async def prepare(self) -> None:
        if not all(map(find_spec, ("ctranslate2", "tokenizers", "safetensors"))):
            raise Failure("unavailable", MissingExtra(msg("Search by meaning on this machine"), "embeddings").message)

    async def embed(self, texts: Sequence[str]) -> tuple[list[list[float]], int | None]:
        """A caller who gives up leaves the exchange running, or the next one would get this one's answer."""
        exchange = asyncio.create_task(self._exchange({"texts": list(texts)}))
        self._exchanges.add(exchange)
        exchange.add_done_callback(self._exchanges.discard)
        answer = await asyncio.shield(exchange)
        if "problem" in answer:
            raise Failure("unavailable", answer["problem"])
        return answer["vectors"], None

    async def close(self) -> None:
        for exchange in self._exchanges:
            exchange.cancel()
        await self._stop()

    async def _exchange(self, question: Json) -> Json:
        async with self._turn:
            source = process.source(self._name)
            self._worker = self._worker or await process.start("encoder_worker", self._settings, source)
            process.send(self._worker, question)
            try:
                answer = await process.receive(self._worker)
            except Failure as failure:
                answer = {"problem": failure.detail}
            if "problem" in answer:
                await self._stop()
            return answer

    async def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            await process.stop(worker)
