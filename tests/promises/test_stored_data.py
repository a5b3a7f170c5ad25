"""What release 979c521 stored opens whole, and its unfinished work goes on. `record.py` wrote the fixture."""

import itertools
import json
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

import pytest

from tests.fakes.fake_telegram import BotMessage
from tests.harness import GUEST, OWNER, Bot, buttons
from tests.postgres import programs
from tests.promises.record import RELEASED
from tests.promises.scenes import Model

TIMES = {
    "runs": ["created", "started", "finished", "not_before"],
    "history": ["created"],
    "buttons": ["created"],
    "note_edits": ["created"],
    "reminders": ["due", "movable_until"],
    "pace": ["next_at", "blocked_until"],
    "workers": ["seen"],
}


@pytest.fixture(scope="module", params=["sqlite", "postgresql", "backup"])
def upgraded(request, tmp_path_factory):
    """Today's Kala, started a minute after the release was killed."""
    backend = "postgresql" if request.param == "postgresql" else "sqlite"
    chat = json.loads((RELEASED / f"{backend}-chat.json").read_text())
    shift = time.time() - 60 - chat["killed_at"]
    move_times = "".join(
        f"UPDATE {table} SET {column} = {column} + {shift} WHERE {column} > 0;"
        for table, columns in TIMES.items()
        for column in columns
    )
    with Bot(tmp_path_factory.mktemp("bot")) as bot:
        if request.param == "backup":
            restored = bot.cli("restore", str(RELEASED / "backup.tar.gz"))
            assert restored.returncode == 0, restored.stderr
        else:
            shutil.copytree(RELEASED / "vault", bot.vault)
        if request.param == "sqlite":
            for name in ("kala", "runs"):
                run_sqlite(bot, name, (RELEASED / f"{name}.sql").read_text())
        if backend == "sqlite":
            run_sqlite(bot, "kala", move_times)
        else:
            url = bot.settings["KALA_DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
            for script in (["-f", RELEASED / "postgresql.sql"], ["-c", move_times]):
                subprocess.run([programs() / "psql", "-Xq", "-v", "ON_ERROR_STOP=1", *script, url], check=True)
        show_again(bot.tg, chat["messages"])
        bot.llm.script = Model()
        yield bot.start(KALA_TIMEZONE="Asia/Jakarta")


def run_sqlite(bot, name, script):
    (bot.home / ".kala").mkdir(exist_ok=True)
    with closing(sqlite3.connect(bot.home / ".kala" / f"{name}.db")) as db:
        db.executescript(script)


def show_again(telegram, messages):
    """Telegram still has the release's messages, and gives no id twice."""
    for each in messages:
        message = BotMessage(each["chat"], each["id"], [(0, each["text"])], reply_markup=each["reply_markup"])
        telegram._chats.setdefault(message.chat_id, {})[message.message_id] = message
    telegram._message_ids, telegram._update_ids = itertools.count(500), itertools.count(5000)


def calls(bot, *scenes):
    return [call for call in bot.llm.script.calls if call[0] in scenes]


def test_a_turn_in_mid_call_is_answered_and_then_the_message_behind_it(upgraded):
    upgraded.expect("Twice upon", GUEST)
    first, second = upgraded.tg.messages(GUEST)
    assert "Once upon" in first.text and "Twice upon" in second.text
    assert calls(upgraded, "tell me a story") == [("tell me a story", 0)]


def test_subagents_go_on_from_their_last_step(upgraded):
    upgraded.expect("Both halves are merged")
    made = calls(upgraded, "split this work", "the quick half", "the slow half", "merge")
    assert made == [("the slow half", 2), ("merge", 0)]
    merge = next(request for request in upgraded.llm.requests if '{"results"' in request.last_user_text)
    assert "Quick result" in merge.last_user_text and "Slow result" in merge.last_user_text
    assert upgraded.read("Log.md").count("once") == 1


def test_history_is_in_the_next_prompt(upgraded):
    upgraded.ask("/kala what is my cat called?", "ok")
    asked = next(request for request in upgraded.llm.requests if "what is my cat" in request.last_user_text)
    assert "my cat is called Belang" in asked.text and "Belang is a fine name" in asked.text


def test_a_reminder_is_still_set(upgraded):
    upgraded.ask("/reminders", "water the orchid")


def test_undo_takes_back_what_the_release_wrote(upgraded):
    upgraded.ask("/undo", "Log")
    upgraded.ask("/undo", "Draft")
    assert upgraded.read("Draft.md") == "The first draft.\n"


def test_an_approval_still_waits_through_another_crash(upgraded):
    upgraded.expect("Both halves are merged")
    upgraded.restart()
    assert not (upgraded.vault / "Price.md").exists()
    upgraded.tap(upgraded.expect("needs your approval"), "Approve")
    upgraded.expect("It is noted")
    assert upgraded.read("Price.md").count("Rp 22,000") == 1
    assert calls(upgraded, "note the price") == [("note the price", 2)]


def test_a_roundtable_goes_on_from_its_gate(upgraded):
    (plan,) = [message for message in upgraded.tg.messages(OWNER) if any("Edit" in label for label in buttons(message))]
    upgraded.tap(plan, "Approve")
    upgraded.expect("The written report")
    made = Counter(scene for scene, _ in calls(upgraded, "planner", "worker", "critic", "consensus", "writer"))
    assert made == {"worker": 1, "critic": 1, "consensus": 1, "writer": 1}
