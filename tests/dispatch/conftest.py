from dataclasses import replace

import pytest

from bot.core.snapshot import Persona, Rule, Snapshot
from bot.dispatch import Dispatcher


def persona(name, domain, triggers, **more):
    command = name.lower().replace(" ", "_")
    path = f"Shared/Agents/Agent-{name}.md"
    return Persona(name, path, domain=domain, triggers=tuple(triggers.split("|")), command=command, **more)


TEAM = Snapshot(
    personas=(
        persona("Narada", "Schedule, reminders, agenda", "ingatkan|remind me|jadwalkan|atur jadwal"),
        persona("Srikandi", "Content: blog, social media", "bikin caption|tulis artikel|draft post", aliases=("Sri",)),
        persona("Wisanggeni", "Dev, ops, Docker, VPS", "cek server|deploy|docker|debug|next.js|cek log"),
        persona("Antareja", "Research, competitors, market", "riset|research|cari info|analisis kompetitor"),
        persona("Dananjaya", "QA, code review", "review kode|validasi sebelum deploy|cek PR"),
        persona("Citrasena", "Data analytics: charts, CSV", "bikin grafik|tarik data|olah CSV"),
        persona("Gandamana", "Journal, decisions, notes", "catat keputusan|catat ini|tulis jurnal"),
        persona("Dewi Kunti", "Payroll", "gaji karyawan|what's on, today|don't miss|tanya dan jawab|menu café|🎉"),
    ),
    rules=(
        Rule(("rekap toko",), (("Citrasena", "Gandamana"),)),
        Rule(("rilis",), (("Dananjaya",), ("Wisanggeni",))),
        Rule(("curhat",), ()),
    ),
)


@pytest.fixture(scope="session")
def team():
    return Dispatcher(TEAM)


@pytest.fixture
def team_with():
    return lambda **changes: Dispatcher(replace(TEAM, **changes))


@pytest.fixture
def who(team):
    """A route as a rule would write it: "A + B then C"."""

    def routed(text, *state, dispatcher=team):
        stages = dispatcher.route(text, *state).stages
        return " then ".join(" + ".join(a.persona for a in stage) for stage in stages) or "Kala"

    return routed
