"""Order, failures and long conversations."""

import re
import threading

import pytest

from tests.fakes.fake_llm import Reply, ToolCall
from tests.harness import API_KEY, GUEST, OWNER, PATIENCE, call, eventually, plays, results


def test_one_chat_keeps_its_order_while_another_goes_on(kala):
    other_answered = threading.Event()

    def script(request):
        numbers = re.findall(r"urut(\d+)", request.last_user_text)
        if numbers[0] == "0":
            other_answered.wait(PATIENCE)
        return " ".join(f"jawab{number}." for number in numbers)

    kala.llm.script = script
    for number in range(8):
        kala.say(f"{'/kala' if number // 2 % 2 else '/srikandi'} urut{number}")  # only the pairs may join
    kala.ask("urut99", "jawab99.", user=GUEST)
    assert "jawab" not in kala.tg.visible_text(OWNER)
    other_answered.set()
    kala.expect("jawab7.")
    assert re.findall(r"jawab(\d)", kala.tg.visible_text(OWNER)) == list("01234567")


def test_a_paste_that_telegram_split_is_one_turn(kala):
    kala.say("awal " + "kata " * 817)
    kala.say("tengah " + "kata " * 817)
    kala.ask("akhir", "ok")
    (request,) = kala.llm.requests
    assert re.findall("awal|tengah|akhir", request.last_user_text) == ["awal", "tengah", "akhir"]


@pytest.mark.parametrize(
    ("failure", "advice"),
    [
        (Reply(f"Incorrect API key {API_KEY}", status=401), "KALA_MODEL_API_KEY"),
        (Reply("slow down", status=429, retry_after=0), "rate limit"),
        (Reply("one two three four", break_after=2), "broke off"),
        (Reply(""), "empty"),
    ],
)
def test_a_failed_turn_says_what_to_do_and_can_be_retried(kala, failure, advice):
    kala.llm.script = lambda _: failure
    failed = kala.ask("what is the capital of Peru?", advice)
    assert API_KEY not in failed.text
    kala.llm.script = lambda _: "Lima"
    before = len(kala.tg.messages(OWNER))
    kala.tap(failed, "Retry")
    kala.tap(failed, "Retry")
    kala.expect("Lima", after=before)
    kala.ask("/help", "/team")
    assert kala.llm.requests[-1].text.count("capital of Peru") == 1
    assert sum("Lima" in message.text for message in kala.tg.messages(OWNER)[before:]) == 1


def test_the_message_of_a_failed_turn_stays_in_the_history(kala):
    kala.llm.script = lambda _: Reply("no", status=401)
    kala.ask("my cat is called Oyen", "⚠️")
    kala.llm.script = lambda _: "ok"
    kala.ask("what is her name?", "ok")
    assert "Oyen" in kala.llm.requests[-1].text


def test_bad_tool_calls_go_back_to_the_model(kala):
    broken = Reply(tool_calls=[ToolCall("read_note", '{"path": "SOUL')])
    told = kala.use(broken, call("read_note"), call("terminal", command="id"))
    assert "not valid JSON" in told[0]
    assert "path: Field required" in told[1]
    assert "no tool called 'terminal'" in told[2]


def test_a_reply_that_is_cut_off_is_continued(kala):
    kala.llm.script = lambda r: " dan akhir." if "cut off" in r.last_user_text else Reply("Awal", finish="length")
    kala.ask("ceritakan", "Awal dan akhir.")


def test_a_model_that_repeats_a_call_is_stopped(kala):
    kala.llm.script = lambda _: call("read_note", path="SOUL.md")
    kala.ask("please go and do the thing", "circles")
    assert len(kala.llm.requests) == 3


def test_text_that_databases_refuse_is_answered(kala):
    kala.llm.script = lambda _: "nol\0 dan \ud83d separuh"
    kala.ask("nol \0 dan \ud83d separuh", "separuh")


def test_a_secret_that_is_pasted_or_read_reaches_neither_model_nor_chat(kala):
    kala.write("kunci.md", f"kunci: {API_KEY}")
    kala.use(call("read_note", path="kunci.md"), text=f"is {kala.tg.token} my token?")
    assert not any(secret in kala.llm.requests[-1].prompt for secret in (API_KEY, kala.tg.token))


def is_summary(request):
    return "Summarise this conversation" in request.text


def test_a_long_chat_is_summarised_and_its_prompt_stays_bounded(kala):
    def script(request):
        if is_summary(request):
            return "RINGKASAN"
        return "jawab " + "panjang " * 100 if results(request) else call("read_note", path="MEMORY.md")

    kala.llm.script = script
    for number in range(70):
        kala.ask(f"pesan{number}q", "jawab")
    turns = [request for request in kala.llm.requests if not is_summary(request)]
    assert "RINGKASAN" in turns[-1].text and "pesan0q" not in turns[-1].text and "pesan68q" in turns[-1].text
    assert max(len(request.prompt) for request in turns) < 40_000
    for request in turns:
        made = [each["id"] for message in request.messages for each in message.get("tool_calls") or ()]
        assert made == [message["tool_call_id"] for message in request.messages if message["role"] == "tool"]


def test_a_context_window_error_heals_itself(kala):
    kala.llm.script = plays("isi " * 300)
    for number in range(6):
        kala.ask(f"pesan{number}q")
    limit = len(kala.llm.requests[-1].prompt) - 2_000
    too_long = Reply("This model's maximum context length is 2000 tokens.", status=400)
    kala.llm.script = lambda r: too_long if len(r.prompt) > limit else "RINGKASAN" if is_summary(r) else "muat"
    kala.ask("lagi", "muat")
    eventually(lambda: kala.ask("dan lagi", "muat") and "RINGKASAN" in kala.llm.requests[-1].text)
    kala.llm.requests.clear()
    kala.ask("terakhir", "muat")
    assert all(len(request.prompt) <= limit for request in kala.llm.requests)


def has_picture(request):
    return any(isinstance(message["content"], list) for message in request.messages)


def send_photo(bot, expected):
    before, photo = len(bot.tg.messages(OWNER)), bot.tg.add_file("photo.jpg", b"\xff\xd8\xff a picture")
    bot.tg.push_message({"photo": [photo | {"width": 1, "height": 1}]}, OWNER)
    bot.expect(expected, after=before)


def test_a_photo_stays_in_view_for_three_more_messages(kala):
    send_photo(kala, "ok")
    for number in range(4):
        kala.ask(f"question {number}")
    assert list(map(has_picture, kala.llm.requests)) == [True, True, True, True, False]


def test_a_photo_that_the_model_cannot_see_does_not_spoil_the_next_message(kala):
    kala.llm.script = lambda r: Reply("This model does not support image input", status=400) if has_picture(r) else "ok"
    send_photo(kala, "⚠️")
    kala.ask("never mind", "Kala\nok")
