import threading

from tests.fakes.fake_llm import Reply
from tests.harness import OWNER, buttons, call, eventually, plays


def speaker(message):
    return message.text.splitlines()[0].split()[-1]


def menu(bot):
    latest = eventually(lambda: bot.tg.calls_to("setMyCommands"))[-1]
    return [command["command"] for command in latest.params["commands"]]


def test_help_start_and_team_need_no_model(kala):
    assert "Srikandi" in kala.ask("/start").text
    assert {"/team", "/agent", "/why", "/new", "/stop"} <= set(kala.ask("/help").text.split())
    assert "/antareja" in kala.ask("/team").text
    assert "/nosuch" in kala.ask("/nosuch thing").text
    assert not kala.llm.requests


def test_the_menu_follows_the_vault(kala):
    kala.write("Shared/Agents/Agent-Togog.md", "# Agent: Togog\n")
    eventually(lambda: "togog" in menu(kala))
    assert {"why", "srikandi"} <= set(menu(kala))
    (kala.vault / "Shared/Agents/Agent-Togog.md").rename(kala.vault / "Togog.md")
    assert "/togog" in kala.ask("/togog halo").text
    eventually(lambda: "togog" not in menu(kala))


def test_every_way_to_address_a_persona(kala):
    for text in ("/antareja halo", "@Antareja halo", "Antareja, halo"):
        hers = kala.ask(text)
        assert speaker(hers) == "Antareja"
    kala.ask("/narada halo")
    original = {"message_id": hers.message_id, "date": 1, "from": kala.tg.me, "text": hers.text}
    original["chat"] = {"id": OWNER, "type": "private"}
    assert speaker(kala.ask("bikin caption dari ini", reply_to_message=original)) == "Antareja"


def test_a_bare_command_calls_her_for_the_next_message(kala):
    assert speaker(kala.ask("/citrasena")) == "Citrasena"
    assert not kala.llm.requests
    assert speaker(kala.ask("siapa presiden pertama Indonesia?")) == "Citrasena"


def test_a_pin_holds_until_it_is_taken_off(kala):
    kala.tap(kala.ask("/agent"), "Bimasena")
    kala.expect("📌")
    assert speaker(kala.ask("bikin caption kopi")) == "Bimasena"
    kala.ask("/agent off")
    assert speaker(kala.ask("bikin caption kopi")) == "Srikandi"


def test_a_follow_up_stays_and_a_new_subject_does_not(kala):
    kala.ask("bikin caption kopi")
    assert speaker(kala.ask("lebih pendek")) == "Srikandi"
    assert speaker(kala.ask("siapa presiden pertama Indonesia?")) == "Kala"


def test_a_handoff_gives_her_the_message_and_her_own_note(kala):
    kala.llm.script = lambda r: "dari dia" if "you are Wisanggeni" in r.text else call("handoff", persona="wisanggeni")
    assert speaker(kala.ask("halo, apa kabar?", "dari dia")) == "Wisanggeni"
    first, second = kala.llm.requests
    assert "terminal" in set(second.tool_names) - set(first.tool_names)
    assert second.text.count("apa kabar") == 1


def test_handoffs_cannot_go_round_for_ever(kala):
    def script(request):
        other = "Antareja" if "you are Narada" in request.text else "Narada"
        return call("handoff", persona=other) if "handoff" in request.tool_names else "akhirnya"

    kala.llm.script = script
    kala.ask("halo", "akhirnya")
    assert len(kala.llm.requests) == 3


def test_words_beside_a_tool_call_reach_the_chat(kala):
    draft = Reply("Ini drafnya.", call("write_note", path="Content/Drafts/kopi.md", content="Kopi").tool_calls)
    kala.llm.script = plays(draft, "Tersimpan.")
    assert "Ini drafnya." in kala.ask("bikin caption kopi", "Tersimpan.").text


def test_why_explains_and_one_tap_mends_the_route(kala):
    text = "bikin caption buat lamaran *kerja*"
    kala.ask(text)
    why = kala.ask("/why", "Srikandi")
    assert "bikin caption" in why.text and "router" in why.text
    before = len(kala.tg.messages(OWNER))
    kala.tap(why, "Bimasena")
    assert speaker(kala.expect("ok", after=before)) == "Bimasena"
    assert "## Bimasena" in kala.read("Shared/Routing Examples.md")
    kala.ask("/new")
    assert speaker(kala.ask(text)) == "Bimasena"


