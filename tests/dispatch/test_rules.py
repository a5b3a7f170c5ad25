import pytest

from bot.core.snapshot import Rule


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tolong rekap toko minggu ini", "Citrasena + Gandamana"),
        ("rekapin tokonya dong", "Citrasena + Gandamana"),
        ("siapkan rilis versi 2", "Dananjaya then Wisanggeni"),
        ("mau curhat soal cek server", "Kala"),
        ("curhat dulu, habis itu rekap toko", "Citrasena + Gandamana"),
    ],
)
def test_the_first_matching_rule_beats_the_router(team, who, text, expected):
    route = team.route(text)
    assert (route.step, who(text)) == ("rule", expected)
    assert all(a.goal == text for stage in route.stages for a in stage)


@pytest.mark.parametrize("text", ["jangan rilis dulu", 'apa arti "rilis"', "`rilis`", "perilisan film itu kapan"])
def test_a_refused_or_quoted_phrase_fires_no_rule(team, text):
    assert team.route(text).step == "kala"


def test_a_rule_that_names_someone_who_is_gone_is_not_enforced(team_with, who):
    team = team_with(rules=(Rule(("zumba",), (("Togog",), ("narada",))), Rule(("riset",), (("Togog",),))))
    assert who("zumba", dispatcher=team) == "Kala"
    assert who("riset kopi", dispatcher=team) == "Antareja"


def test_a_prose_rule_takes_over_only_work_for_several_that_it_names(team_with):
    team = team_with(prose_rules=("When a question needs fresh facts, ask Antareja first.",))
    deferred = team.route("riset kopi dan bikin caption lebaran")
    assert (deferred.mode, deferred.suggested) == ("kala", ("Antareja", "Srikandi"))
    assert team.route("riset kopi").personas == ("Antareja",)
    assert team.route("cek server dan bikin caption lebaran").mode == "parallel"
