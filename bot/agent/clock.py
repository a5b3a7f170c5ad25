"""The time, as a model is told it."""

from datetime import datetime
from zoneinfo import ZoneInfo


def stamp(moment: float, zone: str) -> str:
    return f"{datetime.fromtimestamp(moment, ZoneInfo(zone)):%a %Y-%m-%d %H:%M}"
