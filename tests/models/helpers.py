import asyncio

import pytest

from bot.core.errors import KalaError
from bot.core.events import TextArrived, TextRetracted, ignore
from bot.core.messages import Message
from bot.core.model import ModelError, Request, ToolSpec
from bot.models.local import hub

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
    """A real model's folder, fetched by Kala's own code. The test is skipped only if the hub refuses the weights."""
    client = pytest.importorskip("huggingface_hub", reason="needs the `local` or `voice` extra")
    try:
        return hub.fetch(
            repo, hub.WHISPER if "whisper" in repo else hub.ENCODER if "MiniLM" in repo else hub.CHAT, memory=0
        )
    except (OSError, KalaError):
        url = client.hf_hub_url(repo, "model.safetensors")
        with client.get_session().stream("GET", url, follow_redirects=True) as weights:
            if weights.status_code in hub.REFUSALS:
                pytest.skip(f"the hub refuses the weights of {repo} with HTTP {weights.status_code}")
        raise
