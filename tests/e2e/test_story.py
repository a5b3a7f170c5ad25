"""The main job, end to end, through the real process."""

import threading

from tests.fakes.fake_llm import Reply
from tests.harness import OWNER, STRANGER

SEMAR = '# Agent: Semar\n\nKamu penasihat yang bijak.\n\n## Trigger Phrases\n"minta wejangan"\n'


def test_the_story(bot):
    bot.start()
    for note in bot.vault.rglob("*.md"):
        note.write_text(f"{note.read_text()}\n## Catatan\nmark-of-{note.stem}\n")

    # One persona answers, in one call, from her own note.
    bot.llm.script = lambda _: "Kopi susu, teman pagimu."
    reply = bot.ask("bikin caption untuk kopi susu", "teman pagimu")
    assert "Srikandi" in reply.text
    (request,) = bot.llm.requests
    marks = [word for word in request.text.split() if word.startswith("mark-of-")]
    assert marks == ["mark-of-SOUL", "mark-of-USER", "mark-of-MEMORY", "mark-of-Agent-Srikandi"]

    # A dropped file and a new rule each apply to the very next message.
    bot.write("Shared/Agents/Agent-Semar.md", SEMAR)
    assert "Semar" in bot.ask("aku minta wejangan").text
    assert "penasihat yang bijak" in bot.llm.requests[-1].text
    soul = bot.read("SOUL.md")
    bot.write("SOUL.md", soul.replace("## Dispatch Rules\n", '## Dispatch Rules\n- "kopi tubruk" -> Semar\n'))
    assert "Semar" in bot.ask("bikin caption untuk kopi tubruk").text

    # Two personas work at the same time: neither is answered until both have asked.
    both = threading.Barrier(2, timeout=30)

    def fan_out(request):
        if "mark-of-SOUL" in request.text:
            return "gabungan: " + " ".join(word for word in ("temuanA", "temuanS") if word in request.text)
        both.wait()
        return "temuanA" if "mark-of-Agent-Antareja" in request.text else "temuanS"

    bot.llm.script = fan_out
    bot.llm.requests.clear()
    bot.ask("riset harga sewa ruko dan bikin caption promo lebaran", "gabungan: temuanA temuanS")
    assert len(bot.llm.requests) == 3

    # A kill during the model call loses nothing and repeats nothing.
    bot.llm.script = lambda _: Reply("terlambat", latency=60)
    bot.say("halo, apa kabar?")
    assert bot.llm.wait_for_request("apa kabar", 30)
    bot.kill()
    bot.llm.script = lambda request: "kabar baik" if "apa kabar" in request.last_user_text else "penutup"
    bot.start()
    bot.expect("kabar baik")

    # A stranger causes no model call.
    bot.say("bikin caption rahasia", user=STRANGER)
    bot.ask("terima kasih", "penutup")
    assert not any("rahasia" in request.text for request in bot.llm.requests)
    assert not bot.tg.messages(STRANGER)
    assert [bot.tg.visible_text(OWNER).count(text) for text in ("gabungan", "kabar baik")] == [1, 1]


def test_a_broken_note_keeps_its_last_good_version_through_a_restart(bot):
    bot.start().write("Shared/Agents/Agent-Semar.md", SEMAR)
    bot.ask("minta wejangan")
    bot.kill()
    for note in ("SOUL.md", "Shared/Agents/Agent-Semar.md"):
        bot.write(note, "<<<<<<< HEAD\nsatu\n=======\ndua\n>>>>>>> main\n")
    bot.start().ask("minta wejangan lagi", "Semar\nok")
    assert "You are Kala" in bot.llm.requests[-1].text and "penasihat yang bijak" in bot.llm.requests[-1].text
