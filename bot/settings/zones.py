"""Time zones, as people name them."""

import re
import warnings
from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_SHORT_NAMES = {"wib": "Asia/Jakarta", "wita": "Asia/Makassar", "wit": "Asia/Jayapura", "bali": "Asia/Makassar"}
_OFFSET = re.compile(r"(?:utc|gmt)?_?([+-])0?([0-9]{1,2})(?::?00)?")


def zone_name(text: str) -> str:
    """The IANA name for an IANA name in any letter case, a city, WIB, WITA, WIT or an offset such as UTC+7."""
    if "/" in text and _exists(text):  # the usual case, which needs no list of every zone
        return text
    wanted = text.strip().lower().replace(" ", "_")
    if offset := _OFFSET.fullmatch(wanted):
        wanted = f"etc/gmt{'-' if offset[1] == '+' else '+'}{offset[2]}"  # these names have POSIX's inverted sign
    if name := _SHORT_NAMES.get(wanted) or _names().get(wanted):
        return name
    near = get_close_matches(wanted[:64], _names(), n=1, cutoff=0.8)
    fix = f"Did you mean {_names()[near[0]]}?" if near else "Use a name such as Asia/Jakarta, or WIB, WITA or WIT."
    raise ValueError(f"is not a time zone. {fix}")


@cache
def machine_zone() -> str:
    """UTC where the machine names none, as in most containers."""
    from tzlocal import get_localzone_name

    try:
        with warnings.catch_warnings(action="ignore"):
            name = get_localzone_name()
    except (LookupError, ValueError, OSError):
        return "UTC"
    return name if name and _exists(name) else "UTC"


def _exists(name: str) -> bool:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        return False
    return True


@cache
def _names() -> dict[str, str]:
    zones = sorted(available_timezones())
    cities = {zone.rpartition("/")[2].lower(): zone for zone in zones if not zone.startswith("Etc/")}
    return cities | {zone.lower(): zone for zone in zones}
