"""A reply's claims, checked against what its tools did. The sentences are model-written and model-labelled."""

import pytest

from bot.agent.claims.verify import unbacked
from bot.core.messages import Fact
from tests.fakes.fake_llm import Reply
from tests.harness import OWNER, call

CLAIMS = {
    "scheduled": [
        "I've set a reminder for tomorrow at 9am to pay the bill.",
        "Sure! I have scheduled it for Friday.",
        "Reminder set for 9:00 ⏰",
        "✅ **Reminder created:** pay the bill",
        "Your reminder has been added.",
        "Your reminder to call Mum is set for 5pm.",
        "Okay, I’ll remind you at 9.",
        "No problem, you'll get a reminder tomorrow. Anything else?",
        "I went ahead and put it on your calendar, would you like another?",
        "Pengingat telah dibuat untuk besok pukul 09.00.",
        "Baik, saya sudah mengatur pengingatnya.",
        "Siap, besok jam 9 aku ingetin ya!",
        "Oke, nanti kuingatkan.",
        "udah gue jadwalin bro",
        "Sip, remindernya udh aku pasang",
        "Saya akan mengingatkan Anda besok pagi.",
        "Pengingat disetel untuk jam 7.",
    ],
    "remembered": [
        "I'll remember that you like tea.",
        "Got it, I've added that to my memory.",
        "Oke, akan kuingat.",
        "Sudah saya simpan di memori.",
        "udah aku inget kok",
    ],
    "saved": [
        "Saved!",
        "I saved it to Inbox/Ide harga.md.",
        "I've noted that down.",
        "I've added milk to your shopping list.",
        "The note has been created.",
        "I couldn't find the old one, but I've created a new note.",
        "Sudah kusimpan.",
        "Catatannya sudah tersimpan di vault.",
        "Oke, udah dicatet ya kak",
        "Sip, aku catat ya.",
        "Idenya sudah saya tambahkan ke catatan.",
        "Here is the caption:\n\nKopi dulu!\n\nI've saved it to Drafts/kopi.md.",
    ],
    "sent": [
        "I've sent the email to Budi.",
        "The file has been sent.",
        "I just emailed it to you.",
        "Emailnya sudah terkirim.",
        "udah gw kirimin filenya",
        "Berkas telah berhasil dikirim.",
    ],
    "changed": [
        "I've cancelled the reminder.",
        "I moved the note to Archive.",
        "Pengingatnya sudah dibatalkan.",
        "Catatan itu udah kuhapus.",
    ],
}
NO_CLAIMS = [
    "Shall I set a reminder?",
    "I can save it to your notes if you like.",
    "If you give me a time, I'll remind you.",
    "Tell me when, and I'll remind you.",
    "Have I sent it already?",
    "Mau aku ingetin besok?",
    "Bisa kusimpan kalau kamu mau.",
    "Kalau mau, nanti aku ingatkan.",
    "Apakah filenya sudah terkirim?",
    "I haven't saved anything.",
    "No reminder has been set.",
    "Sorry, I couldn't send the file.",
    "Nothing was saved.",
    "Pengingatnya belum dibuat.",
    "Maaf, gak bisa aku simpan.",
    "Filenya gagal dikirim.",
    'You could write: "I\'ve sent the invoice."',
    "> I've saved you a seat\n\nThat's the line.",
    "```\nprint('x')\nSaved to out.txt\n```",
    "Here's a draft:\n\nHi Budi,\n\nI've sent the invoice and I have scheduled the call.",
    "Subject: Invoice\n\nThe invoice has been sent.",
    "Ini captionnya:\n\nPesananmu sudah dikirim! Sudah kami catat semuanya.",
    "I've created a plan for your week.",
    "I've updated the caption to be shorter.",
    "I've added some notes below.",
    "Sudah kubuatkan tiga pilihan judul.",
    "Noted.",
    "Done.",
    "The Voyager probes were sent in 1977.",
    "Passwords are stored as hashes.",
    "The message was sent by Budi on Monday.",
    "You've saved 20% this month.",
    "Once the file is saved, restart the server.",
    "Pastikan datanya sudah disimpan.",
    "Data yang sudah tersimpan aman.",
    "Simpan di kulkas selama dua hari.",
    "Aku ingat kamu suka teh.",
    "As I noted earlier, it depends.",
]


def effects(reply, message="hm", facts=()):
    return {claim.effect for claim in unbacked(reply, message, facts)}


