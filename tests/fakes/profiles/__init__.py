"""Fake models that refuse what a real provider refuses, in that provider's form of error.

    with StrictLLM("deepseek") as llm:      # scripted like FakeLLM; `llm.settings` points Kala at it
        ...                                 # then read llm.refusals

Whatever the wire format, a script reads `request.messages` and `request.tool_names` in OpenAI's chat format. The rules
come from the providers' typed clients, litellm's model map and public error reports. None was recorded live.
"""

from dataclasses import dataclass

from tests.fakes.fake_llm import FakeLLM, Handler
from tests.fakes.profiles.claude import Claude
from tests.fakes.profiles.compatible import Compatible, DeepSeek, Gemini, Groq, Mistral, Ollama, OpenRouter
from tests.fakes.profiles.gpt import Gpt


@dataclass(frozen=True)
class Profile:
    handler: type[Handler]
    model: str
    """As in KALA_MODEL."""


PROFILES = {
    "openrouter": Profile(OpenRouter, "openai/anthropic/claude-sonnet-5.5"),
    "deepseek": Profile(DeepSeek, "openai/deepseek-flash"),
    "groq": Profile(Groq, "openai/openai/gpt-oss-120b"),
    "openai": Profile(Gpt, "openai/gpt-6-luna"),
    "openai-responses": Profile(Gpt, "openai/gpt-6.2-sol"),
    "anthropic": Profile(Claude, "anthropic/claude-sonnet-5-5"),
    "gemini": Profile(Gemini, "openai/gemini-flash-latest"),
    "ollama": Profile(Ollama, "openai/qwen3:8b"),
    "custom": Profile(Compatible, "openai/any-model"),
    "mistral": Profile(Mistral, "openai/mistral-small-latest"),
}


class StrictLLM(FakeLLM):
    """The server for one profile. Its attributes may be reassigned while it runs."""

    def __init__(self, profile, script=lambda _: "ok"):
        self.profile = PROFILES[profile]
        super().__init__(script, model=self.profile.model.partition("/")[2])
        self.base_url = self.root + self.profile.handler.base_path
        self.thought_tokens = 200  # what a reasoning model spends of the reply's cap, at its default effort
        self.keep_alives = 2  # comments or pings before a reply, each followed by the reply's `chunk_delay`
        self.tokens_per_minute, self.minute = 8_000, 60.0  # Groq's free tier; a test may shorten the minute
        self.spent = []  # Groq: when, and how many tokens
        self.flagged = None  # OpenRouter: text that moderation refuses
        self.own_key = False  # OpenRouter: the user brought a key of the upstream provider
        self.window = 4_096  # Ollama: tokens beyond these are cut

    def handler(self):
        return self.profile.handler

    @property
    def settings(self):
        return {"KALA_MODEL": self.profile.model, "KALA_MODEL_API_BASE": self.base_url}
