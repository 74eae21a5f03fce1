"""Reading `measures.csv`, which holds what a run's systems have measured."""

from bisect import bisect_right
from collections import defaultdict
from pathlib import Path

from netcog_analysis.base import cells, formats
from netcog_analysis.base.measure_names import outcome_of
from netcog_analysis.base.sheet import read_sheet

Course = list[tuple[int, float | None]]


def read_system_measures(survey_dir: Path) -> dict[str, Course]:
    """Return each measure's values in step order, by its name as an outcome."""
    if not (path := formats.measures_path(survey_dir)).exists():
        return {}
    sheet = read_sheet(path, formats.MEASURE_COLUMNS)
    parsers = (cells.count, cells.optional_name, cells.name, _number)
    courses: dict[str, dict[int, float | None]] = defaultdict(dict)
    columns = (sheet.column(*one) for one in zip(formats.MEASURE_COLUMNS, parsers, strict=True))
    for step, system, measure, value in zip(*columns, strict=True):
        courses[outcome_of(system, measure)][step] = value
    return {name: sorted(course.items()) for name, course in courses.items()}


def value_at(course: Course, step: int) -> float | None:
    place = bisect_right(course, step, key=lambda point: point[0])
    return course[place - 1][1] if place else None


def _number(text: str) -> float | None:
    try:
        return None if cells.is_missing(text) else float(text.replace(",", "."))
    except ValueError:
        raise ValueError("must be a number, or empty. Correct it") from None
