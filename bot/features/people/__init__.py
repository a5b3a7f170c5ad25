"""Who is let in, what they may use, and which groups are trusted."""

from bot.agent.feature import Feature
from bot.features.people.commands import invite, manage_people, remove_person, trust, trust_group

FEATURE = Feature(commands=[manage_people, trust], actions=[invite, remove_person, trust_group])
