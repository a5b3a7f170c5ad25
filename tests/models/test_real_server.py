"""Kala between the fake Telegram and a real llama.cpp server, with a real model."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from tests import llama_cpp
from tests.harness import OWNER, PATIENCE, buttons

TURN_SECONDS = 900
RING_SECONDS = 60 + PATIENCE
SOUL = "You are Kala, a personal assistant.\n"
PERSONA = """\
---
toolsets: [schedule]
---
# Agent: Narada

Set every reminder with the tool `schedule`. Always leave `persona` empty. Then say "Done".
For example, these arguments set a reminder to stretch in 5 minutes:
{"action": "add", "text": "Stretch", "at": "PT5M", "persona": ""}

## Trigger Phrases
"remind me"
"""
WORDINGS = (
    "Remind me in 1 minute to drink water.",
    "Remind me to drink water after a wait of one minute (PT1M). Leave persona empty.",
    'Remind me: call schedule with {"action": "add", "text": "Drink water", "at": "PT1M", "persona": ""}',
)
"""A model this small may get the call wrong, so each new try is more explicit."""


@pytest.fixture
def server(tmp_path):
    if not llama_cpp.program():
        pytest.skip("llama.cpp's llama-server is not installed; .ci/run installs it")
    with llama_cpp.serving(tmp_path / "llama-server.log") as url:
        yield url


def answers(bot):
    """Narada's finished answers as they are stored: what the model said and called, and what the tools returned."""
    with closing(sqlite3.connect(bot.home / ".kala" / "kala.db", timeout=PATIENCE)) as db:
        return [json.loads(row) for (row,) in db.execute("SELECT messages FROM history WHERE speaker = 'Narada'")]


def answer_to(bot, text):
    bot.ask("/new", "🆕")
    before = len(answers(bot))
    bot.say(text)
    for _ in range(TURN_SECONDS):
        if finished := answers(bot)[before:]:
            return finished[0]
        if any("Retry" in label for message in bot.tg.messages(OWNER) for label in buttons(message)):
            break
        time.sleep(1)
    pytest.fail(f"No answer came.\nChat:\n{bot.tg.visible_text(OWNER)}\nLog:\n{bot.log[-2000:]}")


def test_the_models_own_tool_call_sets_a_reminder_that_rings(bot, server):
    bot.write("SOUL.md", SOUL)
    bot.write("Shared/Agents/Agent-Narada.md", PERSONA)
    bot.start(KALA_MODEL="openai/granite", KALA_MODEL_API_BASE=server, KALA_MODEL_TIMEOUT=str(TURN_SECONDS))

    def rings():
        return [message.text for message in bot.tg.messages(OWNER) if message.text.startswith("⏰")]

    for wording in WORDINGS:
        answer = answer_to(bot, wording)
        print(wording, *answer, sep="\n")
        if "Reminder set" in bot.tg.visible_text(OWNER) and bot.tg.wait_for(rings, RING_SECONDS):
            break
    assert any("water" in text.lower() for text in rings()), bot.tg.visible_text(OWNER)
    assert "schedule" in [call["name"] for answer in answers(bot) for message in answer for call in message["calls"]]
    print(bot.tg.visible_text(OWNER))
