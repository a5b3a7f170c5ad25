"""What a provider's limits look like from the chat."""

import pytest

from tests.fakes.fake_llm import Reply
from tests.features.delegation.scripts import Gate, Team, is_child
from tests.harness import GUEST, OWNER, call, eventually, results
from tests.models.helpers import in_turn

THINKER = "---\neffort: High\n---\n# Agent: Thinker\nThinks hard.\n"


@pytest.fixture(scope="module", autouse=True)
def usual_effort(running):
    running.restart(KALA_MODEL_EFFORT="medium")


def test_a_personas_effort_wins_over_the_setting(kala):
    kala.write("Shared/Agents/Agent-Thinker.md", THINKER)
    kala.ask("/team", "Thinker")
    kala.ask("hello there", "ok")
    kala.ask("/thinker ponder this", "ok")
    assert [request.body["reasoning_effort"] for request in kala.llm.requests] == ["medium", "high"]


def test_a_subagent_whose_reasoning_fills_its_reply_gets_more_room_and_less_effort(kala):
    def child(request):
        cap = request.body["max_tokens"]
        if results(request):
            return "found it"
        spent = {"prompt_tokens": 100, "completion_tokens": cap}
        return call("search_notes", query="x") if cap > 10_000 else Reply(reasoning="Hm.", finish="length", usage=spent)

    team = Team(kala, child).delegate(goal="dig")
    team.merged()
    first, second, _ = bodies = [request.body for request in team.requests()]
    assert [body["reasoning_effort"] for body in bodies] == ["medium", "low", "low"]
    assert first["max_tokens"] + second["max_tokens"] < 50_000  # the starter vault's task_tokens
    assert team.results[0]["summary"] == "found it"


def test_a_wait_for_the_rate_limit_shows_and_then_gives_way_to_the_answer(kala):
    answer = Gate("at last")
    replies = in_turn(lambda _: Reply("Slow down", status=429, retry_after=3), answer)
    kala.llm.script = lambda request: replies(request)(request)
    kala.say("hello there")
    eventually(lambda: any("Waiting 3 s" in str(sent.params) for sent in kala.tg.calls))
    answer.open()
    assert "Waiting" not in kala.expect("at last").text


def test_the_tools_stay_the_same_through_a_turn_and_a_crash(kala):
    child, parent = Gate(), Gate("digging now")

    def script(request):
        if is_child(request):
            return child(request)
        if "and now?" in request.last_user_text:
            return "still at it"
        return parent(request) if results(request) else call("delegate_task", goal="dig")

    kala.llm.script = script
    kala.say("please see to this for me")
    child.reached(), parent.reached()
    kala.restart()
    parent.open()
    kala.expect("digging now")
    kala.ask("and now?", "still at it")
    *turn, later = (request for request in kala.llm.requests if not is_child(request))
    assert len(turn) == 3 and all(request.body["tools"] == turn[0].body["tools"] for request in turn)
    assert set(later.tool_names) - set(turn[0].tool_names) == {"subagents"}
    kala.ask("/stop")
    child.open()


def test_the_owner_is_told_once_when_a_model_refuses_tools(bot):
    bot.llm.script = lambda r: Reply("tools are not supported", status=400) if r.tool_names else "plain"
    bot.start()
    bot.ask("hello there", "plain", user=GUEST)
    bot.ask("hello there", "plain")
    assert [bot.tg.visible_text(chat).count("refuses tools") for chat in (OWNER, GUEST)] == [1, 0]
