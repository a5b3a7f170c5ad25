"""/roundtable and /panel."""

import re

from bot.agent.commands import Answer, command
from bot.agent.context import Context
from bot.team.panel import convene_panel
from bot.team.roundtable.gate import change_plan, edit_plan
from bot.team.roundtable.graph import convene

_NAMED = re.compile(r"(?:@[\w-]+[\s,:]*)*")


@command("Have the team debate a hard question", "Minta tim memperdebatkan pertanyaan sulit")
async def roundtable(ctx: Context, argument: str) -> Answer:
    if not argument:
        return ctx.say("Add a question: `/roundtable QUESTION`", "Tambahkan pertanyaan: `/roundtable PERTANYAAN`")
    await convene(ctx, argument)
    return None


@command("Put one question to several personas", "Ajukan satu pertanyaan ke beberapa persona")
async def panel(ctx: Context, argument: str) -> Answer:
    named = found[0] if (found := _NAMED.match(argument)) else ""
    if not (question := argument.removeprefix(named)):
        return ctx.say(
            "Add a question: `/panel QUESTION`, or `/panel @Name @Name QUESTION`",
            "Tambahkan pertanyaan: `/panel PERTANYAAN`, atau `/panel @Nama @Nama PERTANYAAN`",
        )
    await convene_panel(ctx, question, re.findall(r"[\w-]+", named))
    return None


COMMANDS = (roundtable, panel)
ACTIONS = (edit_plan, change_plan)
