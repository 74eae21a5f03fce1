"""A result file: who answered, how, and every answer. Scores are computed again on reading it."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from netcog.bench.stimuli import VERSION, frozen_stimuli
from netcog_analysis.base.errors import NetcogError
from netcog_analysis.base.json_files import read_object

Answers = dict[str, Annotated[float, Field(ge=0, le=1)] | None]
"""By item: the probability of yes, or None if no usable answer came."""


class Result(BaseModel):
    bench_version: int = VERSION
    netcog_version: str
    mind: str
    is_quick: bool
    by_probability: bool
    """If false, the mind answered in words, and each answer is 0 or 1."""
    sampling: dict[str, Any] = {}
    model_calls: int = 0
    cost_usd: float | None = 0
    answers: Answers


def file_in(folder: Path, stem: str, *, is_quick: bool) -> Path:
    return folder / f"{'quick-' * is_quick}{stem}"


def read_result(given: Path) -> Result:
    """Read a result's file, or the fuller result in a benchmark's folder."""
    inside = (file_in(given, "result.json", is_quick=is_quick) for is_quick in (False, True))
    path = next((one for one in (given, *inside) if one.is_file()), None)
    if path is None:
        raise NetcogError(
            f"There is no result at {given}. Give a result.json, or the folder that "
            "'netcog bench --mind M' wrote it to."
        )
    if path.suffix.casefold() != ".json":
        raise NetcogError(f"{path} is not a result. Give the result.json beside it, or its folder.")
    saved = read_object(path)
    if (version := saved.get("bench_version")) is None:
        raise NetcogError(f"{path} is not a result of 'netcog bench'. Give its result.json.")
    if version != VERSION:
        raise NetcogError(
            f"{path} is of version {version!r:.20} of the benchmark, and this is version "
            f"{VERSION}. Their scores cannot be compared. Take the benchmark again with that mind."
        )
    try:
        result = Result.model_validate(saved)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"][:2]))
        raise NetcogError(f"{path} is damaged at '{place}'. Restore it from a copy.") from None
    respondents = frozen_stimuli().chosen(is_quick=result.is_quick)
    if odd := result.answers.keys() ^ {item.id for one in respondents for item in one.items}:
        raise NetcogError(f"{path} is damaged at 'answers.{min(odd)}'. Restore it from a copy.")
    return result
