"""/start, /help, /new and /stop."""

from sqlalchemy import Connection

from bot.agent.commands import action, command
from bot.agent.context import Context
from bot.chat.turn import Turn, start_turn
from bot.core.codec import load
from bot.core.markup import plain
from bot.store import history, runs

SPARED = ("command", "press", "notice", "reminder", "summarise")
"""Flows that /stop leaves alone: they are not work that anyone is waiting out."""


@command("Meet Kala", "Berkenalan dengan Kala")
async def start(ctx: Context, argument: str) -> str:
    names = plain(", ".join((await ctx.services.vault.snapshot()).names))
    return ctx.say(
        f"Hello, I'm **Kala**. Write what you need, and the right specialist answers: {names}."
        "\n\n/team shows who does what, and /help lists the commands.",
        f"Halo, aku **Kala**. Tulis saja keperluanmu, nanti spesialis yang tepat menjawab: {names}."
        "\n\n/team menunjukkan siapa mengurus apa, dan /help berisi daftar perintah.",
    )


@command("List the commands", "Daftar perintah")
async def help(ctx: Context, argument: str) -> str:
    from bot.chat.commands import COMMANDS  # which lists this module

    usable = (each for each in COMMANDS.values() if ctx.asker.owner or not each.owner_only)
    lines = [f"/{each.name} · {plain(ctx.say(each.english, each.indonesian))}" for each in usable]
    personas = ctx.say(
        "Each persona has a command too: see /team. You can also start with her name, or reply to her.",
        "Setiap persona juga punya perintah: lihat /team. Bisa juga awali dengan namanya, atau balas pesannya.",
    )
    return "\n".join([*lines, "", personas])


@command("Start a new conversation", "Mulai percakapan baru")
async def new(ctx: Context, argument: str) -> str:
    await ctx.db.write(history.start_anew, ctx.asker.address)
    return ctx.say("🆕 New conversation. Notes and memory stay.", "🆕 Percakapan baru. Catatan dan memori tetap ada.")


@command("Stop what is under way", "Hentikan yang sedang berjalan", urgent=True)
async def stop(ctx: Context, argument: str) -> str:
    if await ctx.db.write(_stop_everything, ctx):
        return ctx.say("⏹ Stopped.", "⏹ Dihentikan.")
    return ctx.say("Nothing of yours is running.", "Tidak ada pekerjaanmu yang sedang berjalan.")


def _stop_everything(db: Connection, ctx: Context) -> bool:
    """Messages sent after the /stop go on. Only the owner can stop other people's work."""
    asker, asked = ctx.asker, ctx.run.record.created
    ids = [
        record.id
        for record in runs.unfinished(db, asker.address)
        if record.flow not in SPARED
        and (asker.owner or record.user == asker.user)
        and (record.flow != Turn.FLOW or record.created <= asked)
    ]
    runs.stop(db, *ids)
    return bool(ids)


@action
async def again(ctx: Context, argument: str, source: str) -> None:
    failed = load(Turn, argument)
    await start_turn(ctx, failed.incoming, failed.persona)


COMMANDS = (start, help, new, stop)
ACTIONS = (again,)
