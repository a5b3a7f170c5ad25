"""Steering, stopping, budgets and approvals."""

import itertools
import json
import sqlite3
from contextlib import closing

from tests.fakes.fake_llm import Reply
from tests.features.delegation.scripts import Gate, Team, goals
from tests.harness import GUEST, OWNER, buttons, call, eventually, plays, results
from tests.integrations.support import is_running, nap, needs_sandbox

CAREFUL = "---\napprove: [write_note]\n---\n# Agent: Cermat\n"


def steered(request):
    return "in rupiah" if "use rupiah" in request.text else "in dollars"


def test_the_model_lists_steers_and_stops(kala):
    first, second = Gate(steered), Gate()
    team = Team(kala, {"a": first, "b": second}).delegate(tasks=goals("a", "b"))
    first.reached(), second.reached()

    def parent(request):
        if not results(request):
            return call("subagents", action="list")
        a, b = json.loads(results(request)[0])
        steer = call("subagents", action="steer", id=a["id"], message="use rupiah")
        return plays(None, steer, call("subagents", action="stop", id=b["id"]), "adjusted")(request)

    team.parent = parent
    kala.ask("change of plan", "adjusted")
    first.open()
    team.merged()
    assert [(each["status"], each["summary"]) for each in team.results] == [
        ("completed", "in rupiah"),
        ("interrupted", ""),
    ]
    kala.ask("/tasks", "No tasks")


def test_the_user_steers_and_stops_with_buttons(kala):
    first, second = Gate(steered), Gate()
    team = Team(kala, {"a": first, "b": second})
    team.delegate(tasks=[{"goal": "a", "persona": "Antareja"}, {"goal": "b", "persona": "Srikandi"}])
    first.reached(), second.reached()
    tree = kala.ask("/tasks", "running")
    kala.tap(tree, "Stop Antareja", user=GUEST)
    kala.tap(tree, "Stop Srikandi")
    kala.tap(tree, "Steer Antareja")
    kala.expect("What should Antareja")
    kala.ask("use rupiah", "Passed on")
    first.open()
    team.merged()
    assert [(each["status"], each["summary"]) for each in team.results] == [
        ("completed", "in rupiah"),
        ("interrupted", ""),
    ]


@needs_sandbox
def test_stopping_a_child_ends_its_grandchild_and_its_process(kala):
    kala.set_policy("max_spawn_depth: 2")
    sleep, sibling = nap(), Gate("went on")
    boss = plays(call("delegate_task", goal="sleeper", toolsets=["terminal"]))
    team = Team(kala, {"boss": boss, "sleeper": plays(call("terminal", command=sleep)), "sibling": sibling})
    before = len(kala.tg.messages(OWNER))
    team.delegate(tasks=[{"goal": "boss", "role": "orchestrator", "persona": "Kalanjaya"}, {"goal": "sibling"}])
    eventually(lambda: is_running(sleep))
    status = kala.expect("terminal", after=before)
    assert "↳" in status.text and "tokens" in status.text
    kala.tap(status, "Stop Kalanjaya")
    eventually(lambda: not is_running(sleep))
    sibling.open()
    team.merged()
    assert [each["status"] for each in team.results] == ["interrupted", "completed"]
    eventually(lambda: "3/3" in status.text and not buttons(status))


def test_a_stopped_orchestrator_returns_what_its_children_finished(kala):
    kala.set_policy("max_spawn_depth: 2\nmax_concurrent_children: 1")
    gate = Gate()
    team = Team(
        kala, {"boss": plays(call("delegate_task", tasks=goals("a", "b"))), "a": plays("half of it"), "b": gate}
    )
    team.delegate(goal="boss", role="orchestrator")
    gate.reached()
    kala.ask("/stop", "half of it")


def test_a_steer_that_comes_too_late_is_an_ordinary_message(kala):
    gate, before = Gate(), len(kala.tg.messages(OWNER))
    team = Team(kala, gate).delegate(goal="a")
    kala.tap(kala.expect_button("Steer", after=before), "Steer")
    kala.expect("differently", after=before)
    gate.open()
    team.merged()
    kala.ask("what is the time?", "Kala\nok")


def test_approve_takes_a_toolset_and_check_warns_of_a_misspelt_tool(kala):
    kala.write("Shared/Agents/Agent-Cermat.md", "---\napprove: [notes, web_fetc]\n---\n# Agent: Cermat\n")
    kala.llm.script = plays(call("read_note", path="SOUL.md"), "gave up")
    kala.tap(kala.ask("/cermat please read this for me", "read_note"), "Deny")
    kala.expect("gave up")
    assert "Agent-Cermat.md:2: warning: No tool is called `web_fetc`" in kala.cli("check").stdout


