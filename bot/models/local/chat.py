"""`local/<repository or folder>`: a language model on this machine's CPU."""

import asyncio
from asyncio.subprocess import Process
from collections.abc import AsyncGenerator
from importlib.util import find_spec

from bot.config.settings import Settings
from bot.core.errors import KalaError, MissingExtra
from bot.core.messages import Json
from bot.locale import msg
from bot.models.faults import Failure
from bot.models.local import process
from bot.models.local.hub import Candidate, fitting, say
from bot.models.local.machine import GB
from bot.models.prices import FREE, Price

DEFAULT = "local/default"
DEFAULTS = (
    Candidate("Qwen/Qwen3-1.7B", memory=6 * GB, cores=4),
    Candidate("Qwen/Qwen3-0.6B", memory=3 * GB),
    Candidate("HuggingFaceTB/SmolLM2-360M-Instruct", memory=2.5 * GB),
)
REPLY_SECONDS = 900
HOSTED = msg("Run `kala init` to choose a hosted model.")


class LocalChat:
    local = True

    def __init__(self, name: str, settings: Settings) -> None:
        self.name, self._asked, self._settings = name, name, settings
        self._worker: Process | None = None
        self._loading: asyncio.Task[Process] | None = None
        self._turn = asyncio.Lock()
        self._requests = 0

    async def price(self) -> Price | None:
        return FREE

    async def prepare(self) -> None:
        await self._running()

    async def stream(self, body: Json) -> AsyncGenerator[Json]:
        async with self._turn:
            worker = await self._running()
            self._requests += 1
            process.send(worker, {"request": self._requests, "body": body})
            try:
                async with asyncio.timeout(REPLY_SECONDS):
                    while True:
                        line = await process.receive(worker)
                        if line["request"] != self._requests:  # the tail of a cancelled reply
                            continue
                        if "chunk" not in line:
                            return
                        yield line["chunk"]
            except TimeoutError:
                await process.stop(worker)
                raise Failure("timeout", msg("this machine is too slow for the model. {fix}", fix=HOSTED)) from None
            finally:
                process.send(worker, {})  # any message ends the reply that is being written

    async def close(self) -> None:
        if self._loading:
            self._loading.cancel()
            await asyncio.gather(self._loading, return_exceptions=True)
        if self._worker:
            await process.stop(self._worker)

    async def _running(self) -> Process:
        if self._loading is None or (self._loading.done() and not self._alive()):
            self._loading = asyncio.create_task(self._load())
        return await asyncio.shield(self._loading)

    def _alive(self) -> bool:
        return self._worker is not None and self._worker.returncode is None

    async def _load(self) -> Process:
        try:
            sources = fitting(DEFAULTS) if self._asked == DEFAULT else [process.source(self._asked.partition("/")[2])]
        except KalaError as error:
            raise Failure("unavailable", f"{error}. {HOSTED}") from None
        if not find_spec("mistralrs"):
            raise Failure("unavailable", f"{MissingExtra('A local model', 'local')} {HOSTED}")
        worker = self._worker = await process.start("chat_worker", self._settings, *sources)
        loaded = await process.receive(worker)
        if "problem" in loaded:
            await process.stop(worker)
            raise Failure("unavailable", f"{loaded['problem']}. {HOSTED}")
        if self._asked == DEFAULT:
            self.name = f"local/{loaded['source']}"
            say(f"Using {loaded['source']} on this machine. A hosted model is much better and faster. {HOSTED}")
        return worker
