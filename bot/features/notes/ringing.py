"""Whether a change to the vault sets or stops a task that rings. After outside text, that needs a tap."""

from contextlib import suppress
from datetime import datetime

from bot.agent.context import Context
from bot.config.layout import is_note
from bot.core.decoding import decode
from bot.core.errors import ToolError
from bot.core.markup import code
from bot.core.threads import in_thread
from bot.vault.conventions import conventions_of
from bot.vault.markdown.tasks import TaskSettings, tasks_in
from bot.vault.notes import MovePlan, Note
from bot.vault.notes.changes import Change


def alters_rings(before: str, after: str, now: datetime, settings: TaskSettings, path: str = "") -> bool:
    """Whether a ring is new, or one that is still to come is gone. `now` is by the person's clock."""
    old, new = (
        {(task.text, task.ring) for task in tasks_in(text, settings, path) if task.ring} for text in (before, after)
    )
    return bool(new - old) or any(ring > now.replace(tzinfo=None) for _, ring in old - new)


async def edit_alters_rings(ctx: Context, before: Note, change: Change) -> bool:
    """A template counts too, since notes are made from it."""

    def compare() -> bool:
        settings = conventions_of(ctx.services.vault.root).tasks
        return alters_rings(before.text, change(before), ctx.requester.now(), settings, before.path)

    return is_note(before.path) and await in_thread(compare)


async def confirm_if_file_rings(ctx: Context, path: str, content: bytes) -> None:
    """Ask before a new file brings a task that rings."""
    if await edit_alters_rings(ctx, Note(path, "", ""), lambda _: decode(content).text):
        await ctx.confirm(f"{ctx.tr('⏰ Save this file? It has tasks that would ring.')}\n{code(path)}")


async def moved_rings(ctx: Context, plan: MovePlan) -> set[str]:
    """The notes whose tasks would start to ring, by their new paths, and those whose would stop, by their old."""
    conventions = await in_thread(conventions_of, ctx.services.vault.root)
    now, altered = ctx.requester.now(), set()

    def can_ring(path: str) -> bool:
        return is_note(path) and not conventions.is_template(path) and not conventions.ignores(path)

    for old, new in plan.moved.items():
        if (arrives := can_ring(new)) == can_ring(old):
            continue
        with suppress(ToolError):  # it is not text
            text = (await ctx.services.notes.current(ctx.requester, old)).text
            before, after, path = ("", text, new) if arrives else (text, "", old)
            if await in_thread(alters_rings, before, after, now, conventions.tasks, path):
                altered.add(path)
    return altered
