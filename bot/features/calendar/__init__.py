"""The owner's calendars: a toolset, and a source that routines can watch."""

from bot.agent.feature import Feature, Source, Toolset
from bot.features.calendar.tools import calendar, offer, todays_events, upcoming_events

FEATURE = Feature(
    toolsets=[Toolset("calendar", [calendar], access="owner", offer=offer)],
    sources={"calendar": Source(items=upcoming_events, digest=todays_events)},
)
