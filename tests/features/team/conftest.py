import pytest

from tests.features.team.scripts import HOURS, PRICE, idle
from tests.harness import eventually


@pytest.fixture
def kala(kala):
    """With the default policy, a note about the shop, and a persona who has the `team` toolset."""
    kala.set_policy("max_spawn_depth: 1")
    kala.write("Shop.md", f"{PRICE}. {HOURS}.")
    kala.write("Shared/Agents/Agent-Semar.md", "---\ntoolsets: [team, notes]\n---\n# Agent: Semar\n")
    yield kala
    eventually(lambda: idle(kala))