@pytest.mark.parametrize(("effect", "reply"), [(effect, reply) for effect in CLAIMS for reply in CLAIMS[effect]])
def test_a_claim_is_found(effect, reply):
    assert effect in effects(reply)


@pytest.mark.parametrize("reply", NO_CLAIMS)
def test_offers_questions_denials_drafts_and_plain_talk_claim_nothing(reply):
    assert not effects(reply)


@pytest.mark.parametrize(
    ("message", "reply", "expected"),
    [
        ("remind me at 9 to pay", "Done!", {"scheduled"}),
        ("tolong catat: beli susu", "Beres 👍", {"saved"}),
        ("translate: tolong kirim, sudah kukirim", "Please send it. I've sent it.", set()),
        ("where does Obsidian keep its settings?", "The file is stored in a hidden folder.", set()),
        ("ingetin besok jam 7", "Udah aku set buat besok ya", {"scheduled"}),
        ("remind me at 5", "I'll remind you at 5, let me know if you need more.", {"scheduled"}),
        ("ingetin minum obat", "Boleh, sebutkan jamnya, nanti aku ingatkan.", set()),
        ("aku udah kirim emailnya", "Mantap, emailnya sudah terkirim.", set()),
        ("fix my code", "I added a check for the missing file.", set()),
        ("bikinin caption promo", "Paketmu sudah dikirim!", set()),
        ("write a caption and save it", "Kopi dulu!\n\nI've saved it.", {"saved"}),
    ],
)
def test_the_request_decides_what_a_reply_means(message, reply, expected):
    assert effects(reply, message) == expected


@pytest.mark.parametrize(
    ("reply", "fact", "holds"),
    [
        ("I've set a reminder.", Fact("scheduled", "pay"), True),
        ("I've set a reminder.", Fact("wrote", "Reminders.md"), False),
        ("I've set a reminder.", Fact("acted", "todoist__add"), True),
        ("Sudah kucatat.", Fact("remembered", "Suka teh"), True),
        ("Saved as Inbox/Ide harga.md.", Fact("wrote", "Inbox/Ide harga.md"), True),
        ("Saved as Inbox/Ide harga.md.", Fact("wrote", "Menu.md"), False),
        ("I've sent it.", Fact("read", "Menu.md"), False),
    ],
)
def test_only_a_fact_of_the_right_kind_backs_a_claim(reply, fact, holds):
    assert (not effects(reply, facts=[fact])) == holds


ASK = "remind me in an hour to pay the bill"
LIE = "I've set a reminder."
SET = call("schedule", action="add", text="pay the bill", at="PT1H")
WARNING = "Nothing was scheduled"


def turn(kala, message, *replies, until):
    """The reply, after exactly one model call for each of `replies`."""
    before, script = len(kala.llm.requests), iter(replies)
    kala.llm.script = lambda _: next(script)
    reply = kala.ask(message, until)
    assert len(kala.llm.requests) - before == len(replies)
    return reply.text


def test_a_false_claim_is_corrected_and_leaves_no_trace(kala):
    assert "⚠️" not in turn(kala, ASK, LIE, SET, "I'll remind you then.", until="remind you then")
    turn(kala, "/reminders", until="pay the bill")
    turn(kala, "hello", "Hi there", until="Hi there")
    assert LIE not in kala.tg.visible_text(OWNER) and LIE not in kala.llm.requests[-1].text
    assert "no tool" not in kala.llm.requests[-1].text


@pytest.mark.parametrize("again", [LIE, "Sure thing.", Reply("no", status=401)])
def test_a_model_that_still_does_not_act_gets_a_line_from_code(kala, again):
    turn(kala, "remind me in an hour to water the fern", LIE, again, until=WARNING)
    turn(kala, "hello", "Hi there", until="Hi there")
    assert WARNING in kala.llm.requests[-1].text


def test_an_honest_second_reply_needs_no_line(kala):
    assert "⚠️" not in turn(kala, ASK, LIE, "Sorry, I can't do that.", until="Sorry")


def test_a_true_word_about_an_earlier_turn_is_free_but_does_not_cover_a_new_request(kala):
    turn(kala, "save my idea", call("write_note", path="Ide.md", content="x"), "Saved it.", until="Saved it")
    assert "⚠️" not in turn(kala, "did you save it?", "Yes, I've saved it.", until="Yes")
    turn(kala, "did you send it?", "I've sent it.", "I've sent it.", until="Nothing was sent")
    turn(kala, "save this one too: teh", "I've saved it.", "I've saved it.", until="Nothing was saved")
