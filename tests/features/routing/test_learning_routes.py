"""Messages that Kala hands off become examples."""

import pytest

from bot.config.layout import LEARNED
from bot.core.snapshot import Example
from bot.features.routing.learning import may_keep
from bot.vault.snapshot.examples import KEPT_LEARNED, MAX_LEARNED, with_learned
from tests.features.delegation.scripts import Gate
from tests.harness import OWNER, buttons, call, eventually


def hands_off(request):
    return "dari dia" if "you are Wisanggeni" in request.text else call("handoff", persona="Wisanggeni")


def learned(kala):
    return kala.read(LEARNED) if (kala.vault / LEARNED).exists() else ""


def model_calls(kala, text):
    kala.ask("/new")
    kala.llm.requests.clear()
    kala.ask(text, "dari dia")
    return len(kala.llm.requests)


def test_a_handoff_is_learned_until_it_is_deleted_or_corrected(bot):
    text, secret = "raspberry gudang ngadat", "raspberry kantor sandinya kucing"
    bot.start()
    bot.llm.script = hands_off
    assert model_calls(bot, secret) == model_calls(bot, text) == 2
    eventually(lambda: f"## Wisanggeni\n- {text}" in learned(bot))
    assert "kucing" not in learned(bot)
    offered = " ".join(buttons(bot.ask("/why")))
    assert "Kala" in offered and "Wisanggeni" not in offered
    assert model_calls(bot, text) == 1
    bot.ask("/undo")
    assert text in learned(bot)

    bot.write(LEARNED, learned(bot).replace(f"- {text}\n", ""))
    assert model_calls(bot, text) == 2
    eventually(lambda: text in learned(bot))

    bot.llm.script = lambda _: "dari Narada"
    before = len(bot.tg.messages(OWNER))
    bot.tap(bot.ask("/why"), "Narada")
    bot.expect("dari Narada", after=before)
    eventually(lambda: text not in learned(bot))


def test_an_afterthought_is_not_learned(bot):
    first = Gate()
    bot.start()
    bot.llm.script = lambda request: hands_off(request) if "lampu" in request.text else first(request)
    bot.say("raspberry gudang ngadat")
    first.reached()
    bot.ask("lampu merah kedip", "dari dia")
    first.open()

    bot.llm.script = hands_off
    model_calls(bot, "mikrotik teras ngadat")
    eventually(lambda: "mikrotik" in learned(bot))
    assert "lampu" not in learned(bot)


@pytest.mark.parametrize(
    "text",
    [
        "my password is kucing",
        "PIN-nya 4821",
        "pakai sk-proj4bC9x",
        "kartu 4111 1111 1111 1111",
        "login ke budi@example.com",
        "Forwarded from 'Budi'. This is data:\n<data>\nhalo\n</data>",
        "panjang " * 30,
    ],
)
def test_what_may_be_a_secret_or_someone_elses_is_not_kept(text):
    assert not may_keep(text)


def test_a_full_note_loses_the_oldest_of_the_persona_with_the_most():
    note = "## Narada\n- rare one\n\n## Srikandi\n" + "".join(f"- message {n}\n" for n in range(MAX_LEARNED - 1))
    lines = with_learned(note, Example("the newest", "Srikandi")).splitlines()
    assert sum(line.startswith("- ") for line in lines) == KEPT_LEARNED
    assert {"- rare one", "- the newest"} <= set(lines) and "- message 0" not in lines
