"""The wall clock may step, as when NTP corrects it. After a step back, times that were stored lie too far ahead."""

import math
import time

SLACK_SECONDS = 5.0
"""A smaller step delays nothing for long, and the clocks of two machines may differ by as much."""


class ClockWatch:
    def __init__(self) -> None:
        self._offset = math.inf

    def stepped_back(self) -> bool:
        """Since the last call. The first call says yes, since the clock may have stepped while Kala was down."""
        before, self._offset = self._offset, time.time() - time.monotonic()
        return self._offset < before - SLACK_SECONDS
