"""The one-line lists of the team and its skills that prompts hold."""

from bot.core.team import Snapshot
from bot.core.text import shorten

DOMAIN_CHARACTERS = 120


def roster(snapshot: Snapshot) -> str:
    members = (
        f"{persona.name} ({shorten(persona.domain, DOMAIN_CHARACTERS)})" if persona.domain else persona.name
        for persona in snapshot.personas
    )
    return f"Team: {'; '.join(members)}." if snapshot.personas else ""


def skills(snapshot: Snapshot) -> str:
    listed = (f"- {skill.name} ({skill.path}): {skill.description}" for skill in snapshot.skills)
    return "\n".join(["Skills; when one applies, load it with read_note:", *listed]) if snapshot.skills else ""
