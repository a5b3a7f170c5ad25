"""Faults from below the chat reach an Indonesian in Indonesian."""

from tests.fakes.fake_llm import Reply


def test_a_providers_fault_is_translated_with_its_detail(kala):
    kala.llm.script = lambda _: Reply("")
    told = kala.ask("halo, apa kabar kamu hari ini?", "⚠️").text
    assert "Model mengirim jawaban kosong" in told
    assert "openai/fake-model: jawabannya kosong" in told
