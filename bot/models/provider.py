"""What the three ways to reach a model have in common."""

from collections.abc import AsyncGenerator
from typing import Protocol

from bot.core.messages import Json
from bot.models.prices import Price


class Provider(Protocol):
    """Takes a chat completion request and yields its chunks, both in OpenAI's format."""

    @property
    def name(self) -> str: ...

    @property
    def local(self) -> bool:
        """A local model serves one request at a time, and so keeps its own clock."""

    async def prepare(self) -> None:
        """Do the slow work that comes before a first request, or wait for it. Raises Failure."""

    def stream(self, body: Json) -> AsyncGenerator[Json]:
        """One attempt. Raises Failure."""

    async def price(self) -> Price | None: ...

    async def close(self) -> None: ...
