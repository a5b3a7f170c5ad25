"""The tour that `kala demo` plays. Only the model's words are scripted."""

import asyncio
import shutil
import sys
from collections.abc import Sequence
from contextlib import chdir

from bot.cli.compare import golden, reader
from bot.cli.compare.harness import Harness, stage
from bot.config.layout import AGENTS
from bot.core.chat import Post
from bot.core.markup import block
from bot.core.model import Request
from bot.features.roundtable.approval import APPROVE
from bot.frontends.console.text import labelled, styled
from bot.models.scripted import ScriptedModel

LABEL = (
    "**Kala's demo, on a scripted model.** Its words are canned, or quoted from model-written notes. The routing, "
    "the vault, the subagents and the roundtable are real. It runs offline, in a temporary folder."
)
SEMAR = '# Agent: Semar\n\n> Scope: Wise counsel\n\n## Trigger Phrases\n"minta nasihat", "words of wisdom"\n'
QUESTION = "What is the lead time for a bean order, where do our beans come from, and who delivers our milk?"
LINES = {
    "# Agent: Srikandi": "Kopi susu gula aren: manisnya pas, paginya tuntas. ☕ #kopisusu",
    "# Agent: Semar": "Grow no faster than your coffee stays good.",
    "# Agent: Antareja": "Tiga pesaing menjual kopi susu Rp 18.000 sampai Rp 25.000, dan tak ada yang buka pagi.",
}
PAUSE_SECONDS = 1.2


async def tour() -> None:
    model = ScriptedModel(_script, delay=0.1)
    async with stage(model, golden.CORPUS) as here:
        with chdir(here.vault.parent):  # away from the user's mcp.json
            await here.run(_play(here))


async def _play(here: Harness) -> None:
    await _narrate(LABEL)
    await _narrate("## 1. A routed reply\nCode picks the specialist, so the answer takes one model call.")
    await _say(here, "bikin caption untuk kopi susu")
    await _narrate(
        f"## 2. A dropped-in persona\nThis note is saved as `{AGENTS}/Agent-Semar.md`:\n{block(SEMAR.strip())}"
    )
    (here.vault / AGENTS / "Agent-Semar.md").write_text(SEMAR, "utf-8")
    await _say(here, "any words of wisdom for a new shop?")
    await _narrate("## 3. A fan-out\nTwo specialists work at the same time, and one answer comes back.")
    await _say(here, "riset harga sewa ruko dan bikin caption promo lebaran")
    await _narrate("## 4. A roundtable\nTwo notes disagree. The writer leaves that out, and code puts it back.")
    await here.index()
    await _say(here, f"/roundtable {QUESTION}")
    await _narrate("**You** tap Approve")
    await _show(await here.answer(APPROVE))
    await _narrate("That was the scripted model. To talk to a real one: `make run`, or `kala`.")


def _script(request: Request) -> str:
    system, asked = request.messages[0].text, request.messages[-1].text
    if "Your subagents have finished" in asked:
        return "\n\n".join(line for line in LINES.values() if line in asked)
    return next((line for title, line in LINES.items() if title in system), None) or reader.read(request)


async def _say(here: Harness, text: str) -> None:
    await _show([Post(text, "You")])
    await _show(await here.say(text))


async def _narrate(text: str) -> None:
    await _show([Post(text)])


async def _show(posts: Sequence[Post]) -> None:
    live = sys.stdout.isatty()
    for post in posts:
        choices = "  ".join(f"[{button.label}]" for button in post.buttons)
        text = styled(post, min(shutil.get_terminal_size().columns, 100)) if live else labelled(post)
        print("\n".join(filter(None, (text, choices))), end="\n\n", flush=True)
        await asyncio.sleep(PAUSE_SECONDS if live else 0)
