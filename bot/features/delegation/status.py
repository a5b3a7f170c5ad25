"""The tree of subagents: showing it in the chat, and finding, steering and stopping one of them."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from sqlalchemy import Connection

from bot.agent.context import Context
from bot.core.chat import Asker, Button, Post
from bot.core.codec import load
from bot.core.errors import ToolError
from bot.core.markup import code, plain
from bot.core.text import shorten
from bot.features.delegation.types import Task
from bot.locale import msg
from bot.store import ledger, runs, steps

STOP, STEER = "stop_task", "steer_task"
REFRESH_SECONDS = 1.0
MAX_LINES = 20
MAX_BUTTON_ROWS = 8

_STATES = {
    "queued": ("🕓", msg("queued")),
    "running": ("⏳", msg("running")),
    "completed": ("✅", msg("completed")),
    "failed": ("❌", msg("failed")),
    "interrupted": ("⏹", msg("interrupted")),
    "timeout": ("⌛", msg("timed out")),
}


@dataclass(frozen=True, slots=True)
class Node:
    id: str
    persona: str
    goal: str
    state: str
    tool: str
    seconds: float
    tokens: int
    level: int

    @property
    def short_id(self) -> str:
        return self.id[-4:]

    @property
    def live(self) -> bool:
        return self.state in ("queued", "running")


def tree(db: Connection, roots: Sequence[str]) -> list[Node]:
    """The tasks under these runs, each followed by its own."""
    children = defaultdict(list)
    for record in (records := runs.descendants(db, *roots)):
        children[record.parent].append(record)
    tokens = ledger.spent_by_task(db, [record.id for record in records])

    def walk(parent: str, level: int) -> Iterator[Node]:
        for record in children[parent]:
            if record.flow == Task.FLOW and record.payload:
                yield _node(record, tokens.get(record.id, 0), level)
            yield from walk(record.id, level + 1)

    return [node for root in roots for node in walk(root, 0)]


def _node(record: runs.Record, tokens: int, level: int) -> Node:
    task = load(Task, record.payload)
    state = task.result(record.result).status if record.finished else "running" if record.started else "queued"
    seconds = (record.finished or time.time()) - record.started if record.started else 0
    return Node(record.id, task.brief.persona, task.goal, state, record.activity, seconds, tokens, level)


def render(nodes: Sequence[Node], asker: Asker) -> Post:
    live = [node for node in nodes if node.live]
    shown = nodes if len(nodes) <= MAX_LINES else (live or nodes)[:MAX_LINES]
    lines = [f"**{asker.tr('Subagents')}** · {len(nodes) - len(live)}/{len(nodes)}"]
    lines += [_line(node, asker) for node in shown]
    if hidden := len(nodes) - len(shown):
        lines.append(asker.tr("… and {count} more", count=hidden))
    buttons = tuple(
        Button(f"{label} {node.persona} {node.short_id}", action, node.id, reusable=True)
        for node in live[:MAX_BUTTON_ROWS]
        for label, action in (("⏹ Stop", STOP), (asker.tr("🧭 Steer"), STEER))
    )
    return Post("\n".join(lines), buttons=buttons, quiet=True)


def _line(node: Node, asker: Asker) -> str:
    icon, state = _STATES[node.state]
    tool = asker.tr("waiting for a tap") if node.tool == runs.ASKING else node.tool and code(node.tool)
    facts = [asker.tr(state), tool, f"{node.seconds:.0f} s", asker.tokens(node.tokens)]
    head = f"{'↳ ' * node.level}{icon} **{plain(node.persona)}** {code(node.short_id)} {plain(shorten(node.goal, 48))}"
    return " · ".join([head, *filter(None, facts)])


class StatusMessage:
    """One message that shows the tasks under a run."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._key = ctx, f"{ctx.run.id}:status"
        self._posted: asyncio.Task[None] | None = None

    @asynccontextmanager
    async def kept_current(self) -> AsyncIterator[None]:
        updates = asyncio.create_task(self._update())
        try:
            yield
        finally:
            updates.cancel()

    async def refresh(self) -> None:
        """The first call posts it. That send is never cancelled halfway, or it might be made twice."""
        post = render(await self._ctx.db.read(tree, [self._ctx.run.id]), self._ctx.asker)
        self._posted = self._posted or asyncio.create_task(self._ctx.post(post, self._key))
        await asyncio.shield(self._posted)
        await self._ctx.revise(post, self._key)

    async def _update(self) -> None:
        await asyncio.sleep(0.05)  # let the children's own requests go first
        while True:
            await self.refresh()
            await asyncio.sleep(REFRESH_SECONDS)


def visible(db: Connection, asker: Asker) -> list[Node]:
    """The tasks that this person has under way in this conversation."""
    mine = (record for record in runs.unfinished(db, asker.address) if record.user == asker.user)
    return tree(db, [record.id for record in mine if record.parent is None])


async def steer(ctx: Context, id: str, message: str) -> Node:
    if not message.strip():
        raise ToolError(msg("Say what it should do differently."))
    node = await find(ctx, id)
    await ctx.db.write(steps.steer, node.id, ctx.key, message)
    return node


async def stop(ctx: Context, id: str) -> Node:
    node = await find(ctx, id)
    await ctx.db.write(runs.stop, node.id)
    return node


async def find(ctx: Context, id: str) -> Node:
    """By its id, the end of its id, or its persona's name."""
    wanted = id.strip().casefold()
    live = [node for node in await ctx.db.read(visible, ctx.asker) if node.live]
    found = [node for node in live if node.id.endswith(wanted) or node.persona.casefold() == wanted]
    if len(found) != 1:
        running = ", ".join(f"{node.persona} {node.short_id}" for node in live) or "-"
        raise ToolError(
            msg("{id!r} doesn't name exactly one running subagent. Running: {running}", id=id, running=running)
        )
    return found[0]
