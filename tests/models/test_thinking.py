import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.models.thinking import VisibleText
from tests.models.helpers import Screen

SAME = None


def shown(pieces, cut_off=False):
    screen = Screen()
    text = VisibleText(screen)
    for piece in pieces:
        text.feed(piece)
    assert text.finish(cut_off).lstrip() == screen.text
    return screen


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("<think>secret</think>\n\nHalo", "Halo"),
        ("\n <think>secret ``` `</think>Halo <think>secret</think>lagi", "Halo lagi"),
        ("<thinking>secret</thinking>Halo", "Halo"),
        ("Halo\n<think>secret without an end", "Halo\n"),
        ("```\nx\n```\n<think>secret</think>ok", "```\nx\n```\nok"),
        ("An odd ` tick\n<think>secret</think>ok", "An odd ` tick\nok"),
        ("Like so:\n```xml\n<think>kept</think>\n```\nDone", SAME),
        ("~~~\n<think>kept</think>\n~~~", SAME),
        ("Write `<think>` and `</think>`.", SAME),
        ("The <think> tag opens it.", SAME),
        ("It ends with </think> always.", SAME),
        ("List<int> and a < b and <thin", SAME),
    ],
)
def test_reasoning_is_hidden_however_the_text_is_split(written, expected):
    for pieces in [list(written), *([written[:cut], written[cut:]] for cut in range(len(written)))]:
        screen = shown(pieces)
        assert screen.text == (expected or written)
        assert not screen.retractions


def test_reasoning_with_only_a_closing_tag_is_taken_back():
    screen = shown(["musing", "\n</th", "ink>\nHalo"])
    assert (screen.text, screen.retractions) == ("Halo", 1)


def test_reasoning_that_was_cut_off_stays_hidden():
    assert shown(["Well, <think>secret"], cut_off=True).text == "Well, "


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["<think>", "</think>", "`", "```", "~~~", "\n", " ", "a", "<"]), max_size=15))
def test_splitting_never_changes_the_answer(tokens):
    written = "".join(tokens)
    assert shown(list(written)).text == shown([written]).text
