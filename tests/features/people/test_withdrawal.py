"""Rights that are withdrawn while work waits or runs, and limits while the vault can't be read."""

import itertools
import shutil
import threading

import pytest

from tests.fakes.fake_llm import Reply
from tests.features.team.scripts import idle
from tests.harness import GUEST, OWNER, PATIENCE, call, eventually, plays, results

SECRET = "rahasiapemilik"
groups = itertools.count(-100_700, -1)


class Gate:
    """Holds a model's reply until it is opened."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def then(self, reply):
        self.reached.set()
        self.opened.wait(PATIENCE)
        return reply


@pytest.fixture
def gate():
    yield (gate := Gate())
    gate.opened.set()


@pytest.fixture
def group(kala):
    """A trusted group."""
    kala.write("Private.md", SECRET)
    kala.write("MEMORY.md", f"- {SECRET}\n")
    kala.tap(kala.ask("/trust", "⚠️", chat=(chat := next(groups))), "Trust")
    kala.expect("/trust off", chat)
    return chat


def assert_nothing_reaches(kala, group):
    eventually(lambda: idle(kala))
    assert SECRET not in kala.tg.visible_text(group)
    found = kala.use(call("search_chats", query=SECRET[:-1]), text="Kala, what was said", user=GUEST, chat=group)
    assert SECRET not in kala.llm.requests[-1].prompt + found[0]


def test_trust_off_keeps_what_a_subagent_has_read_from_the_group(kala, group, gate):
    def script(request):
        if "You are a subagent" not in request.text:
            return plays(call("delegate_task", tasks=["quick", "slow"]), "started")(request)
        if not results(request):
            return call("read_note", path="Private.md")
        return gate.then(SECRET) if "slow" in request.last_user_text else SECRET

    kala.llm.script = script
    kala.ask("Kala, go on", "started", chat=group)
    assert gate.reached.wait(PATIENCE)
    kala.ask("/trust off", "no longer trusted", chat=group)
    gate.opened.set()
    kala.expect("I dropped this answer", group)
    assert_nothing_reaches(kala, group)


def test_trust_off_ends_a_streaming_answer_and_the_next_message_is_answered_without_trust(kala, group, gate):
    def chunks():
        yield {"choices": [{"index": 0, "delta": {"content": "so far"}}]}
        yield gate.then({"choices": [{"index": 0, "delta": {"content": SECRET}, "finish_reason": "stop"}]})

    first = Reply(chunks=chunks(), chunk_delay=0.01)
    kala.llm.script = lambda request: "second answer" if "second" in request.last_user_text else first
    kala.say("Kala, the first", chat=group)
    assert kala.tg.wait_for_text(group, "so far", PATIENCE)
    kala.say("Srikandi, the second", chat=group)
    kala.ask("/trust off", "This group is no longer trusted", chat=group)
    gate.opened.set()
    kala.expect("second answer", group)
    assert SECRET not in kala.llm.requests[-1].prompt
    assert "so far" not in kala.llm.requests[-1].prompt
    assert not any("so far" in message.text for message in kala.tg.all_messages(group))
    assert not kala.tg.wait_for_text(group, SECRET, 0)
    assert_nothing_reaches(kala, group)


def test_revoking_what_was_not_granted_says_that_nothing_changed(kala):
    kala.ask(f"/people grant {GUEST} terminal", "terminal")
    assert "They still have: terminal." in kala.ask(f"/people revoke {GUEST} termnal", "Nothing changed").text
    kala.ask(f"/people revoke {GUEST} terminal", "no grants")
    assert "still" not in kala.ask(f"/people revoke {GUEST} web", "Nothing changed").text


@pytest.mark.parametrize("persona", ["Asking", "Unasked"])
def test_a_revoked_tool_does_not_run_even_after_a_tap(kala, gate, persona):
    kala.write("Shared/Agents/Agent-Asking.md", "---\ntoolsets: [terminal]\napprove: [terminal]\n---\nShell.")
    kala.write("Shared/Agents/Agent-Unasked.md", "---\ntoolsets: [terminal]\n---\nShell.")
    kala.ask(f"/people grant {GUEST} terminal", "terminal")
    command, seen = call("terminal", command="echo ran"), len(kala.tg.messages(GUEST))
    if persona == "Asking":
        gate.opened.set()
    kala.llm.script = lambda request: "finished" if results(request) else gate.then(command)
    kala.say(f"/{persona} go on", GUEST)
    question = kala.expect_button("Approve", GUEST, seen) if persona == "Asking" else None
    assert gate.reached.wait(PATIENCE)
    kala.ask(f"/people revoke {GUEST} terminal", "no grants")
    gate.opened.set()
    if question:
        kala.tap(question, "Approve", GUEST)
    kala.expect("finished", GUEST, seen)
    assert "has taken terminal away" in results(kala.llm.requests[-1])[0]


def test_a_removed_person_gets_nothing_more_from_their_subagents(kala, gate):
    def script(request):
        if "You are a subagent" not in request.text:
            return plays(call("delegate_task", tasks=["quick", "slow"]), "started")(request)
        return gate.then("late finding") if "slow" in request.last_user_text else "early finding"

    kala.llm.script = script
    kala.ask("go on", "started", GUEST)
    assert gate.reached.wait(PATIENCE)
    kala.expect("1/2", GUEST)
    kala.ask(f"/people remove {GUEST}", "removed")
    gate.opened.set()
    eventually(lambda: idle(kala))
    kala.ask(f"/people add {GUEST}", "allowed")
    assert "finding" not in kala.tg.visible_text(GUEST)


def test_the_caps_hold_and_the_owner_is_told_while_the_vault_is_away(bot):
    bot.start().set_policy("guest_daily_tokens: 100")
    bot.ask("hello", "budget", GUEST)
    away = bot.vault.rename(bot.home / "away")
    bot.ask("hello", "budget", GUEST)
    bot.expect("is missing. Put it back", OWNER)
    bot.vault.mkdir(exist_ok=True)  # as a mount point is, with no disk on it
    bot.ask("hello", "budget", GUEST)
    bot.restart()
    bot.ask("hello", "budget", GUEST)
    bot.expect("its last limits stay in force", OWNER)
    assert not (bot.vault / "SOUL.md").exists()
    shutil.rmtree(bot.vault)
    away.rename(bot.vault)
    bot.set_policy("guest_daily_tokens: 1M")
    bot.ask("hello", "ok", GUEST)
