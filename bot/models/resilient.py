"""The Model that Kala calls: timeouts, retries and fallbacks around providers."""

import asyncio
import logging
import random
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from bot.core.events import Emit
from bot.core.messages import Json, Usage
from bot.core.model import ModelError, Reply, Request
from bot.models.chunks import Answer
from bot.models.dialect import Dialect
from bot.models.faults import Failure, blames_images, redact
from bot.models.prices import Tokens
from bot.models.provider import Provider

log = logging.getLogger(__name__)

BACKOFF_SECONDS = (0.4, 1.2)
MAX_WAIT_SECONDS = 8
DEADLINE_SECONDS = 900

_MENDABLE = ("request", "unavailable", "context")


@dataclass(slots=True)
class Backend:
    """A provider and what has been learnt about it, shared by every model that uses it."""

    provider: Provider
    dialect: Dialect = field(default_factory=Dialect)


class Retries:
    """How long to wait before each new attempt."""

    def __init__(self) -> None:
        self._pauses = list(BACKOFF_SECONDS)
        self._left: float = MAX_WAIT_SECONDS

    async def wait(self, failure: Failure) -> bool:
        """Returns whether to try again."""
        if not failure.passing or not self._pauses:
            return False
        pause = max(failure.retry_after, self._pauses.pop(0) * random.uniform(0.75, 1.25))
        if failure.fault == "timeout":
            self._pauses.clear()  # each one has already kept the user waiting
        self._left -= pause
        if self._left >= 0:
            await asyncio.sleep(pause)
        return self._left >= 0


@dataclass(frozen=True, slots=True)
class ResilientModel:
    backends: Sequence[Backend]
    """The model, then its fallbacks."""
    idle_seconds: float
    secrets: Sequence[str]

    @property
    def name(self) -> str:
        return self.backends[0].provider.name

    @property
    def lean(self) -> bool:
        return self.backends[0].provider.local

    async def price(self, prompt: int, completion: int) -> float | None:
        price = await self.backends[0].provider.price()
        return price.of(Tokens(prompt, completion)) if price else None

    async def complete(self, request: Request, emit: Emit) -> Reply:
        call = _Call(request, emit, self.idle_seconds)
        errors: list[ModelError] = []
        for backend in self.backends:
            try:
                return await call.ask(backend)
            except Failure as failure:
                errors.append(ModelError(failure.fault, backend.provider.name, redact(failure.detail, self.secrets)))
            log.warning("The model failed (%s). %s", errors[-1].fault, errors[-1])
            if errors[-1].fault == "context":
                break
        # The caller can mend a prompt. Otherwise the user needs to hear about the model that they chose.
        error = next((error for error in errors if error.fault in ("context", "vision")), errors[0])
        error.usage = call.spent
        raise error


@dataclass(slots=True)
class _Call:
    request: Request
    emit: Emit
    idle_seconds: float
    spent: Usage = field(default_factory=Usage)

    async def ask(self, backend: Backend) -> Reply:
        await backend.provider.prepare()
        retries = Retries()
        deadline = asyncio.get_running_loop().time() + max(DEADLINE_SECONDS, self.idle_seconds)
        pictured = any(message.images for message in self.request.messages)
        while True:
            write = backend.dialect.body
            body = await asyncio.to_thread(write, self.request) if pictured else write(self.request)
            try:
                return await self._attempt(backend.provider, body, deadline)
            except Failure as failure:
                if failure.fault in _MENDABLE and (new := backend.dialect.mended(failure.detail, body)):
                    log.debug("%s refused part of a request, and now gets %s.", backend.provider.name, new)
                    backend.dialect = new
                elif pictured and blames_images(failure):
                    raise Failure("vision", failure.detail) from None
                elif not await retries.wait(failure):
                    raise

    async def _attempt(self, provider: Provider, body: Json, deadline: float) -> Reply:
        price = await provider.price()
        answer = Answer(self.request, self.emit)
        try:
            try:
                await self._read(provider, body, answer, deadline)
            except Failure:
                if not answer.finish:  # after the finish, only the token count is lost
                    raise
            message = answer.message()
        except Failure:
            answer.text.retract()
            raise
        finally:
            self.spent += answer.usage(price)
        return Reply(message, self.spent, provider.name, answer.cut_off)

    async def _read(self, provider: Provider, body: Json, answer: Answer, deadline: float) -> None:
        now = asyncio.get_running_loop().time

        def limit() -> float | None:
            return None if provider.local else min(deadline, now() + self.idle_seconds)

        try:
            async with asyncio.timeout_at(limit()) as timeout, aclosing(provider.stream(body)) as chunks:
                async for chunk in chunks:
                    answer.add(chunk)
                    if not timeout.expired():
                        timeout.reschedule(limit())
        except TimeoutError:
            if now() >= deadline:
                raise Failure("timeout", "the reply was still unfinished at its deadline") from None
            raise Failure("timeout", f"nothing arrived for {self.idle_seconds:g} seconds", passing=True) from None
