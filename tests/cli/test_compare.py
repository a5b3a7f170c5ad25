"""`kala compare` and `kala demo`."""

import json

import pytest
from PIL import Image

from bot.cli.compare import golden
from bot.cli.compare.golden import Question
from bot.core.errors import KalaError
from tests.fakes.fake_llm import Reply
from tests.features.team.scripts import claims, role_of, table, verdicts


def test_the_scripted_comparison_keeps_three_steps_under_three_times_the_tokens(bot):
    done = bot.cli("compare", "--scripted", "--json")
    result = json.loads(done.stdout)
    assert result["scripted"] and not bot.llm.requests and not bot.vault.exists()
    assert [(kind["kind"], kind["questions"]) for kind in result["kinds"]] == [
        *(("lookup", 3), ("synthesis", 4), ("conflict", 3), ("all", 10))
    ]
    three = [row for row in result["questions"] if row["roundtable"]["steps"] == 3]
    assert three and all(row["roundtable"]["tokens"] < 3 * row["single"]["tokens"] for row in three)
    assert all("Contested" in row["roundtable"]["answer"] for row in result["questions"] if row["kind"] == "conflict")
    with Image.open(result["chart"]) as chart:
        assert chart.format == "PNG"


@pytest.fixture
def own(bot):
    (bot.home / "notes").mkdir()
    (bot.home / "notes" / "Boat.md").write_text("The boat is teal.")
    (bot.home / "q.json").write_text('[{"question": "What colour is the boat?", "facts": ["teal", "wooden"]}]')
    return "compare", "--corpus", "notes", "--questions", "q.json"


def test_the_scripted_model_knows_only_what_the_notes_say(bot, own):
    table_ = bot.cli(*own, "--scripted").stdout
    assert "Scripted model" in table_ and "0.50 / 0.50" in table_


def test_the_configured_model_is_scored_on_what_it_stands_by(bot, own):
    bot.llm.script = table(
        chat="A teal, wooden boat.",
        worker=claims(("It is wooden", "Boat.md")),
        consensus=verdicts((1, "dropped", "")),
        writer="Teal.",
    )
    (row,) = json.loads(bot.cli(*own, "--json", "--max-tokens", "50").stdout)["questions"]
    assert (row["single"]["coverage"], row["roundtable"]["coverage"]) == (1, 0.5)
    assert {request.body["max_tokens"] for request in bot.llm.requests} == {50}
    assert not any(name.startswith("web_") for request in bot.llm.requests for name in request.tool_names)
    assert role_of(bot.llm.requests[0]) == "chat" and "The boat is teal." in bot.llm.requests[0].text


def test_a_model_that_never_answers_is_an_error_and_not_a_score(bot, own):
    bot.llm.script = lambda _: Reply("bad key", status=401)
    done = bot.cli(*own)
    assert done.returncode == 2 and "bad key" in done.stderr and not done.stdout


def test_every_expected_fact_is_in_the_corpus_and_not_in_its_question():
    corpus = " ".join(path.read_text() for path in golden.CORPUS.glob("*.md"))
    questions = golden.read_questions(golden.QUESTIONS)
    assert {(question.coverage(corpus), question.coverage(question.text)) for question in questions} == {(1, 0)}
    assert len({question.kind for question in golden.spread(questions, 3)}) == 3


@pytest.mark.parametrize(("answer", "covered"), [("Rp22.000\\.", 1), ("22000", 1), ("122,000", 0), ("22,000.5", 0)])
def test_a_figure_counts_in_any_grouping_but_not_inside_another(answer, covered):
    assert Question("?", "", (("22,000",),)).coverage(answer) == covered


@pytest.mark.parametrize("text", ["", "{a", "- hello", "- question: x", "- {question: x, facts: [[]]}", "[" * 5_000])
def test_bad_questions_are_refused_by_name(tmp_path, text):
    (file := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(KalaError, match=r"mine\.yaml"):
        golden.read_questions(file)


def test_the_demo_plays_offline_whatever_the_settings(bot):
    (bot.home / ".env").write_text("KALA_TIMEZONE=Nowhere\n")
    bot.settings["KALA_DATABASE_URL"] = "not a url"
    done = bot.cli("demo")
    assert done.returncode == 0 and not done.stderr
    shown = ("scripted model", "Srikandi:", "Semar:", "**Antareja**", "Tiga pesaing", "Approve", "Contested", "21 days")
    assert all(part in done.stdout for part in shown)
    assert not bot.llm.requests and [path.name for path in bot.home.iterdir()] == [".env"]
