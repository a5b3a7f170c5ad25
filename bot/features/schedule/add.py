"""Setting a reminder or a job, within each person's limits."""

import time
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from bot.agent.context import Context
from bot.core.chat import Post, Requester
from bot.core.errors import ToolError
from bot.core.markup import plain
from bot.core.rhythm import Rhythm, first_firing, shortest_gap
from bot.core.snapshot import KALA
from bot.core.text import storable
from bot.features.schedule import times, wording
from bot.features.schedule.zones import zone_buttons, zone_offer
from bot.store import reminders
from bot.store.reminders import Reminder
from bot.vault.snapshot.routine import sources_in

MAX_REMINDERS = 500
MAX_JOBS = 50
MAX_TEXT_CHARACTERS = 4_000
MIN_JOB_MINUTES = 5


async def set_reminder(ctx: Context, text: str, at: str, cron: str, persona: str, watch: str) -> Reminder:
    """Within a tool: store it, and tell the person exactly when it will come. If they have it, that one is returned."""
    reminder = await ctx.db.read(reminders.by_key, ctx.key)
    if reminder is None:
        draft = _timed(await _draft(ctx, text, persona, watch), ctx.requester, at.strip(), " ".join(cron.split()))
        needs_tap = ctx.taint.needs_tap or (draft.persona and ctx.agent.hops > 0)
        if needs_tap and not await ctx.db.read(_twin, ctx.requester, draft):
            await ctx.db.read(_check_room, ctx.requester, draft)
            job = ctx.tr("A new job for **{name}**", name=plain(draft.persona))
            heading = job if draft.persona else ctx.tr("A new reminder")
            await ctx.confirm(f"{heading}\n{wording.in_full(ctx.requester, draft, draft.wait)}")
        reminder = await ctx.db.write(_add, ctx.requester, draft)
    await ctx.post(_confirmation(ctx.requester, reminder, is_new=reminder.key == ctx.key))
    return reminder


async def _draft(ctx: Context, text: str, persona: str, watch: str) -> Reminder:
    text = ctx.services.redact(storable(text)).strip()
    sources = _sources(ctx, watch)
    if not text and not sources:
        raise ToolError("`text` is missing. Say what to remind the user of, or what the job is.")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise ToolError(f"`text` is over {MAX_TEXT_CHARACTERS:,} characters. Put the details in a note, and name it.")
    doer = await _persona_name(ctx, persona.strip()) or (KALA if sources else "")
    return replace(Reminder.of(ctx.requester, ctx.key, text, persona=doer), watch="\n".join(sources))


def _sources(ctx: Context, watch: str) -> tuple[str, ...]:
    if ctx.services.redact(watch) != watch:
        raise ToolError("`watch` holds one of Kala's secrets. Leave it out.")
    sources = sources_in(storable(watch), ctx.services.registry.builtins)
    for source in sources:
        if "://" in source and not source.startswith("[["):
            ctx.services.integrations.guard.screen(source)
        elif source in ctx.services.registry.sources and not ctx.requester.trusted:
            raise ToolError(f"Only the owner can watch `{source}`, in private or in a trusted group.")
    return sources


async def _persona_name(ctx: Context, name: str) -> str:
    if not name:
        return ""
    snapshot = await ctx.services.vault.snapshot()
    if speaker := snapshot.speaker(name):
        return speaker
    if name.casefold() in ("user", "me", "none", "null"):  # small models fill in every argument
        return ""
    names = ", ".join([KALA, *snapshot.names])
    raise ToolError(f"There is no persona called {name!r}. Leave it out for a plain reminder, or choose from: {names}.")


def _timed(draft: Reminder, requester: Requester, at: str, cron: str) -> Reminder:
    now = time.time()
    if draft.watch and not cron:
        raise ToolError('A watch needs `cron` for how often to look, such as "*/30 * * * *". Looking costs nothing.')
    if bool(at) == bool(cron):
        raise ToolError("Give exactly one of `at`, for a single time, and `cron`, to repeat.")
    if at:
        moment = times.parse_at(at, requester.zone, now)
        guessed = moment.on_the_clock and not requester.zone_chosen
        return replace(draft, due=moment.due, movable_until=moment.due if guessed else 0, wait=moment.wait)
    due = first_firing(cron, requester.zone, now)
    if draft.persona and shortest_gap(cron, now) < timedelta(minutes=MIN_JOB_MINUTES):
        raise ToolError(f"A job costs tokens, so it may run at most every {MIN_JOB_MINUTES} minutes. Space it out.")
    return replace(draft, due=due, cron=cron)


def _add(db: Connection, requester: Requester, draft: Reminder) -> Reminder:
    if twin := _twin(db, requester, draft):
        return twin
    _check_room(db, requester, draft)
    return reminders.add(db, draft)


def _twin(db: Connection, requester: Requester, draft: Reminder) -> Reminder | None:
    def gist(reminder: Reminder) -> object:
        words = reminder.text.casefold().split()
        return reminder.conversation_id, reminder.due, reminder.cron, reminder.persona, reminder.watch, words

    return next((reminder for reminder in reminders.of(db, requester) if gist(reminder) == gist(draft)), None)


def _check_room(db: Connection, requester: Requester, draft: Reminder) -> None:
    limit, kind = (MAX_JOBS, "jobs") if draft.persona else (MAX_REMINDERS, "reminders")
    alike = [r for r in reminders.of(db, requester) if bool(r.persona) == bool(draft.persona) and r.key != draft.key]
    if len(alike) >= limit:
        raise ToolError(f"The user has {limit} {kind}, which is the limit. Ask which to cancel; /reminders lists them.")


def _confirmation(requester: Requester, reminder: Reminder, *, is_new: bool) -> Post:
    kind = requester.tr("Job set") if reminder.persona else requester.tr("Reminder set")
    heading = kind if is_new else requester.tr("Already set")
    timing = wording.next_times(requester, Rhythm(cron=reminder.cron), reminder.due)
    text = f"🗓 **{heading}:** {wording.summary(reminder)}\n{timing}"
    if reminder.watch:
        text += f"\n{wording.watching(requester, reminder.watch.splitlines())}"
    if requester.zone_chosen:
        return Post(text, quiet=True)
    return Post(f"{text}\n\n{zone_offer(requester)}", buttons=zone_buttons(), quiet=True)
