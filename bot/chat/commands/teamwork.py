"""/roundtable and /panel."""

import re

from bot.agent.commands import Answer, command
from bot.agent.context import Context
from bot.locale import msg
from bot.team.panel import convene_panel
from bot.team.roundtable.gate import change_plan, edit_plan
from bot.team.roundtable.graph import convene

_NAMED = re.compile(r"(?:@[\w-]+[\s,:]*)*")


@command(msg("Have the team debate a hard question"))
async def roundtable(ctx: Context, argument: str) -> Answer:
    if not argument:
        return ctx.tr("Add a question: `/roundtable QUESTION`")
    await convene(ctx, argument)
    return None


@command(msg("Put one question to several personas"))
async def panel(ctx: Context, argument: str) -> Answer:
    named = found[0] if (found := _NAMED.match(argument)) else ""
    if not (question := argument.removeprefix(named)):
        return ctx.tr("Add a question: `/panel QUESTION`, or `/panel @Name @Name QUESTION`")
    await convene_panel(ctx, question, re.findall(r"[\w-]+", named))
    return None


COMMANDS = (roundtable, panel)
ACTIONS = (edit_plan, change_plan)
