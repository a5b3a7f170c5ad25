"""Providers' faults and the vault's problems reach a chat in its language."""

from tests.fakes.fake_llm import Reply


def test_a_providers_fault_is_translated_with_its_detail(kala):
    kala.llm.script = lambda _: Reply("")
    told = kala.ask("halo, apa kabar kamu hari ini?", "⚠️").text
    assert "Model mengirim jawaban kosong" in told
    assert "openai/fake-model: jawabannya kosong" in told


def test_a_broken_note_is_reported_in_the_owners_language(kala):
    kala.ask("halo, apa kabar kamu hari ini?")
    path = "Shared/Agents/Agent-Srikandi.md"
    kala.write(path, f"<<<<<<< ours\n{kala.read(path)}")
    told = kala.expect(path).text
    assert "Ada penanda konflik" in told
    assert "versi baik terakhirnya" in told
