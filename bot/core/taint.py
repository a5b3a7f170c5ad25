"""What a turn or task has read, which decides what it may do without a tap."""

import re
from dataclasses import dataclass

from bot.core.tool import Output

_ADDRESS = re.compile(
    r"https?://[^\s<>\"`]+|(?<![\w.@/-])(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}\b(?:/[^\s<>\"`]*)?", re.I
)


@dataclass(frozen=True, slots=True)
class Taint:
    tainted: bool = False
    """It has read something that outsiders wrote."""
    private: bool = False
    """It holds the user's own data."""
    addresses: frozenset[str] = frozenset()
    """Web addresses that it was given or found, as against those that a model composed."""
    confided: bool = False
    """It has read private data for this very work, so whatever it writes for others may quote that."""
    excused: bool = False
    """For one tool call: the routine's `allow` lets this tool act on outside text with no tap."""

    def after(self, output: Output) -> "Taint":
        found = output.found
        if found is None:
            found = addresses_in(output.text) if output.untrusted and not output.failed else frozenset()
        return self | Taint(output.untrusted, output.private, found, confided=output.private)

    def __or__(self, other: "Taint") -> "Taint":
        return Taint(
            self.tainted or other.tainted,
            self.private or other.private,
            self.addresses | other.addresses,
            self.confided or other.confided,
        )

    def passed_on(self, words: str) -> "Taint":
        """For work that starts clean, with only these words. A tainted writer may have hidden anything in them."""
        if self.tainted:
            return self
        return Taint(False, self.confided, self.addresses | addresses_in(words), self.confided)

    @property
    def needs_tap(self) -> bool:
        """Whether what outside text could have ordered must be approved first."""
        return self.tainted and not self.excused

    @property
    def could_leak(self) -> bool:
        return self.needs_tap and self.private

    def may_open(self, address: str) -> bool:
        return not self.could_leak or bare(address) in self.addresses


def addresses_in(text: str) -> frozenset[str]:
    return frozenset(map(bare, links_in(text)))


def links_in(text: str) -> list[str]:
    """The addresses in prose or Markdown, without the punctuation around them."""
    return [_trimmed(found) for found in _ADDRESS.findall(text.replace("](", "] ("))]


def bare(address: str) -> str:
    """One spelling for an address, however it was written."""
    return re.sub(r"(?i)^https?://", "", address.strip()).removesuffix("/")


def _trimmed(address: str) -> str:
    core = address.rstrip(".,;:!?*'])")
    unclosed = core.count("(") > core.count(")")
    return f"{core})" if unclosed and address.startswith(")", len(core)) else core
