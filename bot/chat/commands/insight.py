"""/usage, /trace and /model."""

import asyncio
import re
from collections import Counter
from dataclasses import replace

from bot.agent.commands import Answer, action, command
from bot.agent.context import Context
from bot.agent.metering import call_model
from bot.core.chat import Button, File, Post
from bot.core.errors import KalaError
from bot.core.halt import Halted
from bot.core.markup import code, plain
from bot.core.messages import Message
from bot.core.model import Request
from bot.core.text import shorten
from bot.locale import msg
from bot.models.access import provider_of
from bot.models.resilient import ResilientModel
from bot.store import history, people
from bot.usage import lineup, report

DAYS = 30
MAX_DAYS = 366
DEFAULT = "default"
MODEL_NAME = re.compile(r"[\w./:@~+-]{1,200}")
PROBE = Request([Message("user", "Say OK.")], max_tokens=16)
NOT_THE_NAMES_FAULT = ("empty", "rate", "day_budget")


@command(msg("Tokens and cost"))
async def usage(ctx: Context, argument: str) -> Answer:
    from bot.usage.chat import chart, summary  # which loads Pillow

    asker = ctx.asker
    if argument and not (re.fullmatch("[0-9]{1,3}", argument) and 0 < int(argument) <= MAX_DAYS):
        return ctx.tr("Give a number of days from 1 to {limit}: /usage 7", limit=MAX_DAYS)
    whose = None if asker.trusted else asker.user
    found = await ctx.db.read(report.read, ctx.services.settings.zone, int(argument or DAYS), whose)
    picture = File("usage.png", await asyncio.to_thread(chart, found, asker)) if found.by_day else None
    return Post(summary(found, asker) + await _budget_warning(ctx, asker.model), file=picture)


@command(msg("The last turn's route, tools, tokens and time"))
async def trace(ctx: Context, argument: str) -> str:
    tr, turn = ctx.tr, (await ctx.db.read(history.get, ctx.asker.address)).last_turn
    if turn is None:
        return tr("There is no turn to trace yet.")
    if ctx.asker.address.is_group and turn.user != ctx.asker.user and not ctx.asker.owner:
        return tr("The last turn here was someone else's.")
    route, spent = turn.route, turn.usage
    chosen = route.outline("→") if route.stages else turn.speaker
    tools = ", ".join(code(name) + (f" ×{n}" if n > 1 else "") for name, n in Counter(turn.tools).items())
    facts = {
        tr("Route"): plain(f"{route.step}: {chosen}. {tr(route.reason)}"),
        tr("Tools"): tools or "–",
    }
    if not spent.tokens and route.mode in ("parallel", "sequence"):
        facts[tr("Tokens")] = tr("none yet: the subagents are still at work.")
    else:
        parts = tr(
            "{tokens} ({prompt} in, {completion} out)",
            tokens=ctx.asker.number(spent.tokens),
            prompt=ctx.asker.number(spent.prompt),
            completion=ctx.asker.number(spent.completion),
        )
        price = tr("unknown") if spent.usd is None else report.dollars(spent.usd)
        facts |= {
            tr("Answered by"): plain(turn.speaker) + (f", {code(turn.model)}" if turn.model else ""),
            tr("Tokens"): parts,
            tr("Cost"): plain(price),
            tr("Time"): f"{turn.seconds:.2f} s",
        }
    lines = (f"**{name}:** {fact}" for name, fact in facts.items())
    return "\n".join([tr("🔎 **The last turn**"), *lines])


@command(msg("Show or switch the model"))
async def model(ctx: Context, argument: str) -> Answer:
    return await _choose(ctx, argument, may_download=False) if argument else await _models(ctx)


@action
async def choose_model(ctx: Context, name: str, source: str) -> Answer:
    return await _choose(ctx, name, may_download=False)


@action
async def load_model(ctx: Context, name: str, source: str) -> Answer:
    return await _choose(ctx, name, may_download=True)


async def _models(ctx: Context) -> Post:
    tr, settings, snapshot = ctx.tr, ctx.services.settings, await ctx.services.vault.snapshot()
    current, default = (ctx.services.models.get(name).name for name in (ctx.asker.model, ""))
    lines = [f"🧠 **Model:** {code(current)}"]
    if current != default:
        lines.append(f"**{tr('Default')}:** {code(default)}")
    if settings.fallback_models:
        lines.append(f"**{tr('Fallbacks')}:** {', '.join(map(code, settings.fallback_models))}")
    if settings.fast_model:
        lines.append(f"**{tr('Summaries')}:** {code(settings.fast_model)}")
    lines += [f"**{plain(persona.name)}:** {code(persona.model)}" for persona in snapshot.personas if persona.model]
    if not ctx.asker.owner:
        return Post("\n".join(lines))
    lines += [
        "",
        tr("Switch with `/model NAME` or `/model default`."),
    ]
    others = [name for name in dict.fromkeys((default, *lineup.configured(settings, snapshot))) if name != current]
    buttons = tuple(Button(name, choose_model.name, name) for name in others)
    return Post("\n".join(lines) + await _budget_warning(ctx, ctx.asker.model), buttons=buttons)


async def _choose(ctx: Context, name: str, may_download: bool) -> Answer:
    tr, default = ctx.tr, ctx.services.models.get().name
    if not ctx.asker.owner:
        return tr("Only the owner can switch the model.")
    if name.casefold() in (DEFAULT, "bawaan") or name == default:
        name = ""
    elif provider_of(name) == "local" and not may_download:
        question = tr(
            "{name} runs on this machine. Unless it is here already, that means a download of up to several GB.",
            name=code(shorten(name, 200)),
        )
        agree = Button(tr("⬇️ Download and use"), load_model.name, name)
        return Post(question, buttons=(agree,))
    elif problem := await _problem_with(ctx, name):
        refused = tr("{name} can't be used, so the model stays as it was.", name=shorten(name, 200))
        raise KalaError(f"{refused} {problem}")
    await ctx.db.write(people.change, ctx.asker.user, model=name)
    done = tr(
        "🧠 Your messages now go to {model}. A persona with a model of her own keeps it.", model=code(name or default)
    )
    return done + await _budget_warning(ctx, name)


async def _problem_with(ctx: Context, name: str) -> str:
    """Why a model can't work, and the fix. Only a call can tell, so it gets a very short one."""
    if not MODEL_NAME.fullmatch(name) or provider_of(name) == name or not all(name.split("/", 1)):
        example = ctx.services.settings.model or "openai/gpt-5-mini"
        return ctx.tr("Write it as provider/model, like {example}.", example=example)
    alone = ctx.services.models.get(name)
    if isinstance(alone, ResilientModel):
        alone = replace(alone, backends=alone.backends[:1])  # a fallback's answer would prove nothing
    try:
        await call_model(ctx, alone, PROBE)
    except Halted as halted:
        if halted.halt.reason not in NOT_THE_NAMES_FAULT:
            fix = ctx.tr("Check its spelling, and that its provider's key is in .env (restart Kala after adding one).")
            return f"{fix}\n{halted.halt.detail}" if ctx.asker.trusted else fix
    return ""


async def _budget_warning(ctx: Context, chosen: str) -> str:
    services = ctx.services
    blind = await lineup.unbudgeted(services.settings, await services.vault.snapshot(), services.models, chosen)
    return f"\n\n⚠️ {plain(ctx.tr(lineup.warning(blind)))}" if blind and ctx.asker.trusted else ""


COMMANDS = (usage, trace, model)
ACTIONS = (choose_model, load_model)
