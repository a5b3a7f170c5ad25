"""`kala chat` and `kala ask` with no terminal attached."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.harness import KALA, OWNER, call, plays, results

CAREFUL = "---\napprove: [write_note]\n---\n# Agent: Limbuk\n"
WRITE = call("write_note", path="Reports/Plan.md", content="the plan")


@pytest.fixture
def bot(bot):
    bot.write("SOUL.md", "# Kala\n")
    bot.write("Shared/Agents/Agent-Limbuk.md", CAREFUL)
    return bot


def test_chat_answers_each_line_in_turn_with_no_prompt_or_escape_codes(bot):
    bot.llm.script = lambda request: f"**you said** {request.last_user_text.split()[0]}\x1b]0;title\x07\x9b2J\r"
    done = bot.cli("chat", stdin="one\n\n/timezone WITA\r\none\n7\nlast")
    assert done.returncode == 0, done.stderr
    assert re.findall(r"\*\*you said\*\* (\w+)", done.stdout) == ["one", "one", "7", "last"]
    assert done.stdout.index("WITA (Asia/Makassar)") < done.stdout.index("** 7")
    assert not re.search("[\0-\x09\x0b-\x1f\x7f-\x9f›]", done.stdout)


def test_chat_taps_by_number_saves_files_and_stops_at_quit(bot):
    bot.llm.script = plays(WRITE, *[call("send_file", path="Reports/Plan.md")] * 2, "all sent")
    done = bot.cli("chat", stdin="Limbuk, write it\n1\n/quit\nnever read\n")
    assert "[1] ✅ Approve   [2] ❌ Deny" in done.stdout
    assert "all sent" in done.stdout
    saved = [Path(path) for path in re.findall("📎 (.*)", done.stdout)]
    assert [(path.name, path.read_text().strip()) for path in saved] == [
        ("Plan.md", "the plan"),
        ("Plan (2).md", "the plan"),
    ]
    assert all("never read" not in request.text for request in bot.llm.requests)


def test_ask_prints_only_the_answer_and_denies_what_nobody_can_approve(bot):
    bot.llm.script = plays(WRITE, "I was **not** allowed\\.")
    done = bot.cli("ask", "Limbuk, write it", stdin="1\n")
    assert (done.returncode, done.stdout) == (0, "I was **not** allowed\\.\n")
    assert "needs your approval" in done.stderr
    assert "Denied" in done.stderr
    assert not (bot.vault / "Reports/Plan.md").exists()


def test_ask_waits_for_subagents_and_prints_their_merged_answer(bot):
    def script(request):
        if "the child's finding" in request.text:
            return "merged answer"
        if "handoff" not in request.tool_names:
            return "the child's finding"
        return "started" if results(request) else call("delegate_task", goal="look into it")

    bot.llm.script = script
    done = bot.cli("ask", "go on")
    assert (done.returncode, done.stdout) == (0, "merged answer\n")


def test_a_reminder_from_a_closed_terminal_goes_to_the_owner(bot):
    bot.llm.script = plays(call("schedule", action="add", text="water the plants", at="PT2S"), "set")
    done = bot.cli("ask", "go on")
    assert (done.stdout, "Reminder set" in done.stderr) == ("set\n", True)
    bot.start().expect("⏰ water the plants", OWNER)


def test_ask_prints_a_commands_answer_as_its_answer(bot):
    done = bot.cli("ask", "/team")
    assert (done.returncode, "Limbuk" in done.stdout, bot.llm.requests) == (0, True, [])


@pytest.mark.parametrize("arguments", [("ask", "/team"), ("ask", "halo"), ("check",), ("route", "halo"), ("usage",)])
def test_a_reader_that_has_left_causes_no_traceback(bot, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as gone:
        done = subprocess.run(
            [KALA, *arguments],
            cwd=bot.home,
            env=bot.env,
            stdin=subprocess.DEVNULL,
            stdout=gone,
            stderr=subprocess.PIPE,
            timeout=60,
            check=False,
        )
    assert done.stderr == b""
