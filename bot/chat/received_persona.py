"""An `Agent-*.md` that the owner sends becomes a persona after a tap."""

import asyncio
from dataclasses import dataclass

from bot.agent.commands import action
from bot.agent.context import Context
from bot.core.chat import Button, Post
from bot.core.codec import dump, load
from bot.core.errors import KalaError
from bot.core.markup import block, code, plain
from bot.core.team import Persona
from bot.vault import layout
from bot.vault.persona import parse_persona

MAX_PERSONA_CHARACTERS = 40_000


@dataclass(frozen=True, slots=True)
class _Offer:
    """Kept with its button, so that a tap saves exactly what was shown, and only over the note that was there."""

    name: str
    path: str
    text: str
    replaces: str | None
    """The version of the note at that path."""


async def offer_persona(ctx: Context, key: str, name: str, text: str) -> None:
    persona = await asyncio.to_thread(_as_persona, name, text)
    snapshot, notes = await ctx.services.vault.snapshot(), ctx.services.notes
    namesakes = (p.path for p in snapshot.everyone if p.name.casefold() == persona.name.casefold())
    path = next(namesakes, persona.path)
    version = (await notes.read(ctx.asker, path)).version if await notes.exists(ctx.asker, path) else None
    offer = _Offer(persona.name, path, text, version)
    yes = ctx.say("✅ Replace", "✅ Ganti") if version else ctx.say("✅ Add to the team", "✅ Tambahkan ke tim")
    buttons = (
        Button(yes, add_persona.name, dump(_Offer, offer)),
        Button(ctx.say("❌ Cancel", "❌ Batal"), add_persona.name),
    )
    await ctx.post(Post(f"{block(text.rstrip(), 'markdown')}\n\n{_terms(ctx, persona, offer)}", buttons=buttons), key)


def _as_persona(name: str, text: str) -> Persona:
    if len(text) > MAX_PERSONA_CHARACTERS:
        raise KalaError(
            f"It is too large: over {MAX_PERSONA_CHARACTERS:,} characters. Copy it into {layout.AGENTS} yourself.",
            f"Terlalu panjang: di atas {MAX_PERSONA_CHARACTERS} karakter. Salin sendiri ke {layout.AGENTS}.",
        )
    if "\0" in text or layout.is_debris(name):
        raise KalaError("It is damaged, or a sync tool's copy.", "Berkasnya rusak, atau salinan konflik.")
    persona, problems = parse_persona(f"{layout.AGENTS}/{name}", text)
    if persona is None:
        raise KalaError(
            *(" ".join(f"{word} {each.line}: {each.message}" for each in problems) for word in ("Line", "Baris"))
        )
    return persona


def _terms(ctx: Context, persona: Persona, offer: _Offer) -> str:
    """What a tap would grant. It stands below the note, next to the buttons, however long the note is."""
    lines = [
        ctx.say("**Add {} to the team?**", "**Tambahkan {} ke tim?**").format(plain(persona.label)),
        f"**Toolsets:** {', '.join(map(code, persona.toolsets)) or ctx.say('none', 'tidak ada')}",
        persona.model and f"**Model:** {code(persona.model)}",
        persona.subscribes and f"**Subscribes:** {', '.join(map(code, persona.subscribes))}",
        offer.replaces and ctx.say("⚠️ This replaces {}.", "⚠️ Ini menggantikan {}.").format(code(offer.path)),
    ]
    return "\n".join(line for line in lines if line)


@action
async def add_persona(ctx: Context, argument: str, post_key: str) -> str:
    if not argument:
        return ctx.say("Nothing was added.", "Tidak ada yang ditambahkan.")
    offer = load(_Offer, argument)
    try:
        await ctx.services.notes.write(ctx.asker, ctx.key, offer.path, offer.text, offer.replaces, approved=True)
    except KalaError as error:
        again = ctx.say(
            "⚠️ Nothing was saved, so send the file again. {}", "⚠️ Belum tersimpan, kirim ulang berkasnya. {}"
        )
        return again.format(plain(ctx.cause(error)))
    done = ctx.say("✅ {} has joined the team, as {}.", "✅ {} sudah bergabung dengan tim, di {}.")
    if (await ctx.services.vault.snapshot()).persona(offer.name) is None:
        done = ctx.say(
            "✅ {} is saved as {}, but is off: see /team.", "✅ {} tersimpan di {}, tapi nonaktif: lihat /team."
        )
    return done.format(plain(offer.name), code(offer.path))


ACTIONS = (add_persona,)
