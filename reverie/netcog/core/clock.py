"""Steps and the simulated time that they stand for."""

from dataclasses import dataclass
from datetime import datetime, timedelta

STEP = timedelta(seconds=10)
STEPS_PER_MINUTE = 6
STEPS_PER_HOUR = 60 * STEPS_PER_MINUTE

ISO_TIME = "%Y-%m-%d %H:%M:%S"
LONG_TIME = "%B %d, %Y, %H:%M:%S"

DAY_TURNS_AT = timedelta(hours=4)
"""A planned day runs from 04:00 to 04:00, so that a late evening stays in one plan."""


@dataclass(frozen=True)
class Clock:
    start: datetime

    def time_at(self, step: int) -> datetime:
        return self.start + step * STEP

    def step_at(self, time: datetime) -> int:
        """The first step at or after `time`."""
        return -((self.start - time) // STEP)


def minutes(count: float) -> timedelta:
    return timedelta(minutes=count)


def planned_date(time: datetime) -> datetime:
    """Midnight of the date whose plan covers `time`."""
    return (time - DAY_TURNS_AT).replace(hour=0, minute=0, second=0, microsecond=0)


def end_of_day(time: datetime) -> datetime:
    return planned_date(time) + timedelta(days=1) + DAY_TURNS_AT
