"""What one person sends can't hold up another, and each limit is refused with its cause."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from bot.runs.watchdog import EXIT_STATUS
from tests.features.delegation.scripts import Team
from tests.features.files.samples import endless_pdf
from tests.harness import GUEST, KALA, OWNER, Bot, call, eventually, results
from tests.integrations.support import descendants, is_alive

GROUP = {"id": -100500, "type": "supergroup", "title": "Shop", "is_forum": True}
MENTION = {"caption": "@fake_test_bot read this", "caption_entities": [{"type": "mention", "offset": 0, "length": 14}]}
COMMAND = {"type": "bot_command", "offset": 0, "length": 5}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Bot(tmp_path_factory.mktemp("bot")) as bot:
        yield bot.start(KALA_GUEST_QUOTA_MB="1")


def send_file(bot, name, content, user=GUEST, chat=None, /, **extra):
    message = {"document": bot.tg.add_file(name, content) | {"file_name": name}, "caption": "read this"}
    bot.tg.push_message(message | extra, user, chat)


def test_endless_pdfs_in_eight_topics_hold_up_no_other_chat_and_stop_ends_them(kala):
    topics = [{"chat": GROUP, "message_thread_id": number, "is_topic_message": True} for number in range(2, 10)]
    for topic in topics:
        send_file(kala, "plan.pdf", endless_pdf(), GUEST, GROUP["id"], **topic, **MENTION)
    readers = eventually(lambda: len(found := descendants(kala.process.pid)) == 2 and found)
    before = len(kala.tg.messages(OWNER))
    send_file(kala, "sales.csv", b"kopi,300\n", OWNER)
    kala.expect("ok", OWNER, before)
    assert "kopi,300" in kala.llm.requests[-1].text and all(map(is_alive, readers))
    for topic in reversed(topics):
        kala.tg.push_message({"text": "/stop", "entities": [COMMAND]} | topic, GUEST, GROUP["id"])
    eventually(lambda: not any(map(is_alive, readers)), timeout=20)
    assert "seconds" not in kala.tg.visible_text(GROUP["id"])


def test_a_schema_whose_pattern_backtracks_fails_only_its_own_check(kala):
    schema = {"type": "object", "properties": {"title": {"type": "string", "pattern": r"^(\w+\s?)+$"}}}
    answer = json.dumps({"title": "Kopi susu gula aren untuk pagi yang berat dan panjang sekali!"})
    team = Team(kala, lambda _: answer).delegate(goal="Name the drink", output_schema=schema)
    eventually(team.requests)
    kala.ask("hello", "ok", GUEST)
    team.merged()
    (result,) = team.results
    assert (result["summary"], result["schema_valid"]) == (answer, False)
    assert "over 3 seconds" in result["schema_errors"][0]


def test_a_turn_that_keeps_reading_ends_at_its_cap(kala):
    kala.set_policy("turn_tokens: 30k")
    kala.write("Long.md", "kopi susu gula aren\n" * 20_000)
    kala.llm.script = lambda request: call("read_note", path=f"Long.md?part={len(results(request)) + 1}")
    assert "30,000 tokens" in kala.ask("read it all", "turn_tokens").text
    assert 2 < len(kala.llm.requests) < 10
    kala.llm.script = lambda _: "a new turn"
    kala.ask("hello", "a new turn")


def test_a_guests_files_and_notes_share_a_quota_that_spares_the_owner(kala):
    sheet, inbox = b"1,kopi,300\n" * 60_000, kala.vault / f"Chats/{GUEST}/Inbox"
    for name, user, expected in (("a.csv", GUEST, "ok"), ("b.csv", GUEST, "quota of 1 MiB")):
        before = len(kala.tg.messages(user))
        send_file(kala, name, sheet, user)
        kala.expect(expected, user, before)
    assert os.listdir(inbox) == ["a.csv"]
    work = kala.home / f".kala/work/{GUEST}"
    work.mkdir(parents=True)
    (work / "output").write_bytes(sheet)
    write = call("write_note", path="Plan.md", content="Open a shop.")
    assert "quota of 1 MiB" in kala.use(write, user=GUEST)[0]
    assert "quota" not in kala.use(write)[0]
    shutil.rmtree(work)
    assert "quota" not in kala.use(write, user=GUEST)[0]


@contextmanager
def started_by(bot, *command):
    with (bot.home / "kala.log").open("wb") as log:
        process = subprocess.Popen(command, cwd=bot.home, env=bot.env, stderr=log, start_new_session=True)
    try:
        bot.ask("hello")
        yield process
    finally:
        process.kill()


def test_a_guest_cannot_fill_a_small_disk(bot):
    private = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*private, "true"], check=False).returncode:
        pytest.skip("A small disk is mounted in a namespace, which can't be made here")
    (bot.home / "disk").mkdir()
    bot.settings |= {"KALA_VAULT": "disk/vault", "KALA_DATA_DIR": "disk/data"}
    script = 'mount -t tmpfs -o size=120m tmpfs disk && head -c 100M /dev/zero > disk/used && exec "$0" run'
    with started_by(bot, *private, "sh", "-c", script, KALA):
        replies = []
        for number in range(4):
            send_file(bot, f"{number}.csv", b"1,kopi,300\n" * 250_000)
            replies.append(bot.expect("", GUEST, number).text)
        assert "nearly full" not in replies[0] and any("nearly full" in reply for reply in replies)
        assert "Error" not in bot.use(call("write_note", path="Plan.md", content="Buy a larger disk."))[0]


STUCK = """
import re
from bot.__main__ import main
from bot.dispatch import Dispatcher
from bot.runs import watchdog

watchdog.SPINNING_SECONDS, route = 2, Dispatcher.route
Dispatcher.route = lambda self, text, state: re.fullmatch(r"(a+)+", text) or route(self, text, state)
main()
"""


def test_a_message_that_sticks_the_loop_ends_the_process_once_and_is_set_aside(bot):
    """No known message does, so this Kala's router is given a pattern that backtracks."""
    with started_by(bot, sys.executable, "-c", STUCK, "run") as stuck:
        bot.say("a" * 99 + "!", GUEST)
        assert eventually(stuck.poll) == EXIT_STATUS
    assert "Kala is stuck" in bot.log
    bot.llm.script = lambda _: "still here"
    bot.start().expect("set aside", GUEST)
    bot.ask("hello", "still here", GUEST)
    assert not any("aaaa" in request.text for request in bot.llm.requests)


def test_a_reply_that_is_costly_to_render_is_rendered_in_a_child(kala):
    kala.llm.script = lambda _: "![" * 3_000 + " **the end**"
    last = kala.ask("hello", "the end")
    assert last.text.endswith(" the end") and descendants(kala.process.pid)
    assert "child process" not in kala.log
