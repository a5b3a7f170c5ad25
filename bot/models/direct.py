"""`openai/<name>`: one streamed httpx request to any server that speaks OpenAI's format."""

import asyncio
import json
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx

from bot.core.messages import Json
from bot.models.access import OPENAI_BASE, Access
from bot.models.connections import Connections
from bot.models.faults import Failure, refusal
from bot.models.prices import Listing, Price

MAX_EVENT_BYTES = 16 * 2**20
GOODBYE_SECONDS = 0.25


class Direct:
    local = False

    def __init__(self, access: Access, connections: Connections) -> None:
        self.name = access.name
        self._access, self._connections = access, connections
        self._base = access.base or OPENAI_BASE
        self._listing = Listing(access.seller, access.model)

    async def prepare(self) -> None:
        self._access.check_key()

    async def close(self) -> None:
        """Its connections belong to every direct model."""

    async def price(self) -> Price | None:
        return await self._listing.price()

    async def stream(self, body: Json) -> AsyncGenerator[Json]:
        messages = [{k: v for k, v in message.items() if k != "thinking_blocks"} for message in body["messages"]]
        body = body | {"model": self._access.model, "messages": messages}
        if self._base == OPENAI_BASE and "max_tokens" in body:  # its reasoning models refuse the old name
            body["max_completion_tokens"] = body.pop("max_tokens")
        content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        async with self._post("chat/completions", {"Content-Type": "application/json"}, content=content) as response:
            if "json" in response.headers.get("content-type", ""):  # a server that can't stream
                yield _parse(await _read(response))
                return
            events = _events(response)
            async for event in events:
                if event == b"[DONE]":
                    break
                yield _parse(event)
            # A connection can be used again only if its response was read to the end.
            with suppress(TimeoutError):
                async with asyncio.timeout(GOODBYE_SECONDS):
                    await anext(events, None)

    async def transcribe(self, audio: bytes, filename: str, language: str | None) -> str:
        fields = {"model": self._access.model} | ({"language": language} if language else {})
        async with self._post("audio/transcriptions", {}, data=fields, files={"file": (filename, audio)}) as response:
            text = _parse(await _read(response)).get("text")
        if not isinstance(text, str):
            raise Failure("request", "the reply holds no transcript")
        return text

    @asynccontextmanager
    async def _post(self, route: str, headers: dict[str, str], **payload: Any) -> AsyncIterator[httpx.Response]:
        if self._access.key:
            headers = headers | {"Authorization": f"Bearer {self._access.key}"}
        answered = False
        try:
            base = httpx.URL(self._base)
            url = base.copy_with(path=f"{base.path.rstrip('/').removesuffix('/chat/completions')}/{route}")
            async with (
                self._connections.client(url) as client,
                client.stream("POST", url, headers=headers, **payload) as response,
            ):
                if not response.is_success:
                    reason = (await _read(response)).decode(errors="replace")
                    raise refusal(response.status_code, reason, response.headers)
                if "html" in response.headers.get("content-type", ""):
                    raise Failure("request", "a web page came back: KALA_MODEL_API_BASE usually ends in /v1")
                answered = True
                yield response
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise Failure("request", "the base URL is not an address like https://host/v1") from None
        except (httpx.HTTPError, OSError) as error:
            cause = str(error) or type(error).__name__
            if answered:
                raise Failure("stream", f"the reply broke off: {cause}", passing=True) from None
            raise Failure("unavailable", f"no answer from {base.host}: {cause}", passing=True) from None


async def _events(response: httpx.Response) -> AsyncIterator[bytes]:
    """The data of server-sent events. httpx's own line reader would also split at U+2028, inside JSON."""
    line = bytearray()
    async for block in response.aiter_bytes():
        for piece in block.splitlines(keepends=True):
            line += piece
            if piece.endswith((b"\n", b"\r")):
                if line.startswith(b"data:") and (data := line[5:].strip()):
                    yield bytes(data)
                line.clear()
        _check_size(line)


async def _read(response: httpx.Response) -> bytes:
    content = bytearray()
    async for block in response.aiter_bytes():
        content += block
        _check_size(content)
    return bytes(content)


def _check_size(content: bytearray) -> None:
    if len(content) > MAX_EVENT_BYTES:
        raise Failure("stream", f"one piece of the reply is over {MAX_EVENT_BYTES // 2**20} MB")


def _parse(data: bytes) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(data.decode(errors="replace")), dict):
            return parsed
    raise Failure("stream", "a piece of the reply is not a JSON object", passing=True)
