import asyncio

import pytest

from bot.core.events import TextArrived, TextRetracted, ignore
from bot.core.messages import Message
from bot.core.model import ModelError, Request, ToolSpec

KEY = "main-secret-0123"
HELLO = Request([Message("system", "Be kind."), Message("user", "halo")])
READ = ToolSpec("read_note", "Read a note.", {"type": "object", "properties": {"path": {"type": "string"}}})
WITH_TOOL = Request(HELLO.messages, [READ])


class Screen:
    """What a user would see."""

    def __init__(self):
        self.text, self.events = "", []

    def __call__(self, event):
        self.events.append(event)
        self.text = self.text + event.text if isinstance(event, TextArrived) else ""

    @property
    def retractions(self):
        return self.events.count(TextRetracted())


def in_turn(*replies):
    """A script that gives these replies in order, and then repeats the last."""
    left = list(replies)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]


def after_tools(reply):
    results = [Message("tool", f"result {n}", call_id=call.id) for n, call in enumerate(reply.message.calls)]
    return Request([*HELLO.messages, reply.message, *results], [READ])


async def ask(models, request=HELLO, emit=ignore, name=""):
    return await models.get(name).complete(request, emit)


async def fail(models, request=HELLO, emit=ignore, name=""):
    with pytest.raises(ModelError) as caught:
        await ask(models, request, emit, name)
    return caught.value


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.01)


def hub_copy(repo):
    """The folder of a downloaded model. Skips the test where there is none to be had."""
    hub = pytest.importorskip("huggingface_hub", reason="needs the `local` or `voice` extra")
    try:
        return hub.snapshot_download(repo, allow_patterns=["*.json", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"{repo} can't be downloaded here: {type(error).__name__}")
