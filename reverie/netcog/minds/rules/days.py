"""Day plans from a routine, and short actions from a block."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from netcog.core.chance import Key
from netcog.core.clock import minutes, planned_date
from netcog.minds.rules.routine import routine_of, sociability_of
from netcog.minds.town_questions import BreakDown, PlanDay
from netcog.town.agenda import SLEEPING, Block, clip, overlay
from netcog.town.map.tiles import Place, room_of
from netcog.town.town import Habit

_AT_HOME = "pottering about at home"
_JITTER_MINUTES = 25
_NOT_WORTH_GOING_HOME = minutes(30)
_ACTION_MINUTES = (10, 25)
_LONGEST_OUTING = minutes(150)
_DAYTIME_HOURS = range(8, 18)

# Maps word prefixes in an activity to its steps, each with the objects that it uses.
_STEPS: dict[tuple[str, ...], tuple[tuple[str, str], ...]] = {
    ("cook",): (
        ("fetching ingredients", "refrigerator"),
        ("watching the pan", "cooking stove"),
        ("washing up", "sink"),
    ),
    ("breakfast", "lunch", "dinner", "supper", "eating"): (
        ("starting the meal", ""),
        ("eating slowly", ""),
        ("lingering over a drink", ""),
    ),
    ("serving", "counter", "tending"): (
        ("taking orders", ""),
        ("restocking", "shelf refrigerator"),
        ("seeing to customers", ""),
        ("tidying up", ""),
    ),
    ("study", "read", "research"): (
        ("taking notes", ""),
        ("looking something up", "bookshelf"),
        ("going over a hard passage", ""),
    ),
    ("writ", "draft"): (("drafting", ""), ("crossing things out", ""), ("reading it back", "")),
    ("class", "lectur", "teach", "seminar"): (
        ("going over the last lesson", ""),
        ("working through an example", ""),
        ("joining the discussion", ""),
    ),
    ("shopping", "buying", "errand"): (("browsing", "shelf"), ("comparing prices", "shelf")),
    ("walk", "stroll", "running"): (("doing a lap", ""), ("catching a breath", "bench")),
}
_ANY_STEPS = (("settling in", ""), ("absorbed in it", ""), ("pausing for a moment", ""))


def plan_day(question: PlanDay) -> tuple[Block, ...]:
    """Keep each habit with its chance, shift it a little, and fill what is left."""
    date = planned_date(question.start)
    habits = [
        (f"habit {number}", habit)
        for number, habit in enumerate(routine_of(question.persona, question.places))
        if habit.is_kept_on(date)
    ]
    # Later layers cover earlier ones: pastimes, then sleep, then commitments.
    habits.sort(key=lambda entry: (entry[1].fixed, entry[1].activity == SLEEPING))
    day = [Block(question.start, question.end, _AT_HOME, question.persona.home)]
    for label, habit in habits:
        if not question.key.happens(habit.chance, label):
            continue
        for block in _occurrences(habit, date, question.key, label):
            if block.activity == SLEEPING and question.already_up and block.start < question.start:
                continue
            day = overlay(day, clip([block], question.start, question.end))
    haunts = _haunts([habit for _, habit in habits], question.places)
    return tuple(_free_time(block, haunts, question) for block in _close_short_gaps(day))


def usual_blocks(routine: Sequence[Habit], time: datetime, key: Key) -> list[Block]:
    """Return a routine's blocks around a time, for a day that has no plan yet."""
    date = planned_date(time)
    habits = (habit for habit in routine if habit.is_kept_on(date))
    return [block for habit in habits for block in _occurrences(habit, date, key, "usual")]


def _occurrences(habit: Habit, date: datetime, key: Key, label: str) -> list[Block]:
    start, length = habit.start, habit.minutes
    if not habit.fixed:
        stretch = min(_JITTER_MINUTES, length // 3)
        start += key.between(-_JITTER_MINUTES, _JITTER_MINUTES, f"{label} start")
        length += key.between(-stretch, stretch, f"{label} length")
    place = key.choose(habit.places, f"{label} place")
    # Last night's sleep reaches into this day, and an early riser's next day may too.
    starts = (date + timedelta(days=offset) + minutes(start) for offset in (-1, 0, 1))
    return [Block(at, at + minutes(length), habit.activity, place, habit.fixed) for at in starts]


def _close_short_gaps(day: list[Block]) -> list[Block]:
    closed: list[Block] = []
    for block in day:
        is_short_gap = (
            block.activity == _AT_HOME and block.end - block.start < _NOT_WORTH_GOING_HOME
        )
        if closed and is_short_gap:
            closed[-1] = replace(closed[-1], end=block.end)
        else:
            closed.append(block)
    return closed


def _haunts(habits: Sequence[Habit], places: Sequence[Place]) -> list[str]:
    """The public places where someone goes by choice in the daytime."""
    public = {place.address for place in places if not place.residential}
    return [
        address
        for habit in habits
        for address in habit.places
        if room_of(address) in public and not habit.fixed and habit.start // 60 in _DAYTIME_HOURS
    ]


def _free_time(block: Block, haunts: Sequence[str], question: PlanDay) -> Block:
    """Perhaps turn a daytime gap into an outing. Sociable people go out more often."""
    key, label = question.key, f"free at {block.start:%H:%M}"
    is_gap = block.activity == _AT_HOME and block.start.hour in _DAYTIME_HOURS
    is_outing = _NOT_WORTH_GOING_HOME <= block.end - block.start <= _LONGEST_OUTING
    if is_gap and is_outing and haunts and key.happens(sociability_of(question.persona), label):
        return replace(block, activity="passing the time", place=key.choose(haunts, f"{label} at"))
    return block


def break_down(question: BreakDown) -> tuple[Block, ...]:
    block = question.block
    words = block.activity.casefold().split()
    steps = next(
        (steps for stems, steps in _STEPS.items() if any(word.startswith(stems) for word in words)),
        _ANY_STEPS,
    )
    objects = [name for place in question.places for name in place.objects]
    actions: list[Block] = []
    start = block.start
    while start < block.end:
        end = start + minutes(question.key.between(*_ACTION_MINUTES, f"action {len(actions)}"))
        if block.end - end < minutes(_ACTION_MINUTES[0]):
            end = block.end
        detail, wanted = steps[len(actions) % len(steps)]
        used = next((name for name in objects if any(w in name for w in wanted.split())), None)
        place = f"{room_of(block.place)}:{used}" if used else block.place
        actions.append(replace(block, start=start, end=end, place=place, detail=detail))
        start = end
    return tuple(actions)
