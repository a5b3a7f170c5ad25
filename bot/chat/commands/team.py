"""/team and /agent: who is on the team, and who answers here."""

from collections.abc import Callable, Sequence
from typing import NoReturn

from bot.agent.commands import Answer, action, command
from bot.agent.context import Context
from bot.core.chat import Button, Post
from bot.core.errors import KalaError
from bot.core.markup import plain
from bot.core.team import KALA, Persona
from bot.store import history
from bot.vault.properties import with_property

MAX_BUTTONS = 40
_OFF = ("off", "auto", "none", "reset", "mati", "lepas", "otomatis", KALA.casefold())


@command("Who is on the team", "Siapa saja di tim")
async def team(ctx: Context, argument: str) -> Answer:
    match argument.split(maxsplit=1):
        case ["on" | "enable", name]:
            return await _switch(ctx, name, enabled=True)
        case ["off" | "disable", name]:
            return await _switch(ctx, name, enabled=False)
    snapshot = await ctx.services.vault.snapshot()
    lines = [f"**{plain(each.label)}** /{plain(each.command)} · {plain(each.domain)}" for each in snapshot.personas]
    lines = lines or [ctx.say("Nobody yet: add a note to `Shared/Agents`.", "Belum ada: isi `Shared/Agents`.")]
    if not (ctx.asker.trusted and snapshot.disabled):
        return "\n".join(lines)
    lines += ["", ctx.say("Off. Tap one to turn her on:", "Nonaktif. Ketuk untuk mengaktifkan:")]
    lines += [f"{plain(each.label)} · {plain(each.domain)}" for each in snapshot.disabled]
    buttons = choices(snapshot.disabled, lambda each: Button(f"➕ {each.name}", turn_on.name, each.name, reusable=True))
    return Post("\n".join(lines), buttons=buttons)


@action
async def turn_on(ctx: Context, argument: str, source: str) -> str:
    return await _switch(ctx, argument, enabled=True)


async def _switch(ctx: Context, name: str, *, enabled: bool) -> str:
    if not ctx.asker.trusted:
        raise KalaError("Only the owner can change the team.", "Hanya pemilik yang bisa mengubah tim.")
    snapshot, notes = await ctx.services.vault.snapshot(), ctx.services.notes
    off = (each for each in snapshot.disabled if name.casefold() in (each.name.casefold(), each.command))
    persona = snapshot.persona(name) or next(off, None) or _nobody(name)
    if persona.enabled != enabled:
        note = await notes.read(ctx.asker, persona.path)
        text = with_property(note.text, "enabled", enabled)
        await notes.write(ctx.asker, ctx.key, persona.path, text, note.version, approved=True)
    on, off_duty = ctx.say("{} is on the team.", "{} sekarang aktif."), ctx.say("{} is off.", "{} sekarang nonaktif.")
    return (on if enabled else off_duty).format(plain(persona.label))


@command("Pin this chat to one persona", "Tetapkan satu persona untuk obrolan ini")
async def agent(ctx: Context, argument: str) -> Answer:
    if argument:
        return await pin.handle(ctx, argument, "")
    pinned = await ctx.db.read(history.pinned, ctx.asker.address)
    personas = (await ctx.services.vault.snapshot()).personas
    buttons = choices(personas, lambda each: Button(each.label, pin.name, each.name))
    now = plain(pinned) or ctx.say("whoever fits", "siapa pun yang cocok")
    text = ctx.say(f"Who should answer here? Now: {now}.", f"Siapa yang menjawab di sini? Sekarang: {now}.")
    return Post(text, buttons=(*buttons, Button(ctx.say("Whoever fits", "Otomatis"), pin.name, "off")))


@action
async def pin(ctx: Context, argument: str, source: str) -> str:
    persona = (await ctx.services.vault.snapshot()).persona(argument)
    if persona is None and argument.casefold() not in _OFF:
        _nobody(argument)
    await ctx.db.write(history.pin, ctx.asker.address, persona.name if persona else "")
    if persona is None:
        return ctx.say("Each message goes to whoever fits it.", "Setiap pesan diarahkan ke yang paling cocok.")
    told = ctx.say(
        "📌 {} answers here. `/agent off` undoes it.", "📌 {} yang menjawab di sini. `/agent off` melepasnya."
    )
    return told.format(plain(persona.name))


def choices(personas: Sequence[Persona], button: Callable[[Persona], Button]) -> tuple[Button, ...]:
    return tuple(map(button, personas[:MAX_BUTTONS]))


def _nobody(name: str) -> NoReturn:
    raise KalaError(f"There is no persona called {name}. See /team.", f"Tidak ada persona {name}. Lihat /team.")


COMMANDS = (team, agent)
ACTIONS = (turn_on, pin)
