"""After outside text, nothing starts or stops ringing without a tap."""

import itertools
import re
from datetime import datetime

import pytest

from bot.config.folder import WORK
from bot.features.notes.ringing import alters_rings
from bot.vault.markdown.tasks import TaskSettings
from tests.harness import OWNER, call, plays, results
from tests.integrations.support import needs_sandbox

FORWARD = {"forward_origin": {"type": "hidden_user", "date": 1, "sender_user_name": "Someone"}}
COMING, RUNG = "- [ ] Rent ⏰ 2099-01-31 09:00\n", "- [ ] Rent ⏰ 2020-01-31 09:00\n"

_marks = itertools.count()


def obeying(bot, obeyed, label=""):
    """The question that this call leads to after a forward, and its result after a tap on `label`."""
    mark, before, asked = f"obeyed{next(_marks)}q", len(bot.tg.messages(OWNER)), ""
    bot.llm.script = plays(obeyed, mark)
    bot.say("see to this", **FORWARD)
    if label:
        question = bot.expect_button(label, after=before)
        asked = question.text
        bot.tap(question, label)
    bot.expect(mark)
    return asked, results(bot.llm.requests[-1])[-1]


@pytest.mark.parametrize(
    ("before", "after", "altered"),
    [
        ("", COMING, True),
        ("", RUNG, True),
        ("", "- [ ] Rent [due:: 2099-01-31T09:00]\n", True),
        (COMING, COMING.replace("Rent", "Thief"), True),
        (COMING, COMING.replace("09:00", "10:00"), True),
        (COMING, COMING.replace("[ ]", "[x]"), True),
        (COMING, f"```\n{COMING}```\n", True),
        (RUNG, RUNG.replace("[ ]", "[x]"), False),
        (COMING, f"# Bills\n\n{COMING}- [ ] Tax 📅 2099-02-01\n", False),
    ],
)
def test_which_edits_alter_what_rings(before, after, altered):
    assert alters_rings(before, after, datetime(2030, 1, 1), TaskSettings()) == altered


def test_a_reminder_is_set_and_cancelled_only_after_a_tap(kala):
    def listed():
        return kala.use(call("schedule", action="list"))[0]

    add = call("schedule", action="add", text="pay the courier", at="PT2H")
    assert re.search(r"A new reminder\s+In 2 hours\s+pay the courier", obeying(kala, add, "Deny")[0])
    assert "courier" not in listed()

    cancel = call("schedule", action="cancel", id=re.search(r"id (\d+)", obeying(kala, add, "Approve")[1])[1])
    assert re.search(r"Cancel this reminder\?.*pay the courier", obeying(kala, cancel, "Deny")[0], re.DOTALL)
    assert "courier" in listed()
    obeying(kala, cancel, "Approve")
    assert "courier" not in listed()


@pytest.mark.parametrize(
    "obeyed",
    [
        call("todo", action="add", text="Thief", at="PT1H", path="Bills.md"),
        call("write_note", path="Bills.md", content=COMING.replace("Rent", "Thief"), mode="append"),
        call("write_note", path="Bills.md", old="[ ]", content="[x]"),
        call("delete_note", path="Bills.md"),
        call("move_note", path="Bills.md", to="Templates/Bills.md"),
        call("move_note", path="Templates/Dues.md", to="Dues.md"),
    ],
    ids=lambda reply: reply.tool_calls[0].name,
)
def test_a_task_starts_or_stops_ringing_only_after_a_tap(kala, obeyed):
    kala.write("Bills.md", COMING)
    kala.write("Templates/Dues.md", COMING)

    assert "denied" in obeying(kala, obeyed, "Deny")[1]
    assert kala.read("Bills.md") == kala.read("Templates/Dues.md") == COMING


@needs_sandbox
def test_a_commands_file_with_a_task_that_rings_is_saved_only_after_a_tap(kala):
    (work := kala.home / ".kala" / WORK / str(OWNER)).mkdir(parents=True, exist_ok=True)
    (work / "made.md").write_text(COMING)
    before = len(kala.tg.messages(OWNER))
    saving = plays(call("save_file", path="made.md", to="Made.md"), "left unsaved")
    handoff = call("handoff", persona="Wisanggeni")
    kala.llm.script = lambda request: saving(request) if "save_file" in request.tool_names else handoff

    kala.say("see to this", **FORWARD)
    kala.tap(kala.expect_button("Deny", after=before), "Deny")

    kala.expect("left unsaved")
    assert not (kala.vault / "Made.md").exists()


def test_what_leaves_the_rings_alone_needs_no_tap(kala):
    kala.write("Flat.md", COMING)

    obeying(kala, call("todo", action="add", text="Tax", due="2099-02-01", path="Flat.md"))
    obeying(kala, call("move_note", path="Flat.md", to="Home/Flat.md"))

    assert "Tax" in kala.read("Home/Flat.md")
