import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.model import ToolSpec
from bot.models.faults import Failure
from bot.models.thinking import VisibleText
from tests.harness import OWNER, plays
from tests.models.helpers import Screen

SAME = None
TOOLS = [ToolSpec("remember", "", {"properties": {"fact": {"type": "string"}, "about_user": {"type": "boolean"}}})]
ARGUMENTS = '{"fact": "12", "about_user": true}'
CALL = f'{{"name": "remember", "arguments": {ARGUMENTS}}}'
INVOKE = (
    '<invoke name="remember">\n<parameter name="fact">12</parameter>\n'
    '<parameter name="about_user">true</parameter>\n</invoke>'
)
QWEN = (
    "<function=remember>\n<parameter=fact>\n12\n</parameter>\n<parameter=about_user>\ntrue\n</parameter>\n</function>"
)


def shown(pieces, cut_off=False):
    screen = Screen()
    text = VisibleText(screen, TOOLS)
    for piece in pieces:
        text.feed(piece)
    assert text.finish(cut_off).lstrip() == screen.text
    screen.calls = text.calls()
    return screen


def splits(written):
    return [list(written), *([written[:cut], written[cut:]] for cut in range(len(written)))]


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
        ("<thought>hmm</thought>Halo!", "Halo!"),
        ("[THINK]hmm[/THINK]Halo [OK]", "Halo [OK]"),
        ("<seed:think>hmm</seed:think><Reasoning>hmm</Reasoning>Halo", "Halo"),
        ("<think>hmm</think>\n<final>Halo </final>", "Halo "),
        ("<think>hmm\n<final>Halo</final>", "Halo"),
        (f"<think>maybe <tool_call>{CALL}</tool_call></think>No need", "No need"),
        ("The <final> tag holds it.", SAME),
        (f"Like so:\n```\n<tool_call>{CALL}</tool_call>\n```", SAME),
        (f"Like so: `<tool_call>{CALL}</tool_call>`", SAME),
        (f"Like so:\n\n    <tool_call>{CALL}</tool_call>", SAME),
        (f"The page says:\n> <tool_call>{CALL}</tool_call>", SAME),
        (f"The page says “<tool_call>{CALL}</tool_call>”", SAME),
        ("Put it between <tool_call> and </tool_call>, please.", SAME),
        ("Usage: map <function> <list>", SAME),
        ('{"name": "Budi", "arguments": 2}', SAME),
        ("List<int> and a < b and <thin", SAME),
    ],
)
def test_reasoning_is_hidden_however_the_text_is_split(written, expected):
    for pieces in splits(written):
        screen = shown(pieces)
        assert screen.text == (expected or written)
        assert not screen.retractions and not screen.calls


@pytest.mark.parametrize(
    "markup",
    [
        f"<tool_call>{CALL}</tool_call>",
        f"<tool_call>\n{CALL}",
        f"<tool_call>[{CALL}]</tool_call><tool_response>made up</tool_response>",
        f"<tool_call>\n```json\n{CALL}\n```\n</tool_call>",
        f"<function_call>{json.dumps({'name': 'remember', 'arguments': ARGUMENTS})}</function_call>",
        INVOKE,
        f"<function_calls>\n{INVOKE}\n</function_calls>",
        f"<minimax:tool_call>{INVOKE}</minimax:tool_call>",
        re.sub("</?", r"\g<0>｜DSML｜", f"<function_calls>{INVOKE}</function_calls>"),
        re.sub("</?", r"\g<0>||DSML||", f"<tool_calls>{INVOKE}</tool_calls>").replace('"fact"', '"fact" string="true"'),
        f"<tool_call>\n{QWEN}\n</tool_call>",
        f"{QWEN}</tool_call>",
        f"<function=remember>{ARGUMENTS}</function>",
        "<tool_call>remember\n<arg_key>fact</arg_key><arg_value>12</arg_value>"
        "<arg_key>about_user</arg_key>\n<arg_value>true</arg_value>\n</tool_call>",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>remember\n"
        f"```json\n{ARGUMENTS}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.remember:0"
        f"<|tool_call_argument_begin|>{ARGUMENTS}<|tool_call_end|><|tool_calls_section_end|>",
        f"[TOOL_CALLS][{CALL}]",
        f"[TOOL_CALLS]remember[ARGS]{ARGUMENTS}",
        f"<|python_tag|>{CALL.replace('arguments', 'parameters')}",
    ],
)
def test_a_call_in_the_text_is_read_and_never_shown(markup):
    for pieces in splits(f"Sebentar. {markup}"):
        screen = shown(pieces)
        assert (screen.text, screen.retractions, screen.calls) == ("Sebentar. ", 0, [("remember", ARGUMENTS)])


def test_a_reply_that_is_only_the_json_of_a_call_is_that_call():
    screen = shown(list(CALL))
    assert (screen.text, screen.retractions, screen.calls) == ("", 0, [("remember", ARGUMENTS)])


def test_several_calls_keep_their_order():
    written = f'<tool_call>{{"name": "first"}}</tool_call>\n<function_calls>{INVOKE}{INVOKE}</function_calls>'
    assert shown([written]).calls == [("first", "{}"), *[("remember", ARGUMENTS)] * 2]


@pytest.mark.parametrize("markup", [f"<tool_call>{CALL[:-9]}", INVOKE[:-30], "<tool_call>remember(fact=1)</tool_call>"])
def test_a_broken_call_is_passed_on_as_broken_and_never_in_part(markup):
    assert shown([markup]).calls == [("remember", markup)]


def test_a_call_that_names_no_tool_fails_the_attempt():
    with pytest.raises(Failure) as raised:
        shown(["<tool_call>{oops}</tool_call>"])
    assert raised.value.passing


def test_a_call_in_the_text_runs_and_a_broken_one_is_asked_for_again(kala):
    markup = '<tool_call>{"name": "remember", "arguments": {"fact": "Suka teh"}}</tool_call>'
    kala.llm.script = plays(markup.replace("}}", ""), markup, "<thought>hmm</thought>Halo!")
    assert "hmm" not in kala.ask("aku suka teh", "Halo!").text
    assert "Send the call again" in kala.llm.requests[1].text
    assert "Suka teh" in kala.read("MEMORY.md") and "tool_call" not in kala.tg.visible_text(OWNER)


def test_reasoning_with_only_a_closing_tag_is_taken_back():
    screen = shown(["musing", "\n</th", "ink>\nHalo"])
    assert (screen.text, screen.retractions) == ("Halo", 1)


def test_reasoning_that_was_cut_off_stays_hidden():
    assert shown(["Well, <think>secret"], cut_off=True).text == "Well, "


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["<think>", "</think>", "<final>", INVOKE, "```", "~~~", *'`\n a<>["']), max_size=15))
def test_splitting_never_changes_the_answer(tokens):
    written = "".join(tokens)
    assert shown(list(written)).text == shown([written]).text
