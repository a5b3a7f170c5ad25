"""The loop's two effects as durable steps."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.agent.context import Context
from bot.agent.metering import call_model
from bot.agent.shrink import shrink, without_earlier_pictures
from bot.core.errors import KalaError, ToolError
from bot.core.events import Emit, TextRetracted, ToolFinished, ToolStarted, ignore
from bot.core.exposure import Exposure
from bot.core.halt import Halted
from bot.core.loop import Outcome, Review, run_loop
from bot.core.markup import block, code
from bot.core.messages import Message, ToolCall
from bot.core.model import Reply, Request
from bot.core.text import storable
from bot.core.tool import Output, parse_arguments
from bot.store import runs, steps

MAX_SHRINKS = 4

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Work:
    outcome: Outcome
    exposure: Exposure
    overflowed: bool
    """The prompt was too long for the model, and had to be shrunk."""


async def work(ctx: Context, prompt: Sequence[Message], emit: Emit = ignore, review: Review | None = None) -> Work:
    """Run the loop on `ctx.brief`, outside any step."""
    agent = _DurableAgent(ctx, emit)
    outcome = await run_loop(agent, prompt, review)
    return Work(outcome, agent.ctx.exposure, agent.shrinks > 0)


@dataclass(frozen=True, slots=True)
class _Thought:
    heard: tuple[Message, ...]
    reply: Reply
    shrinks: int = 0


class _DurableAgent:
    def __init__(self, ctx: Context, emit: Emit) -> None:
        self.ctx, self._emit = ctx, emit
        self._heard = 0
        self.shrinks = 0

    async def think(self, messages: Sequence[Message]) -> tuple[Sequence[Message], Reply]:
        thought = await self.ctx.run.step("think", _Thought, lambda: self._think(messages))
        self._heard += len(thought.heard)
        self.shrinks = thought.shrinks
        return thought.heard, thought.reply

    async def act(self, call: ToolCall) -> Output:
        self._emit(TextRetracted())
        self._emit(ToolStarted(call))
        output = await self.ctx.run.step("act", Output, lambda: self._act(call))
        self.ctx = replace(self.ctx, exposure=self.ctx.exposure.after(output))
        self._emit(ToolFinished(call, output.failed))
        return output

    async def _think(self, messages: Sequence[Message]) -> _Thought:
        """A child that is steered while it writes its answer thinks again, so that no instruction is lost."""
        heard = await self._steering()
        while True:
            reply, shrinks = await self._call([*messages, *heard])
            if reply.message.calls or (latest := await self._steering()) == heard:
                return _Thought(heard, reply, shrinks)
            heard = latest

    async def _call(self, messages: Sequence[Message]) -> tuple[Reply, int]:
        """A prompt that is too long is shrunk, and a model that can't see is spared the pictures of earlier turns."""
        model = self.ctx.services.models.get(self.ctx.brief.model)
        tools = [tool.spec() for tool in await self.ctx.services.toolbox(self.ctx)]
        shrinks = self.shrinks
        while True:
            try:
                return await call_model(self.ctx, model, Request(shrink(messages, shrinks), tools), self._emit), shrinks
            except Halted as halted:
                if halted.halt.reason == "context" and shrinks < MAX_SHRINKS:
                    shrinks += 1
                elif halted.halt.reason == "vision" and (blind := without_earlier_pictures(messages)) != messages:
                    messages = blind
                else:
                    raise

    async def _steering(self) -> tuple[Message, ...]:
        notes = await self.ctx.db.read(steps.steering_of, self.ctx.run.id) if self.ctx.brief.depth else []
        return tuple(Message("user", f"New instruction for this task: {note}") for note in notes[self._heard :])

    async def _act(self, call: ToolCall) -> Output:
        await self._show(call.name)
        try:
            result = await self._run_tool(call)
        except KalaError as error:
            result = Output(f"Error: {error}", failed=True)
        except Halted:
            raise
        except Exception as error:
            log.exception("The tool %s failed", call.name)
            result = Output(f"Error: the tool broke ({type(error).__name__}). Tell the user.", failed=True)
        await self._show("")
        output = Output(result) if isinstance(result, str) else result
        return replace(output, text=storable(self.ctx.services.redact(output.text)))

    async def _run_tool(self, call: ToolCall) -> str | Output:
        tools = {tool.name: tool for tool in await self.ctx.services.toolbox(self.ctx)}
        if call.name not in tools:
            raise ToolError(f"You have no tool called {call.name!r}. Choose from: {', '.join(tools) or 'none'}.")
        arguments = parse_arguments(call.arguments)
        if call.name in self.ctx.brief.approve:
            await self.ctx.confirm(_described(call.name, arguments))
        return await tools[call.name].run(self.ctx, arguments)

    async def _show(self, activity: str) -> None:
        if self.ctx.brief.depth:
            await self.ctx.db.write(runs.set_activity, self.ctx.run.id, activity)


def _described(name: str, arguments: dict[str, object]) -> str:
    shown = (
        f"{code(key)}\n{block(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))}"
        for key, value in arguments.items()
    )
    return "\n\n".join([f"🔧 {code(name)}", *shown])