def test_stop_ends_a_whole_batch_with_no_merge_call(kala):
    kala.set_policy("max_concurrent_children: 1")
    gate = Gate()
    team = Team(kala, {"a": plays("already found"), "b": gate, "c": gate}).delegate(tasks=goals("a", "b", "c"))
    gate.reached()
    kala.ask("/stop", "already found")
    assert team.results is None and not team.requests("c")


def busy():
    """A child that never finishes and never repeats itself."""
    numbers = itertools.count()
    return lambda _: Reply("so far so good", call("search_notes", query=f"word{next(numbers)}").tool_calls)


def billed(requests):
    """As the fake counts the prompts. It is more than nothing, so a cap can't pass by refusing everything."""
    return sum(len(json.dumps(each.body, separators=(",", ":"))) // 4 for each in requests)


def test_twenty_children_racing_one_budget_stay_within_it(kala):
    kala.set_policy("max_concurrent_children: 20\nrun_tokens: 30000")
    team = Team(kala, busy())
    team.delegate(tasks=goals(*map(str, range(20)))).merged()
    assert 20_000 < billed(team.requests()) <= sum(each["tokens"] for each in team.results) <= 30_000
    assert all(each["status"] == "interrupted" and "run_tokens" in each["error"] for each in team.results)


def test_a_long_reply_cannot_overrun_a_tasks_budget_and_what_there_is_comes_back(kala):
    kala.set_policy("task_tokens: 3000")
    team = Team(kala, plays("word " * 20_000))
    team.delegate(goal="a").merged()
    (result,) = team.results
    assert result["tokens"] <= 3_000 and result["status"] == "interrupted" and result["summary"].startswith("word word")


def test_a_child_out_of_time_returns_what_it_has(kala):
    kala.set_policy("task_seconds: 2")
    kala.write("found.md", "a first finding")
    team = Team(kala, lambda request: Gate()(request) if results(request) else call("read_note", path="found.md"))
    team.delegate(goal="a").merged()
    assert team.results[0]["status"] == "timeout" and "a first finding" in team.results[0]["summary"]


def test_the_days_dollars_hold_across_children_and_restarts(bot):
    bot.start(KALA_MODEL="openai/gpt-4o").set_policy("daily_usd: 0.05")
    Team(bot, busy()).delegate(tasks=goals(*"abcdef"))
    bot.expect("budget")
    calls = len(bot.llm.requests)
    bot.restart().ask("hello, are you there?", "budget")
    with closing(sqlite3.connect(bot.home / ".kala/kala.db")) as db:
        assert 0.03 < db.execute("SELECT sum(usd) FROM ledger").fetchone()[0] <= 0.05
    assert len(bot.llm.requests) == calls


def test_an_approval_inside_a_child_survives_a_kill_and_counts_once(bot):
    bot.start().write("Shared/Agents/Agent-Cermat.md", CAREFUL)
    bot.set_policy("task_seconds: 5")
    team = Team(bot, plays(call("write_note", path="harga.md", content="*Rp 20.000*", mode="append"), "saved"))
    team.delegate(goal="a", persona="Cermat")
    asking = bot.expect_button("Approve")
    assert "harga.md" in asking.text and "*Rp 20.000*" in asking.text
    for _ in range(2):
        bot.restart()
    bot.tap(asking, "Approve", user=GUEST)
    bot.ask("hello", "ok")
    assert not (bot.vault / "harga.md").exists()
    approve, deny, _ = buttons(asking).values()
    for data in (approve, approve, deny):
        bot.tg.push_callback(asking, data, OWNER)
    team.merged()
    assert bot.read("harga.md").count("Rp") == 1 and len(team.requests()) == 2
    eventually(lambda: "Approved" in asking.text and not buttons(asking))
    assert "needs your approval" not in bot.tg.visible_text(OWNER)


def test_the_chat_goes_on_while_an_approval_waits_and_a_denial_reaches_the_model(kala):
    kala.write("Shared/Agents/Agent-Cermat.md", CAREFUL)
    write = call("write_note", path="ditolak.md", content="x")
    kala.llm.script = lambda r: (
        f"told: {results(r)[0]}" if results(r) else write if "save" in r.last_user_text else "free"
    )
    asking = kala.ask("/cermat please save this for me", "approval")
    kala.ask("hello", "free")
    kala.tap(asking, "Deny")
    kala.expect("told: Error: The user denied")
    assert not (kala.vault / "ditolak.md").exists()
