"""Whatever release 979c521 offered is still offered. Later releases may add to it."""

import json

import pytest

from tests.promises import interface
from tests.promises.record import RELEASED

RECORDED = json.loads((RELEASED / "interface.json").read_text())


@pytest.mark.parametrize("look", [interface.commands, interface.chat_commands, interface.json_keys])
def test_nothing_released_is_gone(running, look):
    assert set(RECORDED[look.__name__]) - look(running) == set()


def test_every_call_that_a_released_tool_took_is_still_valid(running):
    released, offered = set(RECORDED["tools"]), interface.tools(running)
    assert {fact for fact in released - offered if " requires " not in fact} == set()
    newly_required = [fact.split(" requires ") for fact in offered - released if " requires " in fact]
    assert [(owner, name) for owner, name in newly_required if f"{owner}: object" in released] == []


def test_released_settings_are_still_known(bot):
    """Kala warns of each setting that she doesn't know."""
    names = [*RECORDED["settings"], "KALA_NEVER_RELEASED"]
    (bot.home / ".env").write_text("".join(f"{name}=?\n" for name in names))
    warnings = [line for line in bot.cli("usage").stderr.splitlines() if line.startswith("Warning")]
    assert len(warnings) == 1 and "KALA_NEVER_RELEASED" in warnings[0]