def test_team_turns_a_persona_on_and_off(kala):
    listing = kala.ask("/team")
    assert len(buttons(listing)) == 9
    name = next(iter(buttons(listing))).split()[-1]
    before = len(kala.tg.messages(OWNER))
    kala.tap(listing, name)
    kala.expect(name, after=before)
    assert speaker(kala.ask(f"/{name.lower()} halo")) == name
    kala.ask(f"/team off {name}")
    assert "/team" in kala.ask(f"/{name.lower()} halo").text and len(kala.llm.requests) == 1
    assert "enabled: false" in kala.read(f"Shared/Agents/Agent-{name}.md")


def test_newagent_drafts_warns_of_overlap_and_saves_after_a_tap(kala):
    note = '# Agent: Limbuk\n\n> Scope: Resep\n\n## Trigger Phrases\n"resep sambal", "bikin caption"'
    kala.llm.script = lambda _: f"Here she is:\n\n```markdown\n{note}\n```\nSemoga membantu!"
    draft = kala.ask("/newagent a cook for home recipes", "Limbuk")
    file = kala.vault / "Shared/Agents/Agent-Limbuk.md"
    assert "Srikandi" in draft.text and not file.exists()
    kala.tap(draft, "💾")
    assert eventually(lambda: file.exists() and file.read_text()) == f"{note}\n"
    kala.expect("Agent-Limbuk.md", after=kala.tg.messages(OWNER).index(draft) + 1)
    assert speaker(kala.ask("resep sambal dong")) == "Limbuk"
    file.unlink()


def test_new_leaves_the_past_out_of_the_prompt(kala):
    kala.ask("namaku Wulan")
    kala.ask("halo")
    assert "Wulan" in kala.llm.requests[-1].text
    kala.ask("/new")
    kala.ask("halo")
    assert "Wulan" not in kala.llm.requests[-1].text


def test_stop_works_at_once_behind_a_queue_and_keeps_the_messages(kala):
    release = threading.Event()
    kala.llm.script = lambda _: release.wait(60) and "terlambat"
    for number, persona in enumerate(["kala", "srikandi", "kala"]):
        kala.say(f"/{persona} antre{number}")
    assert kala.llm.wait_for_request("antre0", 30)
    kala.ask("/stop", "⏹")
    kala.llm.script = lambda _: "lanjut"
    kala.ask("halo", "lanjut")
    release.set()
    assert len(kala.llm.requests) == 2
    assert all(f"antre{number}" in kala.llm.requests[-1].text for number in range(3))
    assert "terlambat" not in kala.tg.visible_text(OWNER)


def test_a_broken_note_keeps_its_last_good_version_and_the_owner_is_told_once(kala):
    path = "Shared/Agents/Agent-Petruk.md"
    kala.write(path, '# Agent: Petruk\n\nversi baik\n\n## Trigger Phrases\n"bikin pantun"\n')
    kala.ask("bikin pantun")
    kala.write(path, "# Agent: Petruk\n<<<<<<< HEAD\nsatu\n=======\ndua\n>>>>>>> main\n")
    kala.expect("Agent-Petruk.md:2")
    for _ in range(2):
        assert speaker(kala.ask("bikin pantun", "ok")) == "Petruk"
        assert "versi baik" in kala.llm.requests[-1].text
    assert kala.tg.visible_text(OWNER).count("Agent-Petruk.md:2") == 1
    (kala.vault / path).unlink()


def test_kalas_own_words_follow_the_users_language(kala):
    kala.ask("halo, apa kabar kamu hari ini?")
    assert "Percakapan baru" in kala.ask("/new").text
    kala.ask("hello, how are you doing today?")
    assert "New conversation" in kala.ask("/new").text


def test_reasons_errors_and_figures_follow_an_indonesian(kala):
    kala.llm.script = lambda _: Reply("ini dia", usage={"prompt_tokens": 1_200, "completion_tokens": 34})
    kala.ask("tolong bikin caption untuk kopi susu ya", "ini dia")
    assert 'Srikandi punya pemicu "bikin caption"' in kala.ask("/why").text
    assert "1.234 (1.200 masuk, 34 keluar)" in kala.ask("/trace").text
    assert "Tidak ada persona Togog" in kala.ask("/agent Togog").text
