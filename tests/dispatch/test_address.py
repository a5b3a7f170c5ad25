import pytest

from bot.core.route import ChatState


@pytest.mark.parametrize(
    ("text", "expected", "goal"),
    [
        ("/srikandi cek server", "Srikandi", "cek server"),
        ("/srikandi@some_bot cek server", "Srikandi", "cek server"),
        ("/dewi_kunti halo", "Dewi Kunti", "halo"),
        ("/dewi_kunti@some_bot halo", "Dewi Kunti", "halo"),
        ("@SRIKANDI, apa kabar?", "Srikandi", "apa kabar?"),
        ("@Sri halo", "Srikandi", "halo"),
        ("@Dewi Kunti halo", "Dewi Kunti", "halo"),
        ("@DewiKunti halo", "Dewi Kunti", "halo"),
        ("menurutmu gimana @Narada", "Narada", "menurutmu gimana"),
        ("@Antareja @Srikandi kopi susu", "Antareja + Srikandi", "kopi susu"),
        ("@Antareja dan @Srikandi kopi susu", "Antareja + Srikandi", "kopi susu"),
        ("@Antareja lalu @Srikandi kopi susu", "Antareja then Srikandi", "kopi susu"),
        ("/srikandi\nbaris satu\n  baris dua", "Srikandi", "baris satu\n  baris dua"),
        ("/srikandi", "Srikandi", "/srikandi"),
        ("Srikandi, rekap toko", "Srikandi", "Srikandi, rekap toko"),
        ("Dewi Kunti: halo", "Dewi Kunti", "Dewi Kunti: halo"),
        ("halo Narada", "Narada", "halo Narada"),
        ("coba tanya ke Antareja", "Antareja", "coba tanya ke Antareja"),
        ("gimana menurutmu, Narada?", "Narada", "gimana menurutmu, Narada?"),
    ],
)
def test_an_address_wins(team, who, text, expected, goal):
    route = team.route(text)
    assert (route.step, who(text)) == ("address", expected)
    assert {a.goal for stage in route.stages for a in stage} == {goal}


@pytest.mark.parametrize(
    "text",
    [
        "siapa itu Srikandi?",
        "siapa itu @Srikandi?",
        "Srikandi itu istri Arjuna ya",
        "Srikandi, istri Arjuna itu, jago memanah ya?",
        "Narada, Semar, dan Togog lucu ya",
        "tell me about Antareja",
        "kucingku namanya Narada",
        "alamatnya halo@srikandi.id",
        "`@Srikandi` artinya apa",
        "/nobody halo",
        "lihat folder /srikandi",
    ],
)
def test_a_name_as_a_topic_is_no_address(team, text):
    assert team.route(text).step == "kala"


@pytest.mark.parametrize("text", ["Kala, bikin caption", "@kala bikin caption", "/kala rekap toko"])
def test_kala_can_be_addressed_even_under_a_pin(team, text):
    route = team.route(text, ChatState(pinned="Narada"))
    assert (route.step, route.mode) == ("address", "kala")


def test_a_name_beats_a_reply_which_beats_a_pin_which_beats_a_rule(who):
    state = ChatState(pinned="Narada", replied_to="Antareja")
    assert who("@Srikandi rekap toko", state) == "Srikandi"
    assert who("rekap toko", state) == "Antareja"
    assert who("rekap toko", ChatState(pinned="Narada")) == "Narada"


def test_a_reply_to_kala_or_to_someone_gone_is_routed_afresh(who):
    assert who("bikin caption", ChatState(replied_to="Kala")) == "Srikandi"
    assert who("bikin caption", ChatState(pinned="Togog", replied_to="Togog")) == "Srikandi"
