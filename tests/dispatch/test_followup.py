from dataclasses import replace

import pytest

from bot.core.route import ChatState

SAID = ChatState(last_persona="Srikandi", last_reply="1. Kopi susu, teman pagimu.\n2. Manisnya pas.", seconds_since=60)


@pytest.mark.parametrize(
    "text",
    [
        *(
            "lebih pendek",
            "yang kedua",
            "make it funnier",
            "kepanjangan",
            "tambahin emoji dong",
            "nomor 2 aja",
            "lagi dong",
        ),
        *("kenapa?", "in English please", "can you make it shorter?", "the second one", "bisa lebih santai ga?"),
        *("tambahin datanya", "ganti kopinya jadi teh", "try again", "translate it to English", "kasih 3 opsi lagi"),
        *("bagus, tapi jangan terlalu formal", "what do you mean?", "oke, lanjut", "shorter"),
    ],
)
def test_a_follow_up_stays(team, text):
    route = team.route(text, SAID)
    assert (route.step, route.personas) == ("follow-up", ("Srikandi",))


@pytest.mark.parametrize(
    "text",
    [
        *(
            "ibu kota Peru apa?",
            "apa itu inflasi?",
            "what time is it?",
            "halo, apa kabar?",
            "makasih ya",
            "jam berapa?",
        ),
        *("mana yang lebih besar, bumi atau mars?", "siapa presiden pertama Indonesia?", "cuaca hari ini gimana?"),
        *(
            "btw besok libur ga",
            "tell me a joke",
            "aku lapar",
            "is it raining in Paris?",
            "who are you?",
            "hari ini capek",
        ),
        *(
            "lebih baik beli rumah atau sewa apartemen?",
            "how are you?",
            "berapa harganya emas?",
            "kurang tidur nih semalam gara-gara bola",
        ),
    ],
)
def test_a_change_of_subject_does_not(who, text):
    assert who(text, SAID) == "Kala"


def test_a_trigger_beats_a_follow_up(who):
    assert who("coba lagi, cek server", SAID) == "Wisanggeni"


def test_only_within_ten_minutes_and_while_she_exists(who):
    assert who("lebih pendek", replace(SAID, seconds_since=600)) == "Srikandi"
    assert who("lebih pendek", replace(SAID, seconds_since=601)) == "Kala"
    assert who("lebih pendek", replace(SAID, last_persona="Togog")) == "Kala"


@pytest.mark.parametrize(
    ("question", "text", "expected"),
    [
        ("Untuk siapa promonya?", "anak kuliahan", "Srikandi"),
        ("Untuk siapa promonya?", "buat anak kuliahan", "Srikandi"),
        ("Formal atau santai? 😊", "santai", "Srikandi"),
        ("Jam berapa?", "jam 9 pagi", "Srikandi"),
        ("Mau kutambah tagar?", "boleh", "Srikandi"),
        ("Shall I add tags?", "yes please", "Srikandi"),
        ("Mau kutambah tagar?", "kucingku sakit perut", "Kala"),
        ("Untuk siapa promonya?", "ibu kota Peru apa", "Kala"),
        ("Selesai.", "anak kuliahan", "Kala"),
    ],
)
def test_an_answer_to_her_question(who, question, text, expected):
    assert who(text, replace(SAID, last_reply=question)) == expected
